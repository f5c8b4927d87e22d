package common

import (
	"context"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// This file is for a server that offers other servers' tools.

// NewProxyTool declares a raw tool from an entry of another server's
// tools/list. The entry gives the description, schemas and effect; a tool that
// does not say otherwise is taken to destroy.
func NewProxyTool(spec Spec, entry jsontext.Value, handler func(context.Context, jsontext.Value) (Result, error)) (Tool, error) {
	var listed struct {
		Title        string             `json:"title"`
		Description  string             `json:"description"`
		InputSchema  jsontext.Value     `json:"inputSchema"`
		OutputSchema jsontext.Value     `json:"outputSchema"`
		Annotations  mcp.ToolAnnotation `json:"annotations"`
		Icons        []mcp.Icon         `json:"icons"`
		Meta         *mcp.Meta          `json:"_meta"`
	}
	if err := stdjson.Unmarshal(entry, &listed); err != nil {
		return Tool{}, err
	}
	if listed.InputSchema.Kind() != '{' {
		return Tool{}, errors.New("it has no input schema")
	}
	if listed.OutputSchema.Kind() != '{' {
		listed.OutputSchema = nil
	}
	spec.Description, spec.Effect = listed.Description, Destroys
	if hint := listed.Annotations.ReadOnlyHint; hint != nil && *hint {
		spec.Effect = Reads
	}
	tool, err := NewRawTool(spec, nil, handler)
	tool.definition = &mcp.Tool{
		Name: spec.Name, Title: listed.Title, Description: listed.Description, Annotations: listed.Annotations,
		RawInputSchema: listed.InputSchema, RawOutputSchema: listed.OutputSchema, Icons: listed.Icons, Meta: listed.Meta,
	}
	if err == nil {
		err = mcp.ValidateParamHeaderAnnotations(tool.definition) // mcp-go would panic on these later
	}
	return tool, err
}

// Verbatim returns another server's tools/call result as this call's.
func Verbatim(result jsontext.Value) (Result, error) {
	var parts struct {
		Content    []jsontext.Value          `json:"content"`
		Structured jsontext.Value            `json:"structuredContent"`
		IsError    bool                      `json:"isError"`
		Meta       map[string]jsontext.Value `json:"_meta"`
		Type       mcp.ResultType            `json:"resultType"`
	}
	if json.Unmarshal(result, &parts, jsonview.Lenient) != nil || parts.Type.IsComplete() && parts.Content == nil && parts.Structured == nil {
		return Result{}, errMalformedReply
	}
	if !parts.Type.IsComplete() {
		return Result{}, fault.Unavailable.Errorf("the server wants input from the client, which is not passed on").Hint("Connect to that server directly")
	}
	delete(parts.Meta, mcp.MetaKeyServerInfo)
	o := &outcome{verbatim: true, record: parts.Structured, meta: parts.Meta}
	for _, block := range parts.Content {
		o.blocks = append(o.blocks, Block(block))
	}
	if parts.IsError {
		o.failure = "error"
	}
	return Result{outcome: o}, nil
}

// Forward calls another of this server's tools, listed or not, through the
// whole pipeline and with the caller's rights.
func Forward(ctx context.Context, tool string, args jsontext.Value) (Result, error) {
	outer := callFrom(ctx)
	target := (*outer.rt.offered.Load())[tool]
	if !mayCall(ctx, target) || target.Forwards {
		return Result{}, outer.rt.noSuchTool(ctx, tool)
	}
	params := outer.params
	params.Arguments = args
	o, err := outer.rt.await(ctx, target, params)
	return Result{outcome: o}, err
}

// A Listing is what a model needs in order to call a tool.
type Listing struct {
	Name, Description string
	InputSchema       jsontext.Value
}

// Forwardable returns the tools that [Forward] would call for this caller.
func Forwardable(ctx context.Context) []Listing {
	var listings []Listing
	for _, tool := range callFrom(ctx).rt.callable(ctx) {
		if !tool.Forwards {
			listings = append(listings, Listing{tool.Name, tool.Description, tool.definition.RawInputSchema})
		}
	}
	return listings
}

var errMalformedReply = fault.Unavailable.Errorf("the server's reply is not the result that was asked for")

// encodedResource is to a resource's contents as [encodedContent] is to a block.
type encodedResource struct {
	mcp.ResourceContents
	encoded jsontext.Value
}

func (r encodedResource) MarshalJSON() ([]byte, error) { return r.encoded, nil }

func verbatimContents(result jsontext.Value) ([]mcp.ResourceContents, error) {
	var parts struct {
		Contents []jsontext.Value `json:"contents"`
	}
	if json.Unmarshal(result, &parts, jsonview.Lenient) != nil || parts.Contents == nil {
		return nil, errMalformedReply
	}
	contents := make([]mcp.ResourceContents, len(parts.Contents))
	for i, encoded := range parts.Contents {
		contents[i] = encodedResource{encoded: encoded}
	}
	return contents, nil
}

func verbatimPrompt(result jsontext.Value) (*mcp.GetPromptResult, error) {
	var parts struct {
		Description string `json:"description"`
		Messages    []struct {
			Role    mcp.Role       `json:"role"`
			Content jsontext.Value `json:"content"`
		} `json:"messages"`
	}
	if json.Unmarshal(result, &parts, jsonview.Lenient) != nil || parts.Messages == nil {
		return nil, errMalformedReply
	}
	messages := make([]mcp.PromptMessage, len(parts.Messages))
	for i, message := range parts.Messages {
		messages[i] = mcp.NewPromptMessage(message.Role, encodedContent{block: Block(message.Content)})
	}
	return mcp.NewGetPromptResult(parts.Description, messages), nil
}
