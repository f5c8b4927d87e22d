package settings

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

// A value ties a declared setting to the struct field that receives it.
type value struct {
	catalog.Setting
	target    any
	own       string
	given     bool
	takesZero bool
}

type flagValue struct{ v *value }

func (f flagValue) Set(text string) error { return f.v.set(text) }
func (flagValue) String() string          { return "" }
func (flagValue) Type() string            { return "" }

func (v *value) describeType() {
	placeholder := "TEXT"
	switch v.target.(type) {
	case *string:
		v.Type = "string"
	case *[]string:
		v.Type, v.Repeatable = "string", true
	case *bool:
		v.Type, placeholder = "boolean", ""
	case *int:
		v.Type, placeholder = "integer", "N"
	case *time.Duration:
		v.Type, placeholder = "duration", "DURATION"
	case *Size:
		v.Type, placeholder = "size", "SIZE"
	default:
		panic(fmt.Sprintf("setting %s has the unsupported type %T", v.Name, v.target))
	}
	v.Value = cmp.Or(v.Value, strings.Join(v.Enum, "|"), placeholder)
}

// fallBack applies the variable, then the default, to a setting not yet given.
func (v *value) fallBack(variable string) error {
	if !v.given {
		items, err := v.split(variable)
		for i := 0; err == nil && i < len(items); i++ {
			err = v.set(items[i])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.Env, err)
		}
	}
	if v.given {
		return nil
	}
	return v.set(v.Default)
}

// split reads a list from a variable: a JSON array, or items between commas.
// A comma inside a glob's braces does not separate.
func (v *value) split(variable string) (items []string, err error) {
	if !v.Repeatable {
		return []string{variable}, nil
	}
	if strings.HasPrefix(variable, "[") && (variable == "[]" || strings.Contains(variable, `"`)) {
		if json.Unmarshal([]byte(variable), &items) != nil {
			return nil, fmt.Errorf("%q is not a JSON array of strings", variable)
		}
		return items, nil
	}
	depth, start := 0, 0
	for i, r := range variable {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && depth <= 0:
			items, start = append(items, strings.TrimSpace(variable[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(variable[start:])), nil
}

// set stores one value. A blank one counts as not given; a bundle's host
// passes a blank field as its placeholder.
func (v *value) set(text string) (err error) {
	if text == "" || strings.HasPrefix(text, "${user_config.") {
		return nil
	}
	if v.Enum != nil && !slices.Contains(v.Enum, text) {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(v.Enum, ", "))
	}
	if v.IsPath() {
		if text, err = expandPath(text); err != nil {
			return err
		}
	}
	v.given = true
	switch target := v.target.(type) {
	case *string:
		*target = text
	case *[]string:
		*target = append(*target, text)
	case *bool:
		if *target, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%q is not true or false", text)
		}
	case *int:
		if *target, err = strconv.Atoi(text); err != nil || *target < 0 {
			return fmt.Errorf("%q is not a whole number of 0 or more", text)
		}
	case *time.Duration:
		*target, err = ParseDuration(text)
	case *Size:
		if *target, err = parseSize(text); err == nil && *target == 0 && !v.takesZero {
			return fmt.Errorf("%q is not a size above 0", text)
		}
	}
	return err
}

func expandPath(path string) (string, error) {
	if strings.Contains(path, "${") {
		return "", fmt.Errorf("the host did not expand the variable in %q; write the path out", path)
	}
	if path != "~" && (len(path) < 2 || path[0] != '~' || !os.IsPathSeparator(path[1])) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand %q: %w; write the path out", path, err)
	}
	return filepath.Join(home, path[1:]), nil
}
