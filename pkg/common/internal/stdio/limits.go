package stdio

import (
	"bytes"
	"encoding/json/jsontext"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// The limits of one message, on every transport.
const (
	MaxMessageBytes = 16 << 20
	// maxValues bounds memory: mcp-go's maps take up to 200 bytes for each.
	maxValues = 250_000
	// maxDepth is the JSON libraries' own.
	maxDepth = 10_000
)

// TooLarge is the refusal of a message over [MaxMessageBytes].
const TooLarge = "too_large: the message is over the limit of 16 MiB. Send the content in parts."

// Excess returns the refusal of a message that has too many values or levels,
// or else "".
func Excess(message []byte) string {
	if len(message) <= maxDepth {
		return ""
	}
	// Counting bytes is far quicker than parsing, and can only count too many.
	opened := bytes.Count(message, []byte("[")) + bytes.Count(message, []byte("{"))
	if opened <= maxDepth && opened+bytes.Count(message, []byte(",")) < maxValues {
		return ""
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(message), jsonview.Lenient)
	for values := 0; values <= maxValues; {
		kind, before := decoder.StackIndex(decoder.StackDepth())
		next := decoder.PeekKind()
		if (next == '[' || next == '{') && decoder.StackDepth() == maxDepth {
			return "too_large: the message is nested over the limit of 10,000 levels."
		}
		if isName := kind == '{' && before%2 == 0; !isName && next != ']' {
			values++
		}
		if _, err := decoder.ReadToken(); err != nil {
			return "" // the end, or a mistake that its reader reports
		}
	}
	return "too_large: the message is over the limit of 250,000 JSON values. Send the content in parts."
}
