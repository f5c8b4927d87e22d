package walk

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	maxGlobBytes = 4096
	// maxAlternatives bounds the ways through a glob's braces, each of which is tried.
	maxAlternatives = 1000
)

// A Glob matches an entry's name or, if it has a slash, its path from the start
// of the walk. Unicode normalisation makes no difference. The zero value matches all.
type Glob struct {
	pattern string
	byPath  bool
	negated bool
	// suffix is set if the pattern is only a star and this.
	suffix string
}

// NewGlob compiles a pattern for a walk that begins at the real path start. One
// that begins with "!" matches what the rest does not.
func NewGlob(pattern, start string) (Glob, error) {
	if len(pattern) > maxGlobBytes {
		return Glob{}, fault.TooLarge.Errorf("the glob is over the limit of %d bytes", maxGlobBytes)
	}
	pattern, negated := strings.CutPrefix(pattern, "!")
	clean := strings.TrimPrefix(filepath.ToSlash(pattern), filepath.ToSlash(start))
	if filepath.Base(start) == start || !strings.HasPrefix(clean, "/") {
		clean = filepath.ToSlash(pattern)
	}
	clean = strings.TrimSuffix(norm.NFC.String(clean), "/")
	if !doublestar.ValidatePattern(clean) {
		return Glob{}, fault.InvalidArgument.Errorf("%q is not a valid glob", pattern).Hint(`Close each [ and {, or write \ before it`)
	}
	if alternatives(clean) > maxAlternatives {
		return Glob{}, fault.TooLarge.Errorf("the braces in the glob give over %d alternatives", maxAlternatives)
	}
	if name, ok := strings.CutPrefix(clean, "**/"); ok && !strings.Contains(name, "/") {
		clean = name
	}
	g := Glob{negated: negated, byPath: strings.Contains(clean, "/"), pattern: strings.TrimPrefix(strings.TrimPrefix(clean, "./"), "/")}
	if suffix, ok := strings.CutPrefix(g.pattern, "*"); ok && !g.byPath && !strings.ContainsAny(suffix, `*?[{\`) {
		g.suffix = suffix
	}
	return g, nil
}

func alternatives(pattern string) int {
	count := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		count = min(count*(strings.Count(group, ",")+1), maxAlternatives+1)
	}
	return count
}

// NewExcludes compiles patterns that each match at any depth, unless they begin
// with a slash or "./".
func NewExcludes(patterns []string, start string) (globs []Glob, err error) {
	for _, pattern := range patterns {
		if pattern == "" {
			continue
		}
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "./") && !strings.HasPrefix(pattern, "**/") {
			pattern = "**/" + pattern
		}
		glob, err := NewGlob(pattern, start)
		if err != nil {
			return nil, err
		}
		globs = append(globs, glob)
	}
	return globs, nil
}

// Excludes returns what a walk for the files that match must leave out: a negated
// glob that names a folder rules out all inside it.
func (g Glob) Excludes() []Glob {
	if !g.negated || g.pattern == "" {
		return nil
	}
	g.negated = false
	return []Glob{g}
}

// Matches reports whether an entry of the folder matches.
func (g Glob) Matches(f *Folder, name string) bool {
	if g.pattern == "" {
		return true
	}
	if g.byPath {
		name = f.Rel + name
	}
	name = norm.NFC.String(name)
	if g.suffix != "" {
		return strings.HasSuffix(name, g.suffix) != g.negated
	}
	return doublestar.MatchUnvalidated(g.pattern, name) != g.negated
}
