package client

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strconv"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// A Message is any JSON-RPC message.
type Message struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *Error         `json:"error,omitzero"`
}

// ParseLine returns the message on a line of stdio, or those of a batch, or
// none if the line is something else.
func ParseLine(line []byte) []Message {
	messages := make([]Message, 1)
	var into any = &messages[0]
	if jsontext.Value(line).Kind() == '[' {
		// Decoding would build a list's items before it met a fault after them.
		if into = &messages; !jsontext.Value(line).IsValid(jsonview.Lenient) || isLong(line) {
			return nil
		}
	}
	if json.Unmarshal(line, into, jsonview.Lenient) != nil {
		return nil
	}
	for _, m := range messages {
		if m.Version != "2.0" || m.Method == "" && m.Result == nil && m.Error == nil {
			return nil
		}
	}
	return messages
}

// isLong reports whether a valid array or object has more than maxItems.
func isLong(container jsontext.Value) bool {
	items := 0
	if mayBeLong(container) {
		_ = jsonview.Each(container, func(_, _ jsontext.Value) bool { items++; return items <= maxItems }, jsonview.Lenient) // it is valid
	}
	return items > maxItems
}

// hasLongList reports whether a result, or a member of it that will be decoded, is long.
func hasLongList(result jsontext.Value) (found bool) {
	if !mayBeLong(result) {
		return false
	}
	_ = jsonview.Each(result, func(name, value jsontext.Value) bool { // it was decoded as JSON
		found = string(name) != `"structuredContent"` && isLong(value)
		return !found
	}, jsonview.Lenient)
	return found || isLong(result)
}

func mayBeLong(text []byte) bool { return bytes.Count(text, []byte(",")) >= maxItems }

// number reads an id or token of ours, which some servers return as a string.
func number(id jsontext.Value) int64 {
	n, _ := strconv.ParseInt(string(bytes.Trim(id, `"`)), 10, 64) // 0 is no request's
	return n
}

func trimSpace(value jsontext.Value) jsontext.Value { return bytes.TrimSpace(value) }

// oneLine blanks the line breaks in value, which in JSON are never content.
func oneLine(value []byte) jsontext.Value {
	for _, lineBreak := range []byte("\r\n") {
		for rest := value; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
	return value
}
