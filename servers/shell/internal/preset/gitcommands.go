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

// shows says what a subcommand prints that could be a secret.
type shows int

const (
	namesOnly shows = iota
	configValues
	namedFiles
	patches
	matchingLines
)

const (
	// searchFlags make a command tell what files hold in another way than by a patch.
	searchFlags = "-G -S --check"
	// reachFlags can bring other files into a search, or safely narrow it.
	reachFlags = "-g --after --boundary --cached --follow --merge-base --since --staged --untracked --walk-reflogs"

	// Copies (-C) are not sought: their source may be a file that no listing has.
	diffSwitches = `-a -b -p -R -s -u -W -w -z --compact-summary --exit-code --full-index --function-context --histogram --ignore-all-space
		--ignore-blank-lines --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change --ignore-submodules --minimal --name-only --name-status
		--no-color --no-ext-diff --no-indent-heuristic --no-patch --no-prefix --no-renames --no-textconv --numstat --patch --patch-with-stat --patience
		--quiet --raw --shortstat --summary --text`
	diffValues   = "--diff-algorithm --diff-filter --inter-hunk-context --stat-width"
	diffOptional = "-M -U --abbrev --color --color-moved --dirstat --find-renames --stat --unified --word-diff"
	mergeFlags   = "-c -m --cc"

	historySwitches = `-E -F -g -i -P --abbrev-commit --all --all-match --ancestry-path --author-date-order --boundary --cherry --cherry-pick
		--date-order --extended-regexp --first-parent --fixed-strings --full-history --graph --invert-grep --left-only --left-right
		--merges --no-abbrev-commit --no-color --no-decorate --no-merges --no-walk --not --oneline --parents --regexp-ignore-case
		--perl-regexp --relative-date --reverse --right-only --simplify-by-decoration --source --topo-order --walk-reflogs`
	historyValues   = "--after --author --before --committer --date --format --grep --max-count --max-parents --min-parents --since --skip --until"
	historyOptional = "--abbrev --branches --color --decorate --pretty --remotes --tags"

	refFilters = "--contains --merged --no-contains --no-merged --points-at"

	// Looking into a submodule would run git there, under a config that was not vetted.
	noSubmodules = "--ignore-submodules=dirty"
	noDrivers    = "--no-ext-diff --no-textconv"
)

var (
	gitHistory = flags.Grammar{Switches: historySwitches, Values: historyValues + " -n", Optional: historyOptional, Number: "-n"}
	gitDiff    = flags.Grammar{Switches: diffSwitches, Values: diffValues, Optional: diffOptional}
	gitShow    = flags.Grammar{
		Switches: historySwitches + " " + diffSwitches + " " + mergeFlags, Values: gitHistory.Values + " " + diffValues,
		Optional: historyOptional + " " + diffOptional, Number: "-n",
	}
)

// searching returns a grammar with the searchFlags, and with more switches and values.
func searching(g flags.Grammar, switches, values string) flags.Grammar {
	g.Switches, g.Values = g.Switches+" --check --pickaxe-regex "+switches, g.Values+" -G -S "+values
	return g
}

var gitCommands = map[string]*gitCommand{
	"status": {forced: noSubmodules, command: command{Grammar: flags.Grammar{
		Switches: "-b -s -z --ahead-behind --branch --ignore-submodules --long --no-renames --renames --short --show-stash",
		Optional: "-u --ignored --porcelain --untracked-files",
	}}},
	"log":  {forced: noDrivers, shows: patches, command: command{vet: keepsPrefix, Grammar: searching(gitShow, "--follow", "-L")}},
	"show": {forced: noDrivers, shows: patches, command: command{Grammar: gitShow}},
	"diff": {forced: noDrivers + " " + noSubmodules, shows: patches, command: command{
		Grammar: searching(gitDiff, "--cached --merge-base --staged", ""),
	}},
	"stash show": {forced: noDrivers, shows: patches, command: command{text: allText, Grammar: flags.Grammar{
		Switches: diffSwitches + " --include-untracked --only-untracked", Values: diffValues, Optional: diffOptional,
	}}},
	"grep": {forced: "--no-textconv", shows: matchingLines, command: command{text: 1, textFlags: "-e", Grammar: flags.Grammar{
		Switches: `-a -c -E -F -G -H -h -I -i -L -l -n -o -P -p -q -r -v -W -w -z --all-match --and --break --cached --column --count
			--extended-regexp --files-with-matches --files-without-match --fixed-strings --full-name --function-context --heading
			--ignore-case --invert-match --line-number --name-only --no-color --only-matching --perl-regexp --show-function
			--untracked --word-regexp`,
		Values: "-A -B -C -e -m --after-context --before-context --context --max-count --max-depth", Optional: "--color", Number: "-C",
	}}},
	"blame": {forced: "--no-textconv", shows: namedFiles, command: command{Grammar: flags.Grammar{
		Switches: "-b -c -e -f -l -n -p -s -t -w --first-parent --line-porcelain --porcelain --root --show-email --show-name --show-number",
		Values:   "-L --date --ignore-rev --since", Optional: "-C -M --abbrev",
	}}},
	"cat-file": {shows: namedFiles, command: command{Grammar: flags.Grammar{Switches: "-e -p -s -t"}}},
	"shortlog": {command: command{Grammar: flags.Grammar{
		Switches: "-c -e -n -s --all --email --first-parent --merges --no-merges --numbered --summary", Values: historyValues, Number: "--max-count",
	}}},
	"rev-list": {command: command{Grammar: flags.Grammar{
		Switches: historySwitches + " --count", Values: gitHistory.Values, Optional: historyOptional, Number: "-n",
	}}},
	"reflog show": {shows: configValues, command: command{Grammar: gitHistory}},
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
	"branch": {shows: configValues, command: command{text: allText, vet: onlyLists, Grammar: flags.Grammar{
		Switches: "-a -i -r -v --all --list --no-color --remotes --show-current --verbose",
		Values:   "--format --sort", Optional: "--abbrev --color " + refFilters,
	}}},
	"tag": {command: command{text: allText, vet: onlyLists, Grammar: flags.Grammar{
		Switches: "-i -l --list", Values: "--format --sort", Optional: "-n " + refFilters,
	}}},
	"for-each-ref": {shows: configValues, command: command{text: allText, Grammar: flags.Grammar{Optional: refFilters, Values: "--count --format --sort"}}},
	"show-ref":     {command: command{text: allText, Grammar: flags.Grammar{Switches: "-d -q -s --head --heads --tags --verify"}}},
	"describe": {command: command{text: allText, Grammar: flags.Grammar{
		Switches: "--all --always --contains --exact-match --first-parent --long --tags", Values: "--exclude --match", Optional: "--abbrev",
	}}},
	"merge-base":     {command: command{text: allText, Grammar: flags.Grammar{Switches: "-a --all --fork-point --is-ancestor"}}},
	"check-ignore":   {command: command{text: allText, Grammar: flags.Grammar{Switches: "-n -q -v --no-index --non-matching --verbose"}}},
	"check-attr":     {command: command{text: allText, Grammar: flags.Grammar{Switches: "-a --all --cached"}}},
	"name-rev":       {command: command{text: allText, Grammar: flags.Grammar{Switches: "--always --name-only --tags"}}},
	"cherry":         {command: command{text: allText, Grammar: flags.Grammar{Switches: "-v"}}},
	"count-objects":  {command: command{Grammar: flags.Grammar{Switches: "-H -v --human-readable --verbose"}}},
	"worktree list":  {command: command{Grammar: flags.Grammar{Switches: "-v --porcelain"}}},
	"remote":         {shows: configValues, command: command{vet: onlyLists, Grammar: flags.Grammar{Switches: "-v --verbose"}}},
	"remote get-url": {shows: configValues, command: command{text: allText, Grammar: flags.Grammar{Switches: "--all --push"}}},
	"config": {shows: configValues, forced: "--local --no-includes", flagsFirst: true, command: command{text: allText, vet: onlyGets, Grammar: flags.Grammar{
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

// keepsPrefix refuses a pair that leaves it to git's version whether names have a prefix.
func keepsPrefix(args flags.Args) string {
	if args.Has("-L") && args.Has("--no-prefix") {
		return "does not take --no-prefix with -L"
	}
	return ""
}

func oneRef(args flags.Args) string {
	if len(args.Operands()) > 1 {
		return "may only read"
	}
	return ""
}

// onlyGets takes a lone key, which has a dot, and not a verb such as "edit". A
// second operand would be a value to write, or a pattern to try on a credential.
func onlyGets(args flags.Args) string {
	operands := args.Operands()
	if len(operands) <= 1 && (args.Has("-l --get --get-all --get-regexp --list") || strings.Contains(strings.Join(operands, ""), ".")) {
		return ""
	}
	return "may only read, with --get KEY or --list"
}
