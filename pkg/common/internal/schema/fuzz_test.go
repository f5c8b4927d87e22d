package schema

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"reflect"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// Whatever arrives is refused with a reason, or else fits the struct exactly
// and is unchanged by a second pass.
func FuzzNormalize(f *testing.F) {
	type arguments struct {
		S string   `json:"s"`
		N int64    `json:"n" default:"1"`
		F float64  `json:"f,omitzero"`
		B bool     `json:"b,omitzero"`
		E string   `json:"e,omitzero" enum:"x|y"`
		J JSONText `json:"j,omitzero"`
		L []struct {
			T []string `json:"t"`
		} `json:"l,omitzero"`
	}
	fields, err := Fields(reflect.TypeFor[arguments]())
	if err != nil {
		f.Fatal(err)
	}
	checker, err := Compile(fields)
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(`{"s":1,"n":"2e3","f":"0.5","b":"TRUE","e":"X","j":[1],"l":"[{\"t\":\"a\"}]"}`))
	f.Add([]byte(`"{\"s\":\"\",\"n\":null,\"l\":{\"t\":[]}}"`))
	f.Fuzz(func(t *testing.T, sent []byte) {
		once, err := checker.Normalize(sent)
		if err != nil {
			if !errors.Is(err, fault.InvalidArgument) {
				t.Fatalf("uncoded error: %v", err)
			}
			return
		}
		if err := json.Unmarshal(once, new(arguments), json.RejectUnknownMembers(true)); err != nil {
			t.Fatalf("%s does not fit: %v", once, err)
		}
		if twice, err := checker.Normalize(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%s became %s, %v", once, twice, err)
		}
	})
}

func TestMistakesInADeclaration(t *testing.T) {
	for name, param := range map[string]catalog.Param{
		"no type":             {Name: "a"},
		"no name":             {Type: catalog.String},
		"no items":            {Name: "a", Type: catalog.Array},
		"default of the type": {Name: "a", Type: catalog.Integer, Default: "x"},
		"default in range":    {Name: "a", Type: catalog.Integer, Default: 0, Min: new(1.0)},
		"unanchored pattern":  {Name: "a", Type: catalog.String, Pattern: "a)|(b"},
		"enum of numbers":     {Name: "a", Type: catalog.Number, Enum: []string{"1"}},
	} {
		if _, err := Compile([]catalog.Param{param}); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
