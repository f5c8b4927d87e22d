// Package jsonquote writes a result's text as a JSON string. That is the
// largest cost of a big reply, and testing sixteen bytes at a time is several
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
	for len(s) >= 16 {
		dst = slices.Grow(dst, 16)
		spare := dst[len(dst) : len(dst)+16]
		first, second := binary.LittleEndian.Uint64([]byte(s[:8])), binary.LittleEndian.Uint64([]byte(s[8:16]))
		binary.LittleEndian.PutUint64(spare, first)
		binary.LittleEndian.PutUint64(spare[8:], second)
		first, second = marks(first), marks(second)
		if first|second == 0 {
			dst, s = dst[:len(dst)+16], s[16:]
			continue
		}
		plain := bits.TrailingZeros64(first) / 8
		if first == 0 {
			plain += bits.TrailingZeros64(second) / 8
		}
		dst, s = dst[:len(dst)+plain], s[plain:]
		for ; len(s) > 0 && needsEscape(s[0]); s = s[1:] {
			dst = appendEscape(dst, s[0])
		}
	}
	for _, c := range []byte(s) {
		if needsEscape(c) {
			dst = appendEscape(dst, c)
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

func needsEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

// marks sets the top bit of the first byte in word that needs an escape.
func marks(word uint64) uint64 {
	const each = 0x0101010101010101
	// Each subtraction sets the top bit of a byte that was smaller. A borrow
	// can set later ones wrongly, but never an earlier one.
	control, quote, backslash := word-each*' ', (word^(each*'"'))-each, (word^(each*'\\'))-each
	return (control | quote | backslash) &^ word & (each * 0x80)
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

func appendEscape(dst []byte, c byte) []byte {
	if letter := shortEscapes[c]; letter != 0 {
		return append(dst, '\\', letter)
	}
	return append(dst, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&0xf])
}
