package preset

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
)

// maxListings bounds how often the files are listed again: leaving one out can
// bring other commits, with other files, into a log of fixed length.
const maxListings = 8

// screen appends the subcommand to base, with pathspecs that leave out each
// protected file that it would show.
func (g gitCall) screen(base Run, probe Probe) (Run, error) {
	with := func(words ...[]string) Run {
		run := base
		run.Args = slices.Concat(base.Args, slices.Concat(words...))
		return run
	}
	if g.sub.shows == namesOnly {
		return with(g.words(g.args)), nil
	}
	if err := g.refuseBareObjects(with([]string{"cat-file", "--batch-check=%(objecttype) %(rest)"}), probe); err != nil {
		return base, err
	}
	listing := g.listing()
	if listing == nil {
		return with(g.words(g.args)), nil
	}
	s := newSurvey(g.repo.top, false)
	var names, pathspecs []string
	for range maxListings {
		clean := true
		err := probe(with(listing, pathspecs), "", func(record string) {
			for _, path := range g.pathsIn(record) {
				if denied := s.firstDenied(path); denied != "" {
					s.denied[denied], clean = true, false
				}
			}
		})
		if err != nil {
			return base, err
		}
		if clean {
			run := with(g.words(g.args), pathspecs)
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

// listing returns the subcommand in a form that prints the names of the files
// whose lines it would show, or nil if there are none but those named.
func (g gitCall) listing() []string {
	switch {
	case g.sub.shows == matchingLines:
		skipped := 0
		return g.words(g.args.Where(func(arg flags.Arg) bool {
			if arg.Kind == flags.Operand && skipped < len(g.text) {
				skipped++
				return false
			}
			return arg.Kind <= flags.End || flags.Listed("--cached --untracked", arg.Flag)
		}), "-l", "-z", "--no-color", "--full-name", "-e", "")
	case g.sub.shows == namedFiles, g.args.Has("-L"):
		return nil
	case !g.args.Has(patchFlags) && (g.sub.shows == patchIfAsked || g.args.Has(summaryFlags)):
		return nil
	}
	extra := []string{"--name-status", "-z"}
	if g.name != "diff" {
		extra = append(extra, "--format=")
	}
	if g.args.Has("--graph") && !g.args.Has("--date-order --author-date-order") {
		extra = append(extra, "--topo-order")
	}
	return g.words(g.args.Where(func(arg flags.Arg) bool {
		return !flags.Listed(summaryFlags+" --check --exit-code --graph", arg.Flag)
	}), extra...)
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

// refuseBareObjects refuses a file or folder named by its hash, which says
// nothing of its path.
func (g gitCall) refuseBareObjects(batchCheck Run, probe Probe) error {
	var hashes strings.Builder
	for _, arg := range g.args {
		if arg.Kind == flags.End && g.name != "cat-file" {
			break
		}
		if arg.Kind != flags.Operand || slices.Contains(g.text, arg.Value) && !slices.Contains(g.paths, arg.Value) {
			continue
		}
		revision, _, _ := strings.Cut(arg.Value, ":")
		for word := range strings.FieldsFuncSeq(revision, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if word = strings.TrimPrefix(word, "g"); len(word) >= 4 && strings.Trim(word, "0123456789abcdefABCDEF") == "" &&
				(strings.Contains(revision, "-g"+word) || strings.HasPrefix(strings.TrimPrefix(revision, "^"), word) || strings.Contains(revision, ".."+word)) {
				hashes.WriteString(word + " " + word + "\n")
			}
		}
	}
	if hashes.Len() == 0 {
		return nil
	}
	var refusal error
	err := probe(batchCheck, hashes.String(), func(output string) {
		for line := range strings.Lines(output) {
			if kind, hash, _ := strings.Cut(strings.TrimSpace(line), " "); kind == "blob" || kind == "tree" || hash == "ambiguous" {
				refusal = fault.Denied.Errorf("git shows a file or folder only by its path, and %q is not one commit", strings.TrimSpace(line)).
					Hint("Use REVISION:PATH, or a longer hash")
			}
		}
	})
	if err != nil {
		return err
	}
	return refusal
}
