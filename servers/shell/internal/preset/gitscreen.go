package preset

import (
	"errors"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
)

// screen appends the subcommand to base, and keeps it from showing secrets. A
// patch is filtered as it is printed. A search cannot be, since even a count
// tells what a file holds, so it is told to skip the protected files.
func (g gitCall) screen(base Run, probe Probe) (run Run, err error) {
	switch run = base.with(g.words(g.args)); g.sub.shows {
	case namesOnly:
		return run, nil
	case configValues:
		var values credentials
		if g.name == "config" { // elsewhere, the same text is a name
			values = g.config.credentials
		}
		if run.Filter = values.mask; g.config.loginInKey && g.args.Has("--get-regexp") {
			err = fault.Denied.Errorf("a key of this config holds a credential, so its keys cannot be searched").Hint("Use git config --list | grep")
		}
		return run, err
	}
	if err = g.refuseBareObjects(base, probe); err == nil && g.name == "diff" {
		err = g.checkInside()
	}
	if err == nil && (g.sub.shows == matchingLines || g.args.Has(searchFlags)) {
		base.LeftOut, err = g.protectedInReach(base, probe)
	}
	var extra, pathspecs []string
	for _, path := range base.LeftOut {
		pathspecs = append(pathspecs, ":(top,literal,exclude)"+path)
	}
	if g.sub.shows == patches {
		extra = g.patchFlags()
		base.Filter = (&patchFilter{
			survey: newSurvey(g.repo.top, false), graph: g.args.Has("--graph"), noPrefix: g.args.Has("--no-prefix"), words: g.args.Has("--word-diff"),
			counted: !g.args.Has("-L --ignore-blank-lines"), unquoted: g.args.Has("-L"),
		}).run
	}
	if g.name == "log" && pathspecs != nil { // with any path, git skips a branch that changed nothing in the end
		extra = append(extra, "--full-history")
	}
	return base.with(g.words(g.args, extra...), pathspecs), err
}

// protectedInReach returns the protected paths that a search could open.
func (g gitCall) protectedInReach(base Run, probe Probe) ([]string, error) {
	s := newSurvey(g.repo.top, false)
	err := probe(base.with(g.listing()), "", func(record string) {
		_ = slices.ContainsFunc(append(afterColons(record), record), s.check) // git grep prints REVISION:PATH
	})
	// For git grep, 1 says that there is no file.
	if exit, ok := errors.AsType[*ExitError](err); err != nil && (!ok || exit.Status != 1 || g.sub.shows != matchingLines) {
		return nil, err
	}
	paths := s.names()
	if len(paths) > 0 && g.name == "log" && g.args.Has("--follow -L") { // they take no further path
		return nil, fault.Denied.Errorf("this would search %s, which is protected", paths[0]).Hint("Leave out --follow or -L")
	}
	return paths, checkLeftOut(len(paths))
}

// patchFlags come last, and keep a patch in the form that a patchFilter reads.
func (g gitCall) patchFlags() []string {
	combines := g.name == "show" && !g.args.Has("--first-parent")
	extra, merges := []string{"--no-color"}, "--cc"
	if asked := g.args.Only(mergeFlags); len(asked) > 0 {
		merges = asked[len(asked)-1].Flag
		combines = merges != "-m"
	}
	if combines && !g.args.Has("--name-only --name-status") { // the parents may have had the file under other names
		extra = append(extra, merges, "--combined-all-paths")
	}
	return extra
}

// listing returns a command that names every file that a search could open. It
// has no pattern and no count, so what is left out tells nothing of the contents.
func (g gitCall) listing() []string {
	reach := g.args.Where(func(arg flags.Arg) bool {
		return positional(arg) || flags.Listed(reachFlags, arg.Flag)
	})
	switch g.name {
	case "grep":
		return g.words(reach, "-l", "-z", "--no-color", "--full-name", "-e", "")
	case "diff":
		return g.words(reach, "--name-status", "-z", "--no-renames")
	}
	extra := []string{"--name-status", "-z", "--no-renames", "--format=", "--full-history"}
	if g.args.Has(mergeFlags + " --first-parent") {
		extra = append(extra, "-m")
	}
	return g.words(reach, extra...)
}
