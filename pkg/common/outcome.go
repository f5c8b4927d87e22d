package common

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/common/internal/jsonquote"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// An outcome is the end of a call, ready for either transport to encode.
type outcome struct {
	text   string
	blocks []Block
	record jsontext.Value
	// failure is the code of an error result.
	failure fault.Code
	// refusal, if set, is sent instead of a result.
	refusal *ProtocolError
	// question is set when the client must answer and then call again.
	question *mcp.CallToolResult
	// verbatim marks another server's result, and meta is its _meta.
	verbatim bool
	meta     map[string]jsontext.Value
	// serverInfo is set for revision 2026-07-28, whose results name the server.
	serverInfo jsontext.Value
}

func failed(err error) *outcome {
	o := &outcome{text: fault.Text(err), failure: fault.CodeOf(err)}
	if refusal, ok := errors.AsType[ProtocolError](err); ok {
		o.refusal = &refusal
	}
	return o
}

func succeeded(result Result) *outcome {
	o := &outcome{text: result.Text, blocks: result.Blocks}
	if result.Record != nil {
		var err error
		if o.record, err = json.Marshal(result.Record, jsontext.AllowInvalidUTF8(true)); err != nil {
			return failed(fmt.Errorf("cannot encode the result: %w", err))
		}
		if o.text == "" {
			o.text = string(o.record)
		}
	}
	return o
}

// fit is the backstop for a tool that did not keep to the budget.
func (o *outcome) fit(budget int) *outcome {
	if len(o.record) > budget {
		return failed(fault.TooLarge.Errorf("the result is over the limit of %d bytes", budget).Hint("Ask for less"))
	}
	if !utf8.ValidString(o.text) {
		o.text = strings.ToValidUTF8(o.text, "\uFFFD")
	}
	if len(o.text) > budget {
		kept := strings.ToValidUTF8(o.text[:budget-noteBytes], "")
		o.text = fmt.Sprintf("%s\n[cut: %d of %d bytes are shown. Ask for less.]", kept, len(kept), len(o.text))
	}
	return o
}

func (o *outcome) hasText() bool { return o.text != "" || len(o.blocks) == 0 && !o.verbatim }

// AppendMember appends the outcome as the result or error member of a reply.
func (o *outcome) AppendMember(dst []byte) []byte {
	if o.refusal != nil {
		refusal, _ := json.Marshal(o.refusal, jsontext.AllowInvalidUTF8(true)) // Data is JSON already
		return append(append(dst, `"error":`...), refusal...)
	}
	dst = append(dst, `"result":`...)
	if o.question != nil {
		question, _ := o.question.MarshalJSON() // built from strings and schemas that have encoded before
		return append(dst, question...)
	}
	dst = append(dst, `{"content":[`...)
	if o.hasText() {
		dst = append(jsonquote.Append(append(dst, `{"type":"text","text":`...), o.text), '}')
	}
	for i, block := range o.blocks {
		if i > 0 || o.hasText() {
			dst = append(dst, ',')
		}
		dst = append(slices.Grow(dst, len(block)+noteBytes), block...) // with room for what follows
	}
	dst = append(dst, ']')
	if o.record != nil {
		dst = append(append(dst, `,"structuredContent":`...), o.record...)
	}
	if o.failure != "" {
		dst = append(dst, `,"isError":true`...)
	}
	if o.serverInfo != nil {
		dst = append(dst, `,"resultType":"complete"`...)
	}
	return append(o.appendMeta(dst), '}')
}

func (o *outcome) appendMeta(dst []byte) []byte {
	if o.serverInfo == nil && len(o.meta) == 0 {
		return dst
	}
	dst = append(dst, `,"_meta":{`...)
	for key, value := range o.meta {
		dst = append(append(append(jsonquote.Append(dst, key), ':'), value...), ',')
	}
	if o.serverInfo == nil {
		return append(dst[:len(dst)-1], '}')
	}
	return append(append(append(dst, `"`+mcp.MetaKeyServerInfo+`":`...), o.serverInfo...), '}')
}

// protocolForm returns the outcome for mcp-go to encode.
func (o *outcome) protocolForm() (*mcp.CallToolResult, error) {
	if o.refusal != nil {
		return nil, server.NewHandlerError(o.refusal)
	}
	if o.question != nil {
		return o.question, nil
	}
	result := &mcp.CallToolResult{RawStructuredContent: []byte(o.record), IsError: o.failure != ""}
	if o.hasText() {
		result.Content = append(result.Content, mcp.NewTextContent(o.text))
	}
	for _, block := range o.blocks {
		result.Content = append(result.Content, encodedContent{block: block})
	}
	for key, value := range o.meta {
		result.EnsureResultMeta().SetMetaField(key, value)
	}
	return result, nil
}

// encodedContent passes a block through mcp-go, whose Content interface can be
// met only by embedding.
type encodedContent struct {
	mcp.Content
	block Block
}

func (c encodedContent) MarshalJSON() ([]byte, error) { return c.block, nil }
