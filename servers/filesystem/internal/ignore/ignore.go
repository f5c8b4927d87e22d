// Package ignore reads .gitignore files as git does. Start at [Rules].
package ignore

import "strings"

// Rules are those of one ignore file, on top of the files above it. Nil ignores nothing.
type Rules struct {
	above *Rules
	// depth is how many names lead from the top to the file's folder.
	depth    int
	patterns []pattern
}

type pattern struct {
	negated, folderOnly bool
	// anchored patterns match the path from the file's folder; others, the last name.
	anchored bool
	segments []segment
}

// With returns r with the rules of an ignore file that lies depth names below the top.
func (r *Rules) With(content string, depth int) *Rules {
	rules := &Rules{above: r, depth: depth}
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		if p, ok := parse(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); ok {
			rules.patterns = append(rules.patterns, p)
		}
	}
	return rules
}

func parse(line string) (p pattern, ok bool) {
	if strings.HasPrefix(line, "#") {
		return p, false
	}
	line, p.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, p.folderOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	if line = strings.TrimPrefix(line, "/"); line == "" {
		return p, false
	}
	p.segments, ok = compile(line)
	return p, ok
}

// trimSpaces drops the final spaces that no backslash protects.
func trimSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
			end = min(i+1, len(line))
		} else if line[i] != ' ' {
			end = i + 1
		}
	}
	return line[:end]
}

// Ignores reports whether an entry is ignored, given its names from the top. It
// does not ask about the folders above: a walk never enters an ignored one.
func (r *Rules) Ignores(path []string, isDir bool) bool {
	for ; r != nil; r = r.above {
		for i := len(r.patterns) - 1; i >= 0; i-- {
			p := &r.patterns[i]
			switch {
			case p.folderOnly && !isDir:
			case p.anchored && matchPath(p.segments, path[r.depth:]), !p.anchored && p.segments[0].matches(path[len(path)-1]):
				return !p.negated
			}
		}
	}
	return false
}
