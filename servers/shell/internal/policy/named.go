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
	rule rule
}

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
			switch {
			case i == 0:
				return t, errors.New("a parameter cannot choose the program")
			case word[0] == '-' && !strings.Contains(word[:at[0]], "="):
				return t, fmt.Errorf("in %s a value could become a flag; put a space or = before it", word)
			case !slices.ContainsFunc(named.Parameters, func(p catalog.Param) bool { return p.Name == name }):
				return t, fmt.Errorf("{%s} is not among its parameters", name)
			}
		}
	}
	t.Parameters = slices.Clone(named.Parameters)
	for i, p := range t.Parameters {
		if !used[p.Name] || p.Type == catalog.Array || p.Type == catalog.Object {
			return t, fmt.Errorf("the parameter %q must appear in run as {%[1]s}, and be a string, integer, number or boolean", p.Name)
		}
		// Dropping a word would hand the flag before it another value.
		t.Parameters[i].Required = p.Default == nil
	}
	return t, nil
}

// Fill decides on a named command with these values.
func (p *Policy) Fill(t Template, value func(name string) string, dir workdir.Dir) (Decision, error) {
	var argv, filled []string
	for _, word := range t.rule.words {
		arg := placeholder().ReplaceAllStringFunc(word, func(name string) string { return value(name[1 : len(name)-1]) })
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
