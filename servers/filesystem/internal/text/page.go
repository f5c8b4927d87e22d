package text

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// chunkBytes is how much is read at a time.
const chunkBytes = 64 << 10

// A Range selects lines. All but Room may be zero.
type Range struct {
	// Tail keeps only the file's last lines, which are then numbered from 1.
	Tail int
	// Skip is how many lines to pass over, and SkipBytes how much of the next.
	Skip, SkipBytes int
	// Lines is how many to read.
	Lines int
	// Room is the most bytes that the page may hold.
	Room int
}

// A Page is as much of a range as fits.
type Page struct {
	Text string
	// More says that the range goes on, after Lines whole lines or, if there is
	// none, after Bytes bytes of one.
	More         bool
	Lines, Bytes int
	// Damaged says that U+FFFD stands for bytes that do not fit the encoding.
	Damaged bool
	// PastEnd says that the range begins after the text, which has Lines lines.
	PastEnd bool
}

// Read returns a page. Its memory follows Room, and its time what lies before the page.
func (f *File) Read(ctx context.Context, r Range) (Page, error) {
	if f.content == nil && f.IsUTF8() && r.Tail == 0 && r.Skip == 0 && r.SkipBytes == 0 {
		return f.page(f.Head[len(f.Mark):], r), nil
	}
	start, err := f.startOfTail(ctx, r.Tail)
	if err != nil {
		return Page{}, err
	}
	bufferBytes := max(chunkBytes, r.Room+1)
	if rest := f.size - start; f.IsUTF8() && rest < int64(bufferBytes) {
		bufferBytes = int(rest) + 1
	}
	in := bufio.NewReaderSize(f.NewReader(f.section(start, f.size)), bufferBytes)
	lines, err := skipLines(ctx, in, r.Skip)
	if err == nil {
		err = skipInLine(in, r.SkipBytes)
	}
	var window []byte
	if err == nil {
		window, err = in.Peek(min(r.Room+1, in.Size()))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Page{}, err
	}
	if len(window) == 0 && r.Skip > 0 && r.SkipBytes == 0 {
		return Page{PastEnd: true, Lines: lines}, nil
	}
	return f.page(window, r), nil
}

// page takes what is wanted from a window that is longer than the room, or else
// ends where the text does. The window becomes the page's text, and must not change.
func (f *File) page(window []byte, r Range) Page {
	if end, found := endOfLines(window, r.Lines); r.Lines > 0 && found == r.Lines && end <= r.Room {
		window = window[:end]
	}
	var p Page
	for room := r.Room; ; room /= 3 { // U+FFFD takes three bytes
		shown := window
		if p.More = len(window) > room; p.More {
			shown = window[:cut(window, room)]
			p.Lines, p.Bytes = bytes.Count(shown, []byte{'\n'}), len(shown)
		}
		p.Text, p.Damaged = unsafe.String(unsafe.SliceData(shown), len(shown)), !utf8.Valid(shown)
		if p.Damaged {
			p.Text = strings.ToValidUTF8(p.Text, "\ufffd")
		}
		if len(p.Text) <= r.Room {
			break
		}
	}
	p.Damaged = p.Damaged || !f.IsUTF8() && strings.Contains(p.Text, "\ufffd")
	return p
}

// cut returns where to end a page: after a line, or else after a character.
func cut(window []byte, room int) int {
	if i := bytes.LastIndexByte(window[:room], '\n'); i >= 0 {
		return i + 1
	}
	for end := room; end > max(0, room-utf8.UTFMax); end-- {
		if utf8.RuneStart(window[end]) {
			return end
		}
	}
	return room
}

// endOfLines returns where the first n lines end, or fewer if data has fewer.
func endOfLines(data []byte, n int) (end, found int) {
	for ; found < n; found++ {
		i := bytes.IndexByte(data[end:], '\n')
		if i < 0 {
			break
		}
		end += i + 1
	}
	return end, found
}

// skipLines returns how many lines it passed, which is under n only with an error.
func skipLines(ctx context.Context, in *bufio.Reader, n int) (passed int, err error) {
	inLine := false
	for passed < n && err == nil {
		var chunk []byte
		if chunk, err = in.Peek(in.Size()); err == nil {
			err = ctx.Err()
		}
		end, found := len(chunk), bytes.Count(chunk, []byte{'\n'})
		if passed+found >= n {
			end, found = endOfLines(chunk, n-passed)
			err = ctx.Err()
		}
		if end > 0 {
			inLine = chunk[end-1] != '\n'
		}
		passed += found
		_, _ = in.Discard(end) // it is in the buffer
	}
	if inLine {
		passed++
	}
	return passed, err
}

// skipInLine passes n bytes, but not the end of the line.
func skipInLine(in *bufio.Reader, n int) error {
	for n > 0 {
		chunk, err := in.Peek(min(n, in.Size()))
		if i := bytes.IndexByte(chunk, '\n'); i >= 0 {
			chunk, n, err = chunk[:i], i, nil
		}
		_, _ = in.Discard(len(chunk)) // it is in the buffer
		if n -= len(chunk); err != nil {
			return err
		}
	}
	return nil
}

// startOfTail reads backwards to where the last n lines begin. For 0 it is the
// start of the text.
func (f *File) startOfTail(ctx context.Context, n int) (int64, error) {
	first := int64(len(f.Mark))
	if n == 0 {
		return first, nil
	}
	if f.size == math.MaxInt64 {
		var err error
		if f.size, err = io.Copy(io.Discard, f.section(0, f.size)); err != nil {
			return 0, err
		}
	}
	newline := f.newline()
	width := len(newline)
	buffer := make([]byte, HeadBytes)
	// The last character ends the last line, whatever it is.
	for end := f.size - f.size%int64(width) - int64(width); end > first; {
		start := max(first, end-int64(len(buffer)))
		chunk := buffer[:end-start]
		if err := cmp.Or(ctx.Err(), f.Fill(chunk, start)); err != nil {
			return 0, err
		}
		for i := len(chunk) - width; i >= 0; i -= width {
			if chunk[i] == newline[0] && chunk[i+width-1] == newline[width-1] {
				if n--; n == 0 {
					return start + int64(i+width), nil
				}
			}
		}
		end = start
	}
	return first, nil
}
