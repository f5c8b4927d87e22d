package preset

import (
	"strings"

	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
)

// A gitCommand is one of git's reading subcommands.
type gitCommand struct {
	command
	// forced flags come before the caller's.
	forced string
	shows  shows
	// flagsFirst is for a subcommand that takes a late flag for an operand.
	flagsFirst bool
}

// shows says when a subcommand prints what is in files.
type shows int

const (
	namesOnly shows = iota
	namedFiles
	patchIfAsked
	patchByDefault
	matchingLines
)

const (
	// patchFlags print, or search, the lines that changed.
	patchSwitches = "-c -m -p -u -W --cc --check --function-context --patch --patch-with-stat"
	patchOptional = "-U --color-words --unified --word-diff"
	pickaxeFlags  = "-G -S"
	patchFlags    = patchSwitches + " " + patchOptional + " " + pickaxeFlags
	// summaryFlags replace the patch that diff and show print by default.
	summarySwitches = "-s --compact-summary --name-only --name-status --no-patch --numstat --quiet --raw --shortstat --summary"
	summaryOptional = "--dirstat --stat"
	summaryFlags    = summarySwitches + " " + summaryOptional

	diffSwitches = patchSwitches + " " + summarySwitches + ` -a -b -R -w -z --exit-code --full-index --histogram --ignore-all-space
		--ignore-blank-lines --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change --minimal --no-color --no-ext-diff
		--no-prefix --no-renames --no-textconv --patience --pickaxe-regex --text`
	diffValues   = pickaxeFlags + " --diff-algorithm --diff-filter --inter-hunk-context"
	diffOptional = patchOptional + " " + summaryOptional + " -C -M --abbrev --color --find-copies --find-renames"

	historySwitches = `-E -F -i --abbrev-commit --all --all-match --ancestry-path --author-date-order --boundary --cherry --cherry-pick
		--date-order --extended-regexp --first-parent --fixed-strings --full-history --graph --invert-grep --left-only --left-right
		--merges --no-abbrev-commit --no-color --no-decorate --no-merges --no-walk --not --oneline --parents --regexp-ignore-case
		--relative-date --reverse --right-only --simplify-by-decoration --source --topo-order`
	historyValues   = "--after --author --before --committer --date --format --grep --max-count --max-parents --min-parents --since --skip --until"
	historyOptional = "--abbrev --branches --color --decorate --pretty --remotes --tags"

	refFilters = "--contains --merged --no-contains --no-merged --points-at"

	// Looking into a submodule would run git there, under a config that was not vetted.
	noSubmodules = "--ignore-submodules=dirty"
	noDrivers    = "--no-ext-diff --no-textconv"
)

var (
	gitHistory = flags.Grammar{Switches: historySwitches, Values: historyValues + " -n", Optional: historyOptional, Number: "-n"}
	gitLog     = flags.Grammar{
		Switches: historySwitches + " " + diffSwitches + " --follow", Values: historyValues + " " + diffValues + " -L -n",
		Optional: historyOptional + " " + diffOptional, Number: "-n",
	}
)

var gitCommands = map[string]*gitCommand{
	"status": {forced: noSubmodules, command: command{Grammar: flags.Grammar{
		Switches: "-b -s -z --ahead-behind --branch --long --no-renames --renames --short --show-stash",
		Optional: "-u --ignored --porcelain --untracked-files",
	}}},
	"log":  {forced: noDrivers, shows: patchIfAsked, command: command{Grammar: gitLog}},
	"show": {forced: noDrivers, shows: patchByDefault, command: command{Grammar: gitLog}},
	"diff": {forced: noDrivers + " " + noSubmodules, shows: patchByDefault, command: command{Grammar: flags.Grammar{
		Switches: diffSwitches + " --cached --merge-base --staged", Values: diffValues, Optional: diffOptional,
	}}},
	"grep": {forced: "--no-textconv", shows: matchingLines, command: command{text: 1, textFlags: "-e", Grammar: flags.Grammar{
		Switches: `-a -c -E -F -G -H -h -I -i -L -l -n -o -P -p -q -v -W -w -z --all-match --break --cached --column --count
			--extended-regexp --files-with-matches --files-without-match --fixed-strings --full-name --function-context --heading
			--ignore-case --invert-match --line-number --name-only --no-color --only-matching --perl-regexp --show-function
			--untracked --word-regexp`,
		Values: "-A -B -C -e -m --after-context --before-context --context --max-count", Optional: "--color", Number: "-C",
	}}},
	"blame": {forced: "--no-textconv", shows: namedFiles, command: command{Grammar: flags.Grammar{
		Switches: "-b -c -e -f -l -n -p -s -t -w --first-parent --line-porcelain --porcelain --root --show-email --show-name --show-number",
		Values:   "-L --date --since", Optional: "-C -M --abbrev",
	}}},
	"cat-file": {shows: namedFiles, command: command{Grammar: flags.Grammar{Switches: "-e -p -s -t"}}},
	"shortlog": {command: command{Grammar: flags.Grammar{
		Switches: "-c -e -n -s --all --email --first-parent --merges --no-merges --numbered --summary", Values: historyValues, Number: "--max-count",
	}}},
	"rev-list": {command: command{Grammar: flags.Grammar{
		Switches: historySwitches + " --count", Values: gitHistory.Values, Optional: historyOptional, Number: "-n",
	}}},
	"reflog show": {command: command{Grammar: gitHistory}},
	"stash list":  {command: command{Grammar: gitHistory}},
	"ls-files": {command: command{Grammar: flags.Grammar{
		Switches: `-c -d -i -m -o -s -t -u -z --cached --deleted --directory --eol --error-unmatch --exclude-standard --full-name
			--ignored --modified --others --stage --unmerged`,
		Values: "-x --exclude",
	}}},
	"diff-tree": {command: command{instead: "For a patch, use git show", Grammar: flags.Grammar{
		Switches: "-m -r -z --name-only --name-status --no-commit-id --root",
	}}},
	"symbolic-ref": {flagsFirst: true, command: command{text: allText, vet: oneRef, Grammar: flags.Grammar{Switches: "-q --quiet --short"}}},
	"ls-tree": {command: command{Grammar: flags.Grammar{
		Switches: "-d -l -r -t -z --full-name --full-tree --long --name-only", Optional: "--abbrev",
	}}},
	"rev-parse": {command: command{Grammar: flags.Grammar{
		Switches: `-q --absolute-git-dir --all --git-common-dir --git-dir --is-bare-repository --is-inside-work-tree
			--is-shallow-repository --quiet --show-cdup --show-prefix --show-toplevel --symbolic --symbolic-full-name --verify`,
		Optional: "--abbrev-ref --short",
	}}},
	"branch": {command: command{text: allText, vet: onlyLists, Grammar: flags.Grammar{
		Switches: "-a -i -r -v --all --list --no-color --remotes --show-current --verbose",
		Values:   "--format --sort", Optional: "--abbrev --color " + refFilters,
	}}},
	"tag": {command: command{text: allText, vet: onlyLists, Grammar: flags.Grammar{
		Switches: "-i -l --list", Values: "--format --sort", Optional: "-n " + refFilters,
	}}},
	"for-each-ref": {command: command{text: allText, Grammar: flags.Grammar{Optional: refFilters, Values: "--count --format --sort"}}},
	"show-ref":     {command: command{text: allText, Grammar: flags.Grammar{Switches: "-d -q -s --head --heads --tags --verify"}}},
	"describe": {command: command{text: allText, Grammar: flags.Grammar{
		Switches: "--all --always --contains --exact-match --first-parent --long --tags", Values: "--exclude --match", Optional: "--abbrev",
	}}},
	"merge-base":     {command: command{text: allText, Grammar: flags.Grammar{Switches: "-a --all --fork-point --is-ancestor"}}},
	"check-ignore":   {command: command{text: allText, Grammar: flags.Grammar{Switches: "-n -q -v --no-index --non-matching --verbose"}}},
	"count-objects":  {command: command{Grammar: flags.Grammar{Switches: "-H -v --human-readable --verbose"}}},
	"worktree list":  {command: command{Grammar: flags.Grammar{Switches: "-v --porcelain"}}},
	"remote":         {command: command{vet: onlyLists, Grammar: flags.Grammar{Switches: "-v --verbose"}}},
	"remote get-url": {command: command{text: allText, Grammar: flags.Grammar{Switches: "--all --push"}}},
	"config": {forced: "--local --no-includes", flagsFirst: true, command: command{text: allText, vet: onlyGets, Grammar: flags.Grammar{
		Switches: "-l --get --get-all --get-regexp --list --local --name-only --show-origin",
	}}},
}

// onlyLists refuses a name that git would create.
func onlyLists(args flags.Args) string {
	if len(args.Operands()) > 0 && !args.Has("-l --list "+refFilters) {
		return "may only list"
	}
	return ""
}

func oneRef(args flags.Args) string {
	if len(args.Operands()) > 1 {
		return "may only read"
	}
	return ""
}

// onlyGets takes a lone key, which has a dot, and not a verb such as "edit".
func onlyGets(args flags.Args) string {
	if operands := args.Operands(); args.Has("-l --get --get-all --get-regexp --list") || len(operands) == 1 && strings.Contains(operands[0], ".") {
		return ""
	}
	return "may only read, with --get or --list"
}
