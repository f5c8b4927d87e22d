package preset

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
)

// maxListings bounds how often the files are listed again: leaving one out can
// bring other commits, with other files, into a log of fixed length.
const maxListings = 8

// screen appends the subcommand to base, with pathspecs that leave out each
// protected file that it would show.
func (g gitCall) screen(base Run, probe Probe) (Run, error) {
	if g.sub.shows == namesOnly {
		return base.with(g.words(g.args)), nil
	}
	listed, err := g.args, g.refuseBareObjects(base, probe)
	switch {
	case err != nil:
	case g.args.Has("-L"): // it takes no pathspec, and the file's earlier name may be protected
		return base.with(g.words(g.args, "--no-renames")), nil
	case g.name == "diff":
		err = g.checkInside()
	case g.name == "show":
		listed, err = g.withoutNamedFiles(base, probe)
	}
	if err != nil {
		return base, err
	}
	listing := g.listing(listed)
	if listing == nil {
		return base.with(g.words(g.args)), nil
	}
	s := newSurvey(g.repo.top, false)
	var names, pathspecs []string
	for range maxListings {
		clean := true
		err := probe(base.with(listing, pathspecs), "", func(record string) {
			for _, path := range g.pathsIn(record) {
				if denied := s.firstDenied(path); denied != "" {
					s.denied[denied], clean = true, false
					break
				}
			}
		})
		// For git grep, 1 says that no file is left.
		if exit, ok := errors.AsType[*ExitError](err); err != nil && (!ok || exit.Status != 1 || g.sub.shows != matchingLines) {
			return base, err
		}
		if !clean && g.args.Has("--follow") { // it takes no second pathspec
			return base, fault.Denied.Errorf("git %s --follow would show a protected file", g.name).Hint("Leave out --follow, or the patch")
		}
		if clean {
			run := base.with(g.words(g.args), pathspecs)
			if !g.args.Has(pickaxeFlags) { // there, the names would tell what the files hold
				run.LeftOut = names
			}
			return run, nil
		}
		names, pathspecs, err = s.exclusions(func(path string) []string { return []string{":(top,literal,exclude)" + path} })
		if err != nil {
			return base, err
		}
	}
	return base, fault.Denied.Errorf("git %s would show protected files", g.name).Hint("Name the paths that you need after --")
}

// listing returns the subcommand with args in a form that prints the names of
// the files whose lines it would show, or nil if there are none but those named.
func (g gitCall) listing(args flags.Args) []string {
	switch {
	case g.sub.shows == matchingLines:
		return g.words(args.Where(func(arg flags.Arg) bool {
			return arg.Kind <= flags.End || flags.Listed("--cached --untracked", arg.Flag)
		}), "-l", "-z", "--no-color", "--full-name", "-e", "")
	case g.sub.shows == namedFiles, len(args) < len(g.args) && !slices.ContainsFunc(args, positional):
		return nil
	case !g.args.Has(patchFlags) && (g.sub.shows == patchIfAsked || g.args.Has(summaryFlags)):
		return nil
	}
	extra := []string{"--name-status", "-z"}
	if g.name != "diff" {
		extra = append(extra, "--format=")
	}
	if g.combines() { // a merge's patch has lines of the files that its parents had under other names
		extra = append(extra, "--cc", "--combined-all-paths")
	}
	if g.args.Has("--graph") && !g.args.Has("--date-order --author-date-order") {
		extra = append(extra, "--topo-order")
	}
	return g.words(args.Where(func(arg flags.Arg) bool {
		return !flags.Listed(summaryFlags+" --check --exit-code --graph", arg.Flag)
	}), extra...)
}

// combines reports whether a merge would be shown against all its parents at once.
func (g gitCall) combines() bool {
	if asked := g.args.Only("-c --cc -m"); len(asked) > 0 && g.name != "diff" {
		return asked[len(asked)-1].Flag != "-m"
	}
	return g.name == "diff" || g.name == "show" && !g.args.Has("--first-parent")
}

// pathsIn returns the paths that a record of the listing may stand for.
func (g gitCall) pathsIn(record string) []string {
	switch {
	case strings.HasSuffix(record, "\n") || record == "": // the text of a blob or a tag
		return nil
	case g.sub.shows == matchingLines: // REVISION:PATH
		return append(afterColons(record), record)
	}
	return []string{record}
}
