// Package render writes SQL values and rows as text, so that no two values look
// alike. Start at [Page] for a tool's result, and at [Write] for a file.
package render

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

// shownBlobBytes is how much of a blob a result shows.
const shownBlobBytes = 32

// A clip says how many bytes of a text and of a blob to show.
type clip struct{ text, blob int }

var whole = clip{math.MaxInt, math.MaxInt}

func clipTo(textBytes int) clip { return clip{textBytes, min(textBytes, shownBlobBytes)} }

// shorten ends a text that is too long with a mark that gives its size.
func (c clip) shorten(text []byte) []byte {
	if len(text) <= c.text {
		return text
	}
	end := c.text
	for end > 0 && end > c.text-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Appendf(bytes.Clone(text[:end]), "…[cut: %d characters in all]", utf8.RuneCount(text))
}

// Cell returns a value as the table format shows it, with a text cut at maxBytes.
func Cell(v engine.Value, maxBytes int) string {
	return string(appendTableCell(nil, &v, clipTo(maxBytes)))
}

// appendNumber writes a real so that it reads back exactly and never as an integer.
func appendNumber(dst []byte, v *engine.Value) []byte {
	switch size := math.Abs(v.Real); {
	case v.Kind == engine.Integer:
		return strconv.AppendInt(dst, v.Int, 10)
	case math.IsInf(v.Real, 1):
		return append(dst, "9e999"...)
	case math.IsInf(v.Real, -1):
		return append(dst, "-9e999"...)
	case size != 0 && (size < 1e-6 || size >= 1e16):
		return strconv.AppendFloat(dst, v.Real, 'e', -1, 64)
	case size == math.Trunc(size):
		return strconv.AppendFloat(dst, v.Real, 'f', 1, 64)
	}
	return strconv.AppendFloat(dst, v.Real, 'f', -1, 64)
}

func appendBlob(dst, blob []byte, c clip) []byte {
	if len(blob) <= c.blob {
		return append(hex.AppendEncode(append(dst, "x'"...), blob), '\'')
	}
	return fmt.Appendf(dst, "x'%x…' (%d bytes)", blob[:c.blob], len(blob))
}

func appendTableCell(dst []byte, v *engine.Value, c clip) []byte {
	switch v.Kind {
	case engine.Null:
		return append(dst, "NULL"...)
	case engine.Blob:
		return appendBlob(dst, v.Bytes, c)
	case engine.Text:
		text := c.shorten(v.Bytes)
		if isPlain(text) {
			return append(dst, text...)
		}
		return strconv.AppendQuoteToGraphic(dst, string(text))
	}
	return appendNumber(dst, v)
}

// isPlain reports whether a text in a table can be mistaken for nothing else.
func isPlain(text []byte) bool {
	if len(text) == 0 || text[0] == '"' || text[0] == ' ' || text[len(text)-1] == ' ' || string(text) == "NULL" ||
		looksLikeBlob(text) || looksLikeNote(text) {
		return false
	}
	var all byte
	for _, b := range text {
		if b < ' ' || b == '|' {
			return false
		}
		all |= b
	}
	return all < utf8.RuneSelf || utf8.Valid(text)
}

// looksLikeNote covers the lines that follow the rows: [more: …], [note: …] and [no rows].
func looksLikeNote(text []byte) bool {
	return bytes.HasPrefix(text, []byte("[more:")) || bytes.HasPrefix(text, []byte("[note:")) || bytes.HasPrefix(text, []byte("[no ro"))
}

func looksLikeBlob(text []byte) bool { return bytes.HasPrefix(text, []byte("x'")) }

func appendJSONCell(dst []byte, v *engine.Value, c clip) []byte {
	switch v.Kind {
	case engine.Null:
		return append(dst, "null"...)
	case engine.Blob:
		dst = fmt.Appendf(dst, `{"bytes":%d,"hex":"`, len(v.Bytes))
		return append(hex.AppendEncode(dst, v.Bytes[:min(len(v.Bytes), c.blob)]), `"}`...)
	case engine.Text:
		quoted, err := jsontext.AppendQuote(dst, c.shorten(v.Bytes))
		if err != nil { // not UTF-8, so JSON has no string for it
			return appendJSONCell(dst, &engine.Value{Kind: engine.Blob, Bytes: v.Bytes}, c)
		}
		return quoted
	}
	return appendNumber(dst, v)
}

func appendCSVCell(dst []byte, v *engine.Value, c clip) []byte {
	switch {
	case v.Kind == engine.Null:
		return dst
	case v.Kind == engine.Integer || v.Kind == engine.Real:
		return appendNumber(dst, v)
	case v.Kind == engine.Blob || !utf8.Valid(v.Bytes):
		return appendBlob(dst, v.Bytes, c)
	}
	text := c.shorten(v.Bytes)
	// Spreadsheets in some countries split at semicolons.
	if len(text) > 0 && !bytes.ContainsAny(text, ",;\t\"\r\n") && text[0] != ' ' && text[0] != '[' && text[len(text)-1] != ' ' && !looksLikeBlob(text) {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}
