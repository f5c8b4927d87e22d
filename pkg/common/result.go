package common

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common/internal/jsonquote"
)

// A Result is what a tool returns. Some hosts show the model only Text and
// Blocks, and some only Record, so each form must be complete alone.
type Result struct {
	// Text is the bulk: file text, rows, command output.
	Text string
	// Blocks follow the text, outside the budget.
	Blocks []Block
	// Record is a small struct of the type in [Spec.Output]. If Text is empty,
	// the record's JSON stands in for it.
	Record any

	// outcome, if set, is a finished result from elsewhere.
	outcome *outcome
}

// Text returns a result that is only text.
func Text(text string) Result { return Result{Text: text} }

// Textf returns a result that is only formatted text.
func Textf(format string, args ...any) Result { return Text(fmt.Sprintf(format, args...)) }

// A Block is one piece of MCP content, as JSON.
type Block jsontext.Value

// Image returns a picture as a block.
func Image(data []byte, mimeType string) Block { return media("image", data, mimeType) }

// Audio returns a sound as a block. Revision 2024-11-05 has none.
func Audio(data []byte, mimeType string) Block { return media("audio", data, mimeType) }

// Embed returns a resource's contents as a block.
func Embed(uri string, contents Contents) Block {
	resource, _ := json.Marshal(contents.protocolForm(uri), jsontext.AllowInvalidUTF8(true)) // only strings
	return fmt.Appendf(nil, `{"type":"resource","resource":%s}`, resource)
}

// Link returns a pointer to a resource as a block. Revisions before 2025-06-18
// have none.
func Link(uri, name string) Block {
	return fmt.Appendf(nil, `{"type":"resource_link","uri":%s,"name":%s}`, jsonquote.Append(nil, uri), jsonquote.Append(nil, name))
}

func media(kind string, data []byte, mimeType string) Block {
	block := fmt.Appendf(nil, `{"type":%q,"mimeType":%s,"data":"`, kind, jsonquote.Append(nil, mimeType))
	block = slices.Grow(block, base64.StdEncoding.EncodedLen(len(data))+len(`"}`))
	return append(base64.StdEncoding.AppendEncode(block, data), `"}`...)
}

// noteBytes is the part of the budget that a [Page] keeps for its last lines.
const noteBytes = 384

// A Page collects lines until the result budget is spent.
type Page struct {
	text  strings.Builder
	limit int
}

// NewPage returns an empty page for a result of at most budget bytes.
func NewPage(budget int) *Page { return &Page{limit: budget - noteBytes} }

// Room returns how many more bytes fit.
func (p *Page) Room() int { return max(0, p.limit-p.text.Len()) }

// Add appends a line and reports true, or reports false if it does not fit.
func (p *Page) Add(line string) bool {
	if len(line) >= p.Room() {
		return false
	}
	p.text.Grow(len(line) + 1) // doubles, where appending adds a quarter
	p.text.WriteString(line)
	p.text.WriteByte('\n')
	return true
}

// Note appends a closing line in brackets, such as [more: call again with
// offset=201]. The page keeps 384 bytes for these.
func (p *Page) Note(format string, args ...any) {
	fmt.Fprintf(&p.text, "["+format+"]\n", args...)
}

// Result returns the page's text.
func (p *Page) Result() Result { return Text(strings.TrimSuffix(p.text.String(), "\n")) }
