package safepath

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A rule is one glob over the end of a path, or over all of an absolute one.
type rule struct {
	glob string
	// operators marks a glob from --deny-path or --allow-path.
	operators bool
	// pattern is an operator's glob, or one with "**", folded and in a form that
	// matches whole paths.
	pattern string
	// Any other glob, folded, is some folders and then a name with at most one
	// star, which stands between prefix and suffix.
	folders        []string
	prefix, suffix string
}

// matches takes it that a built-in glob's last name matches.
func (r *rule) matches(path []string) bool {
	if r.pattern != "" {
		return doublestar.MatchUnvalidated(r.pattern, strings.Join(path, "/"))
	}
	last := len(path) - 1
	return last >= len(r.folders) && slices.Equal(path[last-len(r.folders):last], r.folders)
}

// fits reports whether a name has the prefix and the suffix. One byte rules out most.
func (r *rule) fits(name string) bool {
	p, s := r.prefix, r.suffix
	return len(name) >= len(p)+len(s) && (p == "" || p[0] == name[0]) && (s == "" || s[len(s)-1] == name[len(name)-1]) &&
		strings.HasSuffix(name, s) && strings.HasPrefix(name, p)
}

// A ruleSet finds rules by their last name where that is literal, since a walk
// asks about every entry.
type ruleSet struct {
	byName map[string][]*rule
	others []*rule
}

func (s *ruleSet) match(path []string) *rule {
	last := path[len(path)-1]
	for _, r := range s.byName[last] {
		if r.matches(path) {
			return r
		}
	}
	for _, r := range s.others {
		if r.fits(last) && r.matches(path) {
			return r
		}
	}
	return nil
}

func builtIn(globs []string) ruleSet {
	set := ruleSet{byName: make(map[string][]*rule, len(globs))}
	for _, glob := range globs {
		parts := strings.Split(fold(glob), "/")
		prefix, suffix, hasStar := strings.Cut(parts[len(parts)-1], "*")
		r := &rule{glob: glob, folders: parts[:len(parts)-1], prefix: prefix, suffix: suffix}
		if slices.Contains(r.folders, "**") {
			r.pattern = "**/" + fold(glob)
		}
		if hasStar {
			set.others = append(set.others, r)
		} else {
			set.byName[prefix] = append(set.byName[prefix], r)
		}
	}
	return set
}

func fromOperator(flag string, globs []string) (set ruleSet, err error) {
	for _, glob := range globs {
		pattern := strings.TrimPrefix(strings.TrimRight(filepath.ToSlash(glob), "/"), "./")
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return set, fmt.Errorf("%s: %q is not a valid glob", flag, glob)
		}
		if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			home, err := os.UserHomeDir()
			if err != nil {
				return set, fmt.Errorf("%s: cannot expand %q: %w", flag, glob, err)
			}
			pattern = filepath.ToSlash(home) + "/" + rest
		}
		if filepath.IsAbs(pattern) {
			// Paths are matched by their real names, so the fixed start must be real too.
			start, rest := doublestar.SplitPattern(pattern + "/*")
			if _, end, err := locate(start); err == nil {
				start = end.path
			}
			pattern = strings.TrimSuffix(strings.Join(append(split(escapeGlob(filepath.ToSlash(start))), rest), "/"), "/*")
		} else {
			pattern = "**/" + pattern
		}
		set.others = append(set.others, &rule{glob: glob, operators: true, pattern: fold(pattern)})
	}
	return set, nil
}

// escapeGlob uses brackets, as a backslash would be a separator on Windows.
func escapeGlob(literal string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]").Replace(literal)
}

type names struct {
	deny, denyAbsolute, allow, secret, notSecret, runLater, notRunLater ruleSet
	// leading has the folders in the built-in globs, such as .vscode.
	leading map[string]bool
	// spanning has the folders that begin a glob with "**", which bear on any depth.
	spanning []string
	// hasPathGlobs says that an operator's glob covers more than one name.
	hasPathGlobs bool
}

func compileNames(flags Names) (n *names, err error) {
	n = &names{
		secret: builtIn(secretGlobs), notSecret: builtIn(notSecretGlobs),
		runLater: builtIn(runLaterGlobs), notRunLater: builtIn(notRunLaterGlobs),
		leading: map[string]bool{},
	}
	for _, glob := range slices.Concat(secretGlobs, runLaterGlobs) {
		if strings.Contains(glob, "**") {
			first, _, _ := strings.Cut(fold(glob), "/")
			n.spanning = append(n.spanning, first)
			continue
		}
		for name, rest, ok := strings.Cut(glob, "/"); ok; name, rest, ok = strings.Cut(rest, "/") {
			n.leading[fold(name)] = true
		}
	}
	if n.deny, err = fromOperator("--deny-path", flags.DenyPaths); err == nil {
		n.allow, err = fromOperator("--allow-path", flags.AllowPaths)
	}
	for _, r := range n.deny.others {
		if !strings.HasPrefix(r.pattern, "**/") {
			n.denyAbsolute.others = append(n.denyAbsolute.others, r)
		}
	}
	n.hasPathGlobs = slices.ContainsFunc(slices.Concat(n.deny.others, n.allow.others), func(r *rule) bool {
		name, isRelative := strings.CutPrefix(r.pattern, "**/")
		return !isRelative || strings.Contains(name, "/")
	})
	return n, err
}

// A verdict is what the names say about a path, given those above it.
type verdict struct {
	denied, secret, runLater *rule
	allowed                  bool
}

// then returns the verdict on a path from the verdict on its folder.
func (n *names) then(v verdict, path []string) verdict {
	if v.denied == nil {
		v.denied = n.deny.match(path)
	}
	v.allowed = v.allowed || n.allow.match(path) != nil
	if r := n.secret.match(path); v.secret == nil && r != nil && n.notSecret.match(path) == nil {
		v.secret = r
	}
	if v.runLater == nil {
		v.runLater = n.runLater.match(path)
	} else if n.notRunLater.match(path) != nil {
		v.runLater = nil
	}
	return v
}

func (v verdict) protection() (Protection, *rule) {
	switch {
	case v.denied != nil:
		return Secret, v.denied
	case v.allowed:
		return Unprotected, nil
	case v.secret != nil:
		return Secret, v.secret
	case v.runLater != nil:
		return RunLater, v.runLater
	}
	return Unprotected, nil
}

// isNeutral reports whether a path with this verdict surely has no bearing on
// how anything at or inside it is protected.
func (n *names) isNeutral(v verdict, path []string) bool {
	isSpanning := func(name string) bool { return slices.Contains(n.spanning, name) }
	return v == verdict{} && !n.hasPathGlobs && (len(path) == 0 || !n.leading[path[len(path)-1]]) && !slices.ContainsFunc(path, isSpanning)
}

// judge returns the verdict on the folded names of a path in root. Names down to
// the root protect nothing, as that folder was chosen, unless an absolute
// --deny-path names them: the choice may have been a client's.
func (n *names) judge(root string, path []string) (v verdict) {
	rootDepth := len(split(root))
	for depth := 1; depth <= len(path); depth++ {
		if depth > rootDepth {
			v = n.then(v, path[:depth])
		} else if v.denied == nil {
			v.denied = n.denyAbsolute.match(path[:depth])
		}
	}
	return v
}

// protection returns how a real path in root is protected, and by which rule;
// nil stands for the server's own files.
func (g *Guard) protection(root Root, real string) (Protection, *rule) {
	folded := fold(real)
	own := g.names.judge(root.Real, split(folded))
	protection, r := own.protection()
	for _, a := range g.aliasesOf(root.folded, folded) {
		// --allow-path need lift only the real name.
		if other, by := g.names.judge(a.root, split(a.name)).protection(); other > protection && (!own.allowed || by.operators) {
			protection, r = other, by
		}
	}
	for _, pin := range g.pinned {
		if _, inside := below(pin.folded, folded); inside && pin.protection >= protection {
			protection, r = pin.protection, nil
		}
	}
	return protection, r
}

// fold gives one spelling to all that some file system takes for the same name.
func fold(name string) string {
	if isASCII(name) {
		return strings.ToLower(name)
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // HFS+ ignores these
			return -1
		}
		return r
	}, name)
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(visible)))
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
