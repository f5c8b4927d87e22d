package catalog

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
)

// A Type is the one JSON type of a parameter.
type Type string

// The types of parameters.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Array   Type = "array"
	Object  Type = "object"
)

// A Param is an argument of a tool or prompt, or a field of a result. It can
// say only what every host accepts in a schema.
type Param struct {
	Name        string `json:"name,omitempty" yaml:"name,omitempty"`
	Type        Type   `json:"type" yaml:"type"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	Required    bool   `json:"required,omitzero" yaml:"required,omitempty"`
	// Default is a value of Type, or nil for none.
	Default any `json:"default,omitzero" yaml:"default,omitempty"`
	// Enum lists the values of a string.
	Enum []string `json:"enum,omitempty" yaml:"enum,omitempty,flow"`
	// Min and Max bound a number, or the length of a string or array.
	Min *float64 `json:"min,omitzero" yaml:"min,omitempty"`
	Max *float64 `json:"max,omitzero" yaml:"max,omitempty"`
	// Pattern is a regular expression that the whole of a string must match.
	Pattern string `json:"pattern,omitempty" yaml:"pattern,omitempty"`
	// HoldsJSON marks a string of JSON text, for which a caller may also send
	// the array or object itself.
	HoldsJSON bool `json:"holds_json,omitzero" yaml:"holds_json,omitempty"`
	// Items describes the elements of an array, and Fields those of an object.
	Items  *Param  `json:"items,omitzero" yaml:"items,omitempty"`
	Fields []Param `json:"fields,omitempty" yaml:"fields,omitempty"`
}

// AnchoredPattern returns Pattern in the form that matches whole strings only.
func (p Param) AnchoredPattern() string {
	if p.Pattern == "" {
		return ""
	}
	return "^(?:" + p.Pattern + ")$"
}

// TypeText returns the type with its choices or bounds, for people to read.
func (p Param) TypeText() string {
	switch {
	case len(p.Enum) > 0:
		return strings.Join(p.Enum, " or ")
	case p.Items != nil:
		return "array of " + p.Items.TypeText()
	case p.Type != String && p.Min != nil && p.Max != nil:
		return fmt.Sprintf("%s, %.10g to %.10g", p.Type, *p.Min, *p.Max)
	}
	return string(p.Type)
}

// Schema returns the JSON Schema of an object with these fields: one type for
// each node, all inline, with properties in the order given.
func Schema(fields []Param) ([]byte, error) {
	return json.Marshal(nodeOf(Param{Type: Object, Fields: fields}))
}

type node struct {
	Type        Type        `json:"type"`
	Description string      `json:"description,omitempty"`
	Default     any         `json:"default,omitzero"`
	Enum        []string    `json:"enum,omitempty"`
	Pattern     string      `json:"pattern,omitempty"`
	Minimum     *float64    `json:"minimum,omitzero"`
	Maximum     *float64    `json:"maximum,omitzero"`
	MinLength   *float64    `json:"minLength,omitzero"`
	MaxLength   *float64    `json:"maxLength,omitzero"`
	MinItems    *float64    `json:"minItems,omitzero"`
	MaxItems    *float64    `json:"maxItems,omitzero"`
	Items       *node       `json:"items,omitzero"`
	Properties  *properties `json:"properties,omitzero"`
	Required    []string    `json:"required,omitempty"`
}

func nodeOf(p Param) *node {
	n := &node{Type: p.Type, Description: p.Description, Default: p.Default, Enum: p.Enum, Pattern: p.AnchoredPattern()}
	switch p.Type {
	case Integer, Number:
		n.Minimum, n.Maximum = p.Min, p.Max
	case String:
		n.MinLength, n.MaxLength = p.Min, p.Max
	case Array:
		n.MinItems, n.MaxItems = p.Min, p.Max
		if p.Items != nil {
			n.Items = nodeOf(*p.Items)
		}
	case Object:
		n.Properties = (*properties)(&p.Fields)
		for _, field := range p.Fields {
			if field.Required {
				n.Required = append(n.Required, field.Name)
			}
		}
	case Boolean:
	}
	return n
}

// properties encodes as an object that keeps the declared order.
type properties []Param

func (fields properties) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, field := range fields {
		if err := enc.WriteToken(jsontext.String(field.Name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, nodeOf(field)); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}
