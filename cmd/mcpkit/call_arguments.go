package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/textenc"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// callArguments are a call's arguments, in the order given.
type callArguments []callArgument

// A callArgument is JSON from --json, or else the text of a key=value.
type callArgument struct {
	key, text string
	json      jsontext.Value
}

func parseArguments(ctx context.Context, object string, stdin io.Reader, pairs []string) (callArguments, error) {
	data := jsontext.Value(object)
	if object == "-" {
		var err error
		if data, err = readAll(ctx, textenc.NewReader(stdin, encoding.Nop)); err != nil {
			return nil, err
		}
	}
	var arguments callArguments
	if object != "" {
		if err := data.Compact(jsontext.AllowDuplicateNames(false)); err != nil {
			return nil, usagef("--json is not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
		} else if data.Kind() != '{' {
			return nil, usagef(`--json takes an object, such as '{"path": "a.txt"}'`)
		}
		arguments = membersOf(data)
	}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, usagef("%q is not key=value; the server's command goes after --", pair)
		}
		if slices.ContainsFunc(arguments, func(a callArgument) bool { return a.key == key }) {
			return nil, usagef(`%s is given twice; write a list as %[1]s='["a", "b"]'`, key)
		}
		arguments = append(arguments, callArgument{key: key, text: text})
	}
	return arguments, nil
}

// readAll gives up at Ctrl-C, which does not end a read from a terminal.
func readAll(ctx context.Context, r io.Reader) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(r)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// membersOf returns those of a valid JSON object in order, or none for any other value.
func membersOf(object jsontext.Value) (members callArguments) {
	if object.Kind() != '{' {
		return nil
	}
	_ = jsonview.Each(object, func(name, value jsontext.Value) bool {
		key, _ := jsontext.AppendUnquote(nil, name) // mends broken UTF-8
		members = append(members, callArgument{key: string(key), json: value})
		return true
	}, jsonview.Lenient) // which finds no fault
	return members
}

// object returns the arguments as JSON. The value of a key=value is a string if
// isText says so or if it is not JSON.
func (arguments callArguments) object(isText func(key string) bool) jsontext.Value {
	object := []byte("{")
	for i, a := range arguments {
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, a.key) // mends broken UTF-8
		object = append(object, ':')
		switch {
		case a.json != nil:
			object = append(object, a.json...)
		case !isText(a.key) && jsontext.Value(a.text).IsValid():
			object = append(object, a.text...)
		default:
			object, _ = jsontext.AppendQuote(object, a.text)
		}
	}
	return append(object, '}')
}

// A propertyType is the part of a schema that says which types it allows.
type propertyType struct {
	Type  any            `json:"type"`
	AnyOf []propertyType `json:"anyOf"`
}

func (p propertyType) allowsText() bool {
	types, _ := p.Type.([]any)
	return p.Type == "string" || slices.Contains(types, any("string")) || slices.ContainsFunc(p.AnyOf, propertyType.allowsText)
}

// textProperties tells which arguments a tool's schema allows to be strings.
func textProperties(schema jsontext.Value) func(key string) bool {
	var object struct {
		Properties map[string]jsontext.Value `json:"properties"`
	}
	_ = json.Unmarshal(schema, &object, jsonview.Lenient) // a broken schema says nothing
	return func(key string) bool {
		var property propertyType
		return json.Unmarshal(object.Properties[key], &property, jsonview.Lenient) == nil && property.allowsText()
	}
}
