package database

import (
	"bytes"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

// maxParams is for a whole script. SQLite takes 32,766 in one statement.
const maxParams = 250_000

// Params are the values for the placeholders of one call's SQL.
type Params struct {
	// values are keyed by name without its prefix, or by position from 1.
	values map[string]engine.Value
	unused map[string]bool
	isList bool
	// taken counts the values that earlier statements took in order.
	taken    int
	numbered bool
}

// NamedParams returns parameters with these values.
func NamedParams(values map[string]engine.Value) *Params { return &Params{values: values} }

// ParseParams reads a JSON array or object, or "" for none.
func ParseParams(text string) (*Params, error) {
	if text = strings.TrimSpace(text); text == "" || text == "null" {
		return &Params{}, nil
	}
	if text[0] != '[' && text[0] != '{' || !jsontext.Value(text).IsValid() {
		return nil, fault.InvalidArgument.Errorf("params is not a valid JSON array or object").
			Hint(`Send [5, "x"] for ? and ?1, or {"name": "x"} for :name`)
	}
	p := &Params{values: map[string]engine.Value{}, unused: map[string]bool{}, isList: text[0] == '['}
	// The text is valid, so reading it cannot fail.
	members := jsontext.NewDecoder(bytes.NewBufferString(text))
	for _, _ = members.ReadToken(); members.PeekKind() != ']' && members.PeekKind() != '}'; {
		key := strconv.Itoa(len(p.values) + 1)
		if !p.isList {
			name, _ := members.ReadToken()
			key = BareName(name.String())
		}
		member, _ := members.ReadValue()
		value, err := ValueOf(member.Clone())
		switch {
		case err != nil:
			return nil, err
		case p.unused[key]:
			return nil, fault.InvalidArgument.Errorf("params gives %.80q twice, with different prefixes", key)
		case len(p.values) == maxParams:
			return nil, fault.TooLarge.Errorf("params has over %d values", maxParams).Hint("Pass a list as one value, and read it with json_each(?)")
		}
		p.values[key], p.unused[key] = value, true
	}
	return p, nil
}

// BareName returns a placeholder without its prefix.
func BareName(placeholder string) string { return strings.TrimLeft(placeholder, "?:@$") }

// ValueOf returns valid JSON as a SQL value. Integers stay exact, true is 1, an
// array or object stays JSON text, and nothing at all is NULL.
func ValueOf(v jsontext.Value) (engine.Value, error) {
	switch v.Kind() {
	case '"':
		text, err := jsontext.AppendUnquote(nil, v)
		return engine.Value{Kind: engine.Text, Bytes: text}, err
	case '[', '{':
		return engine.Value{Kind: engine.Text, Bytes: v}, nil
	case 't':
		return engine.Value{Kind: engine.Integer, Int: 1}, nil
	case 'f':
		return engine.Value{Kind: engine.Integer}, nil
	case '0':
		if bytes.ContainsAny(v, ".eE") {
			number, _ := strconv.ParseFloat(string(v), 64) // too large is infinite, as in SQL
			return engine.Value{Kind: engine.Real, Real: number}, nil
		}
		whole, err := strconv.ParseInt(string(v), 10, 64)
		if err != nil {
			return engine.Value{}, fault.InvalidArgument.Errorf("%.40s does not fit a 64-bit integer", string(v)).Hint("Pass it as a string")
		}
		return engine.Value{Kind: engine.Integer, Int: whole}, nil
	}
	return engine.Value{}, nil
}

// BindAll binds the only statement of a call.
func (p *Params) BindAll(stmt *engine.Stmt) error {
	if err := p.bind(stmt); err != nil {
		return err
	}
	return p.checkAllUsed()
}

// bind binds the next statement. Each bare ? takes the next value of a list.
func (p *Params) bind(stmt *engine.Stmt) error {
	placeholders := stmt.Parameters()
	if len(placeholders) == 0 {
		return nil
	}
	numbered := slices.ContainsFunc(placeholders, isNumbered)
	if p.isList && (numbered && p.taken > 0 || !numbered && p.numbered) {
		return fault.InvalidArgument.Errorf("the script mixes numbered placeholders with others").Hint("Use one kind throughout")
	}
	values := make([]engine.Value, len(placeholders))
	for i, placeholder := range placeholders {
		key := BareName(placeholder)
		if placeholder == "" || p.isList && !isNumbered(placeholder) {
			key = strconv.Itoa(p.taken + i + 1)
		}
		value, given := p.values[key]
		if !given {
			return p.missing(placeholder, key)
		}
		values[i] = value
		delete(p.unused, key)
	}
	if p.numbered = numbered; !numbered {
		p.taken += len(placeholders)
	}
	return stmt.Bind(values)
}

// isNumbered includes $1, which SQLite itself would take for a name.
func isNumbered(placeholder string) bool {
	_, err := strconv.Atoi(BareName(placeholder))
	return err == nil
}

func (p *Params) missing(placeholder, key string) error {
	if placeholder == "" || p.isList {
		return fault.InvalidArgument.Errorf("parameter %s has no value", key).Hint("Give params as an array with a value for each placeholder")
	}
	return fault.InvalidArgument.Errorf("parameter %.80s has no value", placeholder).Hint("Add %.80q to params", key)
}

func (p *Params) checkAllUsed() error {
	if len(p.unused) == 0 {
		return nil
	}
	what := "a value for"
	if p.isList {
		what = "a value at position"
	}
	return fault.InvalidArgument.Errorf("params has %s %.80s, which the SQL does not use", what, slices.Min(slices.Collect(maps.Keys(p.unused)))).
		Hint("Remove it, or add its placeholder outside any quotes")
}
