// Package jsonquote writes a result's text as a JSON string. That is the
// largest cost of a big reply, and testing eight bytes at a time is several
// times faster than the JSON libraries, which test one.
package jsonquote

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// Append appends s in quotes, with U+FFFD for each run of invalid bytes.
func Append(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	dst = append(slices.Grow(dst, len(s)+len(s)/8+16), '"')
	const each = 0x0101010101010101
	for len(s) >= 8 {
		word := binary.LittleEndian.Uint64([]byte(s[:8]))
		dst = binary.LittleEndian.AppendUint64(dst, word)
		// Each subtraction sets the top bit of a byte that was smaller. A borrow
		// can set later ones wrongly, but never an earlier one.
		control, quote, backslash := word-each*' ', (word^(each*'"'))-each, (word^(each*'\\'))-each
		special := (control | quote | backslash) &^ word & (each * 0x80)
		if special == 0 {
			s = s[8:]
			continue
		}
		plain := bits.TrailingZeros64(special) / 8
		dst, s = appendEscape(dst[:len(dst)-8+plain], s[plain]), s[plain+1:]
	}
	for _, c := range []byte(s) {
		if c < ' ' || c == '"' || c == '\\' {
			dst = appendEscape(dst, c)
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

func appendEscape(dst []byte, c byte) []byte {
	if letter := shortEscapes[c]; letter != 0 {
		return append(dst, '\\', letter)
	}
	return append(dst, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&0xf])
}
