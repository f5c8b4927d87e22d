package preset

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

const maxColons = 16

// checkOperands checks each way in which git could read an operand as a path:
// whole, or after a colon as in HEAD:.env, which starts at the repository's top.
func (g gitCall) checkOperands(top workdir.Dir) error {
	var operands []string
	for _, operand := range g.paths {
		// The far end of a range is among what follows the operand's colons.
		if from, _, isRange := strings.Cut(operand, ".."); isRange && strings.Contains(from, ":") {
			operands = append(operands, from)
		}
		operands = append(operands, operand)
	}
	for _, arg := range g.args.Only("-L") {
		if _, file, named := strings.Cut(arg.Value, ":"); named {
			operands = append(operands, ":./"+file, ":"+file)
		}
	}
	whole := g.Dir.CheckName // a screen keeps the lines of the files that it selects
	if g.sub.shows == namedFiles {
		whole = g.Dir.CheckRead
	}
	for _, operand := range operands {
		if strings.HasPrefix(operand, ":!") || strings.HasPrefix(operand, ":^") || strings.HasPrefix(operand, ":(exclude") {
			continue
		}
		// Git drops "x/.." without looking at x.
		if err := cmp.Or(whole(operand), whole(filepath.Clean(operand))); errors.Is(err, fault.Denied) {
			return err
		}
		paths := afterColons(operand[len(filepath.VolumeName(operand)):])
		if len(paths) > maxColons {
			return fault.TooLarge.Errorf("an operand of git has more than %d colons", maxColons)
		}
		for _, path := range paths {
			path = filepath.Clean(strings.TrimPrefix(path, "/"))
			err := g.Dir.Forbids(path)
			if err == nil && !strings.HasPrefix(path, "..") {
				err = top.Forbids(path)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// afterColons returns what follows each colon in s.
func afterColons(s string) (ends []string) {
	for i := range len(s) {
		if s[i] == ':' {
			ends = append(ends, s[i+1:])
		}
	}
	return ends
}

// withEnds returns an operand and, if git could read it as a range, its two ends.
func withEnds(operand string) []string {
	if from, to, isRange := strings.Cut(operand, ".."); isRange {
		return []string{operand, from, strings.TrimPrefix(to, ".")}
	}
	return []string{operand}
}

// revisions returns the operands that git may take for objects.
func (g gitCall) revisions() []string {
	if end := slices.IndexFunc(g.args, func(arg flags.Arg) bool { return arg.Kind == flags.End }); end >= 0 && g.name != "cat-file" {
		return g.args[:end].Operands()
	}
	return g.args.Operands()
}

// checkInside refuses the paths that would turn git diff into diff --no-index.
func (g gitCall) checkInside() error {
	for _, operand := range g.paths {
		path := filepath.Clean(g.Dir.Join(operand))
		if resolved, err := g.Dir.Resolve(operand, safepath.Read); err == nil && filepath.IsAbs(operand) {
			path = resolved.Real
		}
		if !safepath.Holds(g.repo.top.Path, path) {
			return fault.InvalidArgument.Errorf("%s is outside the repository at %s", operand, g.repo.top.Path).Hint("Use diff -u")
		}
	}
	return nil
}

// refuseBareObjects refuses what would show a file without its whole path: one
// named by its hash, or a folder whose files would be compared or searched.
func (g gitCall) refuseBareObjects(base Run, probe Probe) error {
	var hashes, paths []string
	for _, operand := range g.revisions() {
		for _, end := range withEnds(operand) {
			revision, _, hasPath := strings.Cut(end, ":")
			if hasPath && flags.Listed("diff grep", g.name) {
				paths = append(paths, end)
			}
			for word := range strings.FieldsFuncSeq(revision, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				if word = strings.TrimPrefix(word, "g"); len(word) >= 4 && strings.Trim(word, "0123456789abcdefABCDEF") == "" &&
					(strings.Contains(revision, "-g"+word) || strings.HasPrefix(strings.TrimPrefix(revision, "^"), word)) {
					hashes = append(hashes, word)
				}
			}
		}
	}
	kinds, err := objectKinds(base, probe, slices.Concat(hashes, paths))
	for _, hash := range hashes {
		if err == nil && !flags.Listed("commit tag missing", kinds[hash]) {
			err = fault.Denied.Errorf("git shows a file or folder only by its path, and %s is not one commit", hash).Hint("Use REVISION:PATH, or a longer hash")
		}
	}
	for _, path := range paths {
		if err == nil && !flags.Listed("blob commit missing", kinds[path]) {
			err = fault.InvalidArgument.Errorf("git %s takes REVISION:PATH only for a file", g.name).Hint("Name the revisions, then -- and the folder")
		}
	}
	return err
}

// objectKinds says what each name stands for: a type of object, "missing" or
// "ambiguous". One that could not be asked about is absent.
func objectKinds(base Run, probe Probe, names []string) (map[string]string, error) {
	kinds := map[string]string{}
	if len(names) == 0 || strings.ContainsAny(strings.Join(names, ""), "\r\n") {
		return kinds, nil
	}
	err := probe(base.with([]string{"cat-file", "--batch-check=%(objecttype)"}), strings.Join(names, "\n")+"\n", func(output string) {
		for i, line := range strings.Split(output, "\n") {
			if i < len(names) {
				kinds[names[i]] = line[strings.LastIndexByte(line, ' ')+1:]
			}
		}
	})
	return kinds, err
}
