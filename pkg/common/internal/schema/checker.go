package schema

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

// A Checker coerces, defaults and validates values of one parameter.
type Checker struct {
	catalog.Param
	pattern  *regexp.Regexp
	fallback jsontext.Value
	items    *Checker
	fields   []*Checker
	names    []string
}

// Compile returns the checker for an object with these fields, or the first
// mistake in their declaration.
func Compile(fields []catalog.Param) (*Checker, error) {
	return compile(catalog.Param{Type: catalog.Object, Fields: fields})
}

func compile(p catalog.Param) (c *Checker, err error) {
	c = &Checker{Param: p}
	switch p.Type {
	case catalog.String, catalog.Integer, catalog.Number, catalog.Boolean:
	case catalog.Array:
		if p.Items == nil {
			return nil, errors.New("an array needs items")
		}
		c.items, err = compile(*p.Items)
	case catalog.Object:
		err = c.compileFields()
	default:
		err = fmt.Errorf("type %q is not string, integer, number, boolean, array or object", p.Type)
	}
	switch {
	case err != nil:
		return nil, err
	case p.Type != catalog.String && (p.Pattern != "" || len(p.Enum) > 0):
		return nil, errors.New("only a string takes pattern or enum")
	case p.Min != nil && p.Max != nil && *p.Min > *p.Max:
		return nil, errors.New("min is above max")
	case p.Required && p.Default != nil:
		return nil, errors.New("a required parameter takes no default")
	}
	if p.Pattern != "" {
		// Compiled alone first, so that a stray ")" cannot undo the anchors.
		if _, err := regexp.Compile(p.Pattern); err != nil {
			return nil, err
		}
		if c.pattern, err = regexp.Compile(p.AnchoredPattern()); err != nil {
			return nil, err
		}
	}
	if p.Default != nil {
		declared, err := json.Marshal(p.Default)
		if err != nil {
			return nil, err
		}
		if c.fallback, err = c.appendValue(nil, declared, "the default"); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Checker) compileFields() error {
	for _, field := range c.Fields {
		if field.Name == "" || slices.Contains(c.names, field.Name) {
			return fmt.Errorf("parameter name %q is empty or repeated", field.Name)
		}
		checker, err := compile(field)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", field.Name, err)
		}
		c.fields, c.names = append(c.fields, checker), append(c.names, field.Name)
	}
	return nil
}
