package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// Normalize returns args as a JSON object in which every value has its
// declared type, defaults are filled in and absent values are left out.
func (c *Checker) Normalize(args jsontext.Value) (jsontext.Value, error) {
	if len(args) == 0 || args.Kind() == 'n' {
		args = jsontext.Value("{}")
	}
	return c.appendValue(make([]byte, 0, len(args)+64), args, "")
}

// appendValue appends v, coerced and validated. at names v in errors.
func (c *Checker) appendValue(dst []byte, v jsontext.Value, at string) ([]byte, error) {
	switch c.Type {
	case catalog.String:
		return c.appendString(dst, v, at)
	case catalog.Array:
		return c.appendArray(dst, v, at)
	case catalog.Object:
		return c.appendObject(dst, v, at)
	case catalog.Boolean:
		if text := strings.ToLower(string(unwrap(v))); text == "true" || text == "false" {
			return append(dst, text...), nil
		}
		return nil, mismatch(at, "true or false", v)
	default:
		return c.appendNumber(dst, v, at)
	}
}

func (c *Checker) appendString(dst []byte, v jsontext.Value, at string) ([]byte, error) {
	switch kind := v.Kind(); {
	case kind == '"':
	case kind == '0' || kind == 't' || kind == 'f' || c.HoldsJSON && kind != 'n':
		v, _ = jsontext.AppendQuote(nil, v)
	default:
		return nil, mismatch(at, "a string", v)
	}
	if c.Enum == nil && c.pattern == nil && c.Min == nil && c.Max == nil {
		return append(dst, v...), nil
	}
	text, _ := jsontext.AppendUnquote(nil, v)
	if c.pattern != nil && !c.pattern.Match(text) {
		return nil, mismatch(at, "text that matches "+c.Pattern, v)
	}
	if err := c.checkRange(float64(utf8.RuneCount(text)), "the length of "+at); err != nil {
		return nil, err
	}
	if len(c.Enum) == 0 || slices.Contains(c.Enum, string(text)) {
		return append(dst, v...), nil
	}
	for _, choice := range c.Enum {
		if strings.EqualFold(choice, string(text)) {
			return jsontext.AppendQuote(dst, choice)
		}
	}
	return nil, mismatch(at, "one of "+strings.Join(c.Enum, ", "), v)
}

func (c *Checker) appendNumber(dst []byte, v jsontext.Value, at string) ([]byte, error) {
	want := "a number"
	if c.Type == catalog.Integer {
		want = "a whole number within 64 bits"
	}
	literal := unwrap(v)
	number, err := strconv.ParseFloat(string(literal), 64)
	if err != nil || literal.Kind() != '0' {
		return nil, mismatch(at, want, v)
	}
	if err := c.checkRange(number, at); err != nil {
		return nil, err
	}
	if c.Type == catalog.Number {
		return append(dst, literal...), nil
	}
	whole, ok := exactInteger(string(literal), number)
	if !ok {
		return nil, mismatch(at, want, v)
	}
	return strconv.AppendInt(dst, whole, 10), nil
}

// exactInteger reads 5, 5.0 and 5e0 alike, without passing through a float.
func exactInteger(literal string, approximate float64) (int64, bool) {
	if whole, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return whole, true
	}
	// These bounds keep the exponent, and so the work below, small.
	if len(literal) > 64 || math.Abs(approximate) > math.MaxInt64 {
		return 0, false
	}
	if math.Abs(approximate) < 1 {
		return 0, strings.Trim(literal, "-0.") == ""
	}
	exact, ok := new(big.Rat).SetString(literal)
	if !ok || !exact.IsInt() || !exact.Num().IsInt64() {
		return 0, false
	}
	return exact.Num().Int64(), true
}

func (c *Checker) appendArray(dst []byte, v jsontext.Value, at string) (_ []byte, err error) {
	list := unwrap(v)
	if list.Kind() != '[' {
		if c.items.Type == catalog.String && v.Kind() != '"' {
			return nil, mismatch(at, "an array", v)
		}
		list = fmt.Appendf(nil, "[%s]", []byte(v)) // a lone value stands for a list of one
	}
	dst = append(dst, '[')
	var length int
	if err := jsonview.Each(list, func(_, element jsontext.Value) bool {
		if length++; c.Max != nil && float64(length) > *c.Max {
			return true // only counted, for the message
		}
		if length > 1 {
			dst = append(dst, ',')
		}
		dst, err = c.items.appendValue(dst, element, at+"["+strconv.Itoa(length-1)+"]")
		return err == nil
	}); err != nil {
		return nil, malformed(at, err)
	}
	if err != nil {
		return nil, err
	}
	return append(dst, ']'), c.checkRange(float64(length), "the length of "+at)
}

func (c *Checker) appendObject(dst []byte, v jsontext.Value, at string) ([]byte, error) {
	self, prefix := at, at+"."
	if at == "" {
		self, prefix = "the arguments", ""
	}
	object := unwrap(v)
	if object.Kind() != '{' {
		return nil, mismatch(self, "an object", v)
	}
	given, err := c.valuesByField(object, self, prefix)
	if err != nil {
		return nil, err
	}
	dst = append(dst, '{')
	for i, field := range c.fields {
		value := given[i]
		if field.isAbsent(value) {
			if field.Required {
				return nil, fault.InvalidArgument.Errorf("%s%s is required", prefix, field.Name).Hint("%s", field.Description)
			}
			if value = field.fallback; value == nil {
				continue
			}
		}
		if dst[len(dst)-1] != '{' {
			dst = append(dst, ',')
		}
		dst, _ = jsontext.AppendQuote(dst, field.Name)
		if dst, err = field.appendValue(append(dst, ':'), value, prefix+field.Name); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

// valuesByField returns the object's values in the order of c.fields.
func (c *Checker) valuesByField(object jsontext.Value, self, prefix string) (given []jsontext.Value, unknown error) {
	given = make([]jsontext.Value, len(c.fields))
	if err := jsonview.Each(object, func(quoted, value jsontext.Value) bool {
		name, _ := jsontext.AppendUnquote(nil, quoted) // Each has checked it
		if i := slices.Index(c.names, string(name)); i >= 0 {
			given[i] = value
		} else {
			unknown = c.unknown(string(name), prefix)
		}
		return unknown == nil
	}); err != nil {
		return nil, malformed(self, err)
	}
	return given, unknown
}

// isAbsent recognises the ways in which hosts spell an omitted value. Free
// text is never reinterpreted.
func (c *Checker) isAbsent(v jsontext.Value) bool {
	if len(v) == 0 || v.Kind() == 'n' {
		return true
	}
	if c.Required || string(v) != `""` && string(v) != `"null"` {
		return false
	}
	if c.Type != catalog.String || c.HoldsJSON {
		return true
	}
	_, err := c.appendString(nil, v, "")
	return err != nil
}

func (c *Checker) checkRange(value float64, what string) error {
	if c.Min != nil && value < *c.Min {
		return fault.InvalidArgument.Errorf("%s must be at least %s, not %s", what, plain(*c.Min), plain(value))
	}
	if c.Max != nil && value > *c.Max {
		return fault.InvalidArgument.Errorf("%s must be at most %s, not %s", what, plain(*c.Max), plain(value))
	}
	return nil
}

func (c *Checker) unknown(name, prefix string) error {
	err := fault.InvalidArgument.Errorf("unknown argument %.80q", prefix+name)
	if len(c.names) == 0 {
		return err.Hint("It takes none")
	}
	return err.Hint("%sThe valid ones are %s", fault.DidYouMean(name, c.names), strings.Join(c.names, ", "))
}

// unwrap returns the JSON inside a string, or else v itself.
func unwrap(v jsontext.Value) jsontext.Value {
	if v.Kind() != '"' {
		return v
	}
	text, err := jsontext.AppendUnquote(nil, v)
	inner := jsontext.Value(bytes.TrimSpace(text))
	if err == nil && (inner.IsValid() || bytes.EqualFold(inner, []byte("true")) || bytes.EqualFold(inner, []byte("false"))) {
		return inner
	}
	return v
}

func mismatch(at, want string, got jsontext.Value) error {
	shown := fmt.Sprintf("%.60s", string(got))
	if len(shown) < len(got) {
		shown += "..."
	}
	return fault.InvalidArgument.Errorf("%s must be %s, not %s", at, want, shown)
}

func malformed(at string, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("%w at %.80q", syntax.Err, string(syntax.JSONPointer))
	}
	return fault.InvalidArgument.Errorf("cannot read %s: %w", at, err)
}

func plain(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
