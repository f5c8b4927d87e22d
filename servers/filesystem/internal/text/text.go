// Package text reads a page of lines from a file of any size, and carries a
// file's encoding through an edit. Start at [Open].
package text

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/textenc"
)

// HeadBytes is how much of a file tells whether it is text, as in git.
const HeadBytes = 8000

// ErrBinary marks the refusal of a file that is not text.
var ErrBinary = errors.New("binary file")

// A Codec is how a file holds its text.
type Codec struct {
	// Mark is the byte-order mark, or "".
	Mark     string
	encoding encoding.Encoding
}

// Detect returns the codec of a file that begins with head: what its byte-order
// mark says, or else the named encoding, or else UTF-8.
func Detect(head []byte, named string) (Codec, error) {
	enc, err := textenc.Lookup(named)
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return Codec{"\xef\xbb\xbf", encoding.Nop}, err
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return Codec{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}, err
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return Codec{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}, err
	}
	return Codec{encoding: enc}, err
}

// Named returns the codec for a new text in the named encoding. UTF-16 gets a
// mark, without which it would not be read as text.
func Named(name string) (Codec, error) {
	codec, err := Detect(nil, name)
	if err == nil && len(codec.newline()) > 1 {
		codec.Mark, err = codec.Encode("\ufeff")
	}
	return codec, err
}

// Agrees reports whether two codecs differ at most in their marks.
func (c Codec) Agrees(other Codec) bool {
	const sample = "\n\u00e9"
	own, _ := c.Encode(sample) // one that cannot hold it differs from any that has a mark
	others, _ := other.Encode(sample)
	return own == others
}

// IsUTF8 reports whether the bytes after the mark need no decoding.
func (c Codec) IsUTF8() bool { return c.encoding == encoding.Nop }

// newline returns a line feed as the file holds it.
func (c Codec) newline() []byte {
	if c.IsUTF8() {
		return []byte{'\n'}
	}
	encoded, _ := c.encoding.NewEncoder().Bytes([]byte{'\n'}) // every encoding has it
	return encoded
}

// IsBinary reports whether a file that begins with head is not text.
func (c Codec) IsBinary(head []byte) bool {
	return hasNUL(head[:min(len(head), HeadBytes)], len(c.newline())) || bytes.HasPrefix(head, []byte("%PDF-"))
}

// hasNUL looks among code units of one byte or of two.
func hasNUL(data []byte, width int) bool {
	if width == 1 {
		return bytes.IndexByte(data, 0) >= 0
	}
	for unit := range slices.Chunk(data, width) {
		if string(unit) == "\x00\x00" {
			return true
		}
	}
	return false
}

// NewReader decodes what follows the mark.
func (c Codec) NewReader(r io.Reader) io.Reader {
	if c.IsUTF8() {
		return r
	}
	return c.encoding.NewDecoder().Reader(r)
}

// Encode returns text as the file holds it, without the mark.
func (c Codec) Encode(text string) (string, error) {
	if c.IsUTF8() {
		return text, nil
	}
	encoded, err := c.encoding.NewEncoder().String(text)
	if err != nil {
		return "", fault.InvalidArgument.Errorf("the new text has a character that the file's encoding cannot hold")
	}
	return encoded, nil
}

// A File is content whose beginning has been read.
type File struct {
	Codec
	// Head is the beginning: all of a small file, and else at least [HeadBytes].
	// It must not be changed.
	Head []byte

	content io.ReaderAt
	size    int64
}

// Open reads the beginning of content. named is an encoding's name, or "".
func Open(content io.ReaderAt, size int64, named string) (*File, error) {
	headBytes := int64(HeadBytes)
	if size > 0 && size < chunkBytes { // files in /proc claim to be empty
		headBytes = size
	}
	f := &File{content: content, size: size, Head: make([]byte, headBytes)}
	n, err := content.ReadAt(f.Head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if f.Head = f.Head[:n]; err != nil || int64(n) == size {
		f.content, f.size = nil, int64(n)
	} else if size < int64(n) {
		f.size = math.MaxInt64
	}
	f.Codec, err = Detect(f.Head, named)
	return f, err
}

// IsBinary reports whether the file is not text. Beyond [Codec.IsBinary], that
// includes one with both control characters and bytes that are not UTF-8.
func (f *File) IsBinary() bool {
	isControl := func(b byte) bool { return b < '\a' || b > '\r' && b < '\x1b' }
	return f.Codec.IsBinary(f.Head) || f.IsMisread() && slices.ContainsFunc(f.Head[:min(len(f.Head), HeadBytes)], isControl)
}

// IsMisread reports whether the file is taken for UTF-8, and does not begin as that.
func (f *File) IsMisread() bool {
	head := f.Head[:min(len(f.Head), HeadBytes)]
	for i := 0; len(head) > 0 && int64(len(head)) < f.size && i < utf8.UTFMax-1 && !utf8.Valid(head); i++ {
		head = head[:len(head)-1] // it may end inside a character
	}
	return f.IsUTF8() && !utf8.Valid(head)
}

func (f *File) section(from, to int64) *io.SectionReader {
	if f.content == nil {
		return io.NewSectionReader(bytes.NewReader(f.Head), from, to-from)
	}
	return io.NewSectionReader(f.content, from, to-from)
}

// Fill reads bytes that lie within the file's [File.Size].
func (f *File) Fill(buffer []byte, from int64) error {
	_, err := io.ReadFull(f.section(from, f.size), buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Conflict.Errorf("the file shrank while it was being read").Hint("Call again")
	}
	return err
}

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.size }

// Decode returns the whole text, provided that it encodes to the same bytes.
func (f *File) Decode() (string, error) {
	var raw strings.Builder
	raw.Grow(int(f.size))
	if _, err := io.CopyBuffer(&raw, f.section(int64(len(f.Mark)), f.size), make([]byte, min(f.size, chunkBytes)+1)); err != nil {
		return "", err
	}
	content := raw.String()
	if f.IsUTF8() {
		if utf8.ValidString(content) {
			return content, nil
		}
		return "", fault.InvalidArgument.Errorf("the file is not valid UTF-8").Hint("Give edit_file its encoding, such as windows-1252 or gbk")
	}
	decoded, err := f.encoding.NewDecoder().String(content)
	if again, againErr := f.Encode(decoded); err != nil || againErr != nil || again != content {
		return "", fault.InvalidArgument.Errorf("some of the file's bytes do not fit the encoding, and would be lost").Hint("Give its true encoding")
	}
	return decoded, nil
}
