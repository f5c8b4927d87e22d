package main

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"net/url"
	"strings"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	scheme   = "echo://"
	helloURI = scheme + "hello"
)

func echoTool() common.Tool {
	return common.Must(common.NewRawTool(common.Spec{
		Name:        "echo",
		Description: "Return the arguments exactly as they arrived, unknown ones too, with their JSON types and the request's _meta.",
		Returns:     "A JSON object with `arguments`, `types` and, if the request had one, `_meta`.",
		Effect:      common.Reads,
	}, []common.Param{{Name: "message", Type: catalog.String, Description: "Any text"}}, echo))
}

// echo splices the JSON that arrived, since encoding it again would hide its
// spacing, escapes and repeated names.
func echo(ctx context.Context, args jsontext.Value) (common.Result, error) {
	meta := common.Meta(ctx)
	var reply strings.Builder
	reply.Grow(len(args) + len(meta) + 128)
	reply.WriteByte('{')
	if len(args) > 0 {
		reply.WriteString(`"arguments":`)
		reply.Write(args)
		reply.WriteByte(',')
	}
	reply.WriteString(`"types":`)
	writeTypes(&reply, args)
	if len(meta) > 0 {
		reply.WriteString(`,"_meta":`)
		reply.Write(meta)
	}
	reply.WriteByte('}')
	return common.Text(reply.String()), nil
}

// writeTypes writes an object with the type of each member of args, which is
// valid JSON or empty.
func writeTypes(reply *strings.Builder, args jsontext.Value) {
	reply.WriteByte('{')
	if separator := ""; args.Kind() == '{' {
		_ = jsonview.Each(args, func(name, value jsontext.Value) bool {
			reply.WriteString(separator)
			reply.Write(name)
			reply.WriteString(`:"` + string(typeOf(value)) + `"`)
			separator = ","
			return true
		}, jsonview.Lenient)
	}
	reply.WriteByte('}')
}

func typeOf(value jsontext.Value) catalog.Type {
	switch value.Kind() {
	case '"':
		return catalog.String
	case '{':
		return catalog.Object
	case '[':
		return catalog.Array
	case 't', 'f':
		return catalog.Boolean
	case '0':
		if bytes.ContainsAny(value, ".eE") {
			return catalog.Number
		}
		return catalog.Integer
	}
	return "null"
}

// echoResources has a fixed one too, since many hosts show no templates.
func echoResources() []common.Resource {
	return []common.Resource{
		{URI: helloURI, Name: "hello", Description: "The word hello.", MIMEType: "text/plain", Read: readEcho},
		{URI: scheme + "{+text}", Name: "echo", Description: "The text in the URI.", MIMEType: "text/plain", Read: readEcho},
	}
}

func readEcho(_ context.Context, uri string) (common.Contents, error) {
	text, err := url.PathUnescape(strings.TrimPrefix(uri, scheme))
	if err != nil {
		return common.Contents{}, fault.InvalidArgument.Errorf("%w", err).Hint("Write a percent sign as %%25")
	}
	return common.Contents{Text: text}, nil
}

func echoPrompt() common.Prompt {
	return common.Prompt{
		Name:        "echo",
		Description: "Send a message to the model unchanged.",
		Params:      []common.Param{{Name: "message", Type: catalog.String, Description: "Any text", Required: true}},
		Render:      func(_ context.Context, args common.Args) (string, error) { return args.Text("message"), nil },
	}
}
