// Package textenc turns bytes into text by one rule: UTF-8, or what a
// byte-order mark says, or what the user names. Nothing guesses.
package textenc

import (
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// Lookup returns the encoding with a WHATWG name such as gbk or latin1. For ""
// and UTF-8 it returns [encoding.Nop], which leaves invalid bytes in place for
// the caller to find.
func Lookup(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	enc, err := htmlindex.Get(name)
	if err != nil {
		return nil, fault.InvalidArgument.Errorf("unknown encoding %q", name).
			Hint("Use a name such as utf-8, utf-16le, windows-1252, gbk or shift_jis")
	}
	if enc == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return enc, nil
}

// NewReader decodes r to UTF-8. A byte-order mark overrides enc and is dropped.
func NewReader(r io.Reader, enc encoding.Encoding) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder()))
}
