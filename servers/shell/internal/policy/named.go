package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[A-Za-z_][A-Za-z0-9_-]*\}`) })

// A Template is a named command, split into words before any value is known.
type Template struct {
	Named
	// Params are the parameters, as a tool declares them.
	Params []catalog.Param
	rule   rule
}

// Program returns the name of the program that it runs.
func (t Template) Program() string { return t.rule.words[0] }

func newTemplate(named Named) (t Template, err error) {
	t.Named = named
	if t.rule, err = parseRule("run", named.Run); err != nil {
		return t, err
	}
	if named.Description == "" {
		return t, errors.New("it needs a description")
	}
	used := map[string]bool{}
	for i, word := range t.rule.words {
		for _, at := range placeholder().FindAllStringIndex(word, -1) {
			name := word[at[0]+1 : at[1]-1]
			used[name] = true
			declared := slices.IndexFunc(named.Parameters, func(p Parameter) bool { return p.Name == name })
			switch {
			case i == 0:
				return t, errors.New("a parameter cannot choose the program")
			case word[0] == '-' && !strings.Contains(word[:at[0]], "="):
				return t, fmt.Errorf("in %s a value could become a flag; put a space or = before it", word)
			case declared < 0:
				return t, fmt.Errorf("{%s} is not among its parameters", name)
			case !named.Parameters[declared].Required && named.Parameters[declared].Default == nil && !canLeaveOut(t.rule.words, i, name):
				return t, fmt.Errorf("the optional {%s} must be --flag={%[1]s}, or a word of its own that is last or follows no flag; or give it a default", name)
			}
		}
	}
	for _, p := range named.Parameters {
		if !used[p.Name] || p.Type == catalog.Array || p.Type == catalog.Object {
			return t, fmt.Errorf("the parameter %q must appear in run as {%[1]s}, and be a string, integer, number or boolean", p.Name)
		}
		t.Params = append(t.Params, p.Param)
	}
	return t, nil
}

// canLeaveOut reports whether words[i] holds nothing but a parameter, and can go
// without handing the flag before it another value.
func canLeaveOut(words []string, i int, name string) bool {
	before, isLast := strings.CutSuffix(words[i], "{"+name+"}")
	if !isLast || placeholder().MatchString(before) {
		return false
	}
	if before != "" {
		return before[0] == '-' && strings.IndexByte(before, '=') == len(before)-1
	}
	previous := words[i-1]
	return i == len(words)-1 || !strings.HasPrefix(previous, "-") || previous == "--" || strings.Contains(previous, "=")
}

// Fill decides on a named command with these values. A word whose parameter has
// none is left out.
func (p *Policy) Fill(t Template, values map[string]string, dir workdir.Dir) (Decision, error) {
	var argv, filled []string
	for _, word := range t.rule.words {
		complete := true
		arg := placeholder().ReplaceAllStringFunc(word, func(name string) string {
			value, given := values[name[1:len(name)-1]]
			complete = complete && given
			return value
		})
		if !complete {
			continue
		}
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(word, "-") || strings.ContainsRune(arg, 0) {
			return Decision{}, fault.InvalidArgument.Errorf("the value for %s must not start with - or hold a NUL", word)
		}
		if argv = append(argv, arg); arg != word {
			filled = append(filled, arg)
		}
	}
	if err := p.checkDenied(argv); err != nil {
		return Decision{}, err
	}
	if err := checkUnknown(filled, dir, p.write); err != nil {
		return Decision{}, err
	}
	return p.byRule(argv[0], argv[1:], dir, "the named command "+t.Name)
}
