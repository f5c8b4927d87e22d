package common

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// An outcome is the end of a call, ready for either transport to encode.
type outcome struct {
	text   string
	blocks []Block
	record jsontext.Value
	// failure is the code of an error result.
	failure fault.Code
	// question is set when the client must answer and then call again.
	question *mcp.CallToolResult
	// modernFields are the members that revision 2026-07-28 adds to a result.
	modernFields []byte
}

func failed(err error) *outcome {
	return &outcome{text: fault.Text(err), failure: fault.CodeOf(err)}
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

func (o *outcome) hasText() bool { return o.text != "" || len(o.blocks) == 0 }

// AppendJSON appends the outcome as a tools/call result.
func (o *outcome) AppendJSON(dst []byte) []byte {
	if o.question != nil {
		question, _ := o.question.MarshalJSON() // built from strings and schemas that have encoded before
		return append(dst, question...)
	}
	dst = append(dst, `{"content":[`...)
	if o.hasText() {
		dst = append(quote(append(dst, `{"type":"text","text":`...), o.text), '}')
	}
	for i, block := range o.blocks {
		if i > 0 || o.hasText() {
			dst = append(dst, ',')
		}
		dst = append(dst, block...)
	}
	dst = append(dst, ']')
	if o.record != nil {
		dst = append(append(dst, `,"structuredContent":`...), o.record...)
	}
	if o.failure != "" {
		dst = append(dst, `,"isError":true`...)
	}
	return append(append(dst, o.modernFields...), '}')
}

// protocolForm returns the outcome for mcp-go to encode.
func (o *outcome) protocolForm() *mcp.CallToolResult {
	if o.question != nil {
		return o.question
	}
	result := &mcp.CallToolResult{RawStructuredContent: []byte(o.record), IsError: o.failure != ""}
	if o.hasText() {
		result.Content = append(result.Content, mcp.NewTextContent(o.text))
	}
	for _, block := range o.blocks {
		result.Content = append(result.Content, encodedContent{block: block})
	}
	return result
}

// encodedContent passes a block through mcp-go, whose Content interface can be
// met only by embedding.
type encodedContent struct {
	mcp.Content
	block Block
}

func (c encodedContent) MarshalJSON() ([]byte, error) { return c.block, nil }
