package catalog

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
)

// Unportable lists the parts of anyone's tool schema that some host or model
// API rejects, each with its place in the schema.
func Unportable(schema []byte) []string {
	var problems []string
	inspect(schema, "", func(at, problem string) {
		if at != "" {
			problem += " at " + at
		}
		problems = append(problems, problem)
	})
	return problems
}

func inspect(schema jsontext.Value, at string, report func(at, problem string)) {
	var keywords map[string]jsontext.Value
	if err := json.Unmarshal(schema, &keywords); err != nil || keywords == nil {
		report(at, fmt.Sprintf("the schema %q is not an object", schema))
		return
	}
	rejected := []string{"$ref", "$defs", "definitions", "exclusiveMinimum", "exclusiveMaximum"}
	if at == "" {
		rejected = append(rejected, "oneOf", "anyOf", "allOf")
	}
	for _, keyword := range rejected {
		if keywords[keyword] != nil {
			report(at, fmt.Sprintf("the keyword %q", keyword))
		}
	}
	kind := string(keywords["type"])
	if format := string(keywords["format"]); kind == `"string"` && format != "" && format != `"date-time"` && format != `"enum"` {
		report(at, `the "format" `+format)
	}
	switch {
	case keywords["type"].Kind() == '[':
		report(at, `an array as "type"`)
	case at == "" && kind != `"object"`:
		report(at, `a root whose "type" is not object`)
	case kind == `"object"` && keywords["properties"] == nil:
		report(at, `an object without "properties"`)
	case kind == `"array"` && keywords["items"] == nil:
		report(at, `an array without "items"`)
	}

	if items := keywords["items"]; items != nil {
		inspect(items, at+"/items", report)
	}
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(keywords["properties"], &fields) // absent on most nodes
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		inspect(fields[name], at+"/properties/"+name, report)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		var branches []jsontext.Value
		_ = json.Unmarshal(keywords[keyword], &branches)
		for i, branch := range branches {
			inspect(branch, fmt.Sprintf("%s/%s/%d", at, keyword, i), report)
		}
	}
}
