package catalog

import (
	"strings"
	"testing"
)

func TestUnportable(t *testing.T) {
	field := func(schema string) string { return `{"type":"object","properties":{"a":` + schema + `}}` }
	for schema, want := range map[string]string{
		field(`{"type":"array","items":{"type":"string"}}`): "",
		field(`{"anyOf":[{"type":"string"}]}`):              "",
		`{"type":"object","properties":{},"oneOf":[]}`:      `the keyword "oneOf"`,
		`{"type":"object"}`:                                 `an object without "properties"`,
		`{"properties":{}}`:                                 `a root whose "type" is not object`,
		field(`{"type":["string","null"]}`):                 `an array as "type" at /properties/a`,
		field(`{"type":"array"}`):                           `an array without "items" at /properties/a`,
		field(`{"type":"array","items":true}`):              `the schema "true" is not an object at /properties/a/items`,
		field(`{"$ref":"#/x"}`):                             `the keyword "$ref" at /properties/a`,
		field(`{"type":"string","format":"uri"}`):           `the "format" "uri" at /properties/a`,
	} {
		if got := strings.Join(Unportable([]byte(schema)), "; "); got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
}
