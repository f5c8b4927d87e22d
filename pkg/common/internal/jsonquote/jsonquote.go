// Package jsonquote writes a result's text as a JSON string. That is the
// largest cost of a big reply, and testing eight bytes at a time is several
// times faster than the JSON libraries, which test one.
package jsonquote

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Append appends s in quotes, with U+FFFD for each run of invalid bytes.
func Append(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	dst = append(slices.Grow(dst, len(s)+len(s)/8+2), '"')
	for {
		n := plainPrefix(s)
		dst = append(dst, s[:n]...)
		if n == len(s) {
			return append(dst, '"')
		}
		switch c := s[n]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, '\\', 'n')
		case '\r':
			dst = append(dst, '\\', 'r')
		case '\t':
			dst = append(dst, '\\', 't')
		default:
			dst = append(dst, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&0xf])
		}
		s = s[n+1:]
	}
}

// plainPrefix returns how many bytes at the start of s need no escape.
func plainPrefix(s string) (n int) {
	const each = 0x0101010101010101
	for ; n+8 <= len(s); n += 8 {
		b := s[n : n+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// Each subtraction sets the top bit of a byte that was smaller.
		control, quote, backslash := word-each*' ', (word^(each*'"'))-each, (word^(each*'\\'))-each
		if (control|quote|backslash)&^word&(each*0x80) != 0 {
			break
		}
	}
	for n < len(s) && s[n] >= ' ' && s[n] != '"' && s[n] != '\\' {
		n++
	}
	return n
}
