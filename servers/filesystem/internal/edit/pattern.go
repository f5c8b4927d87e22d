package edit

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Substitution replaces every match of a pattern.
type Substitution struct {
	pattern, replacement string
	// re is nil for a literal pattern, and then the replacement is literal too.
	re *regexp.Regexp
}

// NewSubstitution takes a literal that is not empty, or a regular expression
// whose groups the replacement names as $1 or ${name}.
func NewSubstitution(pattern, replacement string, isRegex bool) (*Substitution, error) {
	if !isRegex {
		return &Substitution{pattern: pattern, replacement: replacement}, nil
	}
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, fault.InvalidArgument.Errorf("%w", err)
	}
	// Go would read $1_x as a group named 1_x, and put nothing for an unknown group.
	reference := regexp.MustCompile(`\$(\$|\d+|\{\w+\}|\w+)`)
	replacement = reference.ReplaceAllStringFunc(withLF(replacement), func(ref string) string {
		name := strings.Trim(ref[1:], "{}")
		if name == "$" {
			return ref
		}
		group, notNumber := strconv.Atoi(name)
		if notNumber != nil {
			group = re.SubexpIndex(name)
		}
		if group < 0 || group > re.NumSubexp() {
			err = fault.InvalidArgument.Errorf("the replacement names %s, and the pattern has no such group", ref).Hint("Write $$ for a dollar sign")
		}
		return "${" + strconv.Itoa(group) + "}"
	})
	return &Substitution{replacement: replacement, re: re}, err
}

// Substitute returns how many replacements it made.
func (d *Draft) Substitute(s *Substitution) (int, error) {
	if s.re == nil {
		v, oldText, newText := d.view(s.pattern, s.replacement)
		spans := findExact(v.text, oldText, newText, true)
		return len(spans), d.apply(v, spans)
	}
	v := view{withLF(d.Text), d.Text}
	var spans []span
	size := 0
	for _, match := range s.re.FindAllStringSubmatchIndex(v.text, maxReplacements+2) {
		if match[0] == len(v.text) && (v.text == "" || strings.HasSuffix(v.text, "\n")) {
			break // no line follows the last line's ending
		}
		text := string(s.re.ExpandString(nil, s.replacement, v.text, match))
		if size += len(text); size > MaxBytes {
			return 0, tooLarge()
		}
		spans = append(spans, span{match[0], match[1], text})
	}
	return len(spans), d.apply(v, spans)
}
