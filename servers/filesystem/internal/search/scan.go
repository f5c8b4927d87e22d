package search

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
)

const (
	// bufferBytes fits in a core's own cache.
	bufferBytes = 128 << 10
	// maxLineBytes is the longest line, with its context, that can be searched.
	maxLineBytes = 256 << 20
)

// A Line matches, or is near one that does. Text has no line ending, and is
// valid only during the call that gives it.
type Line struct {
	Number  int
	Text    []byte
	IsMatch bool
}

type scanner struct {
	finder
	own [bufferBytes]byte
	// buffer holds whole lines, of which the first may be kept for context, and then part of one.
	buffer []byte
	around int
	yield  func(Line) bool
	// given is where the lines that may still be given begin, and number is the first one's.
	given, number int
	// owed is how many lines of context are due after the last match.
	owed int
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Scan gives yield the matching lines of a file, with so many lines around each,
// until that returns false. It refuses what is not text with [text.ErrBinary].
func (q *Query) Scan(ctx context.Context, file io.ReaderAt, size int64, around int, yield func(Line) bool) error {
	s := scanners.Get().(*scanner)
	defer func() {
		s.release()
		s.buffer, s.yield = nil, nil
		scanners.Put(s)
	}()
	s.query, s.around, s.yield, s.given, s.number, s.owed = q, around, yield, 0, 1, 0
	in, atEnd, err := s.begin(file, size)
	for from := 0; err == nil; {
		whole := len(s.buffer)
		if !atEnd {
			whole = from + bytes.LastIndexByte(s.buffer[from:], '\n') + 1
		}
		if !s.search(s.buffer[:whole], from) || atEnd {
			return nil
		}
		if from, err = s.slide(whole); err == nil {
			atEnd, err = s.fill(in)
		}
		err = cmp.Or(err, ctx.Err())
	}
	return err
}

// begin fills the buffer, and returns a reader of the rest of the text.
func (s *scanner) begin(file io.ReaderAt, size int64) (rest io.Reader, atEnd bool, err error) {
	if size == 0 { // files in /proc claim to be empty
		size = math.MaxInt64
	}
	n, err := file.ReadAt(s.own[:min(size, bufferBytes/4)], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	s.buffer, atEnd = s.own[:n], err != nil || int64(n) == size
	codec, _ := text.Detect(s.buffer, "") // only a name can be wrong
	switch mark := int64(len(codec.Mark)); {
	case codec.IsBinary(s.buffer):
		return nil, false, text.ErrBinary
	case mark > 0:
		s.buffer = s.own[:0]
		return codec.NewReader(io.NewSectionReader(file, mark, size-mark)), false, nil
	case atEnd:
		return nil, true, nil
	}
	return io.NewSectionReader(file, int64(n), size-int64(n)), false, nil
}

func (s *scanner) fill(in io.Reader) (atEnd bool, err error) {
	n, err := io.ReadFull(in, s.buffer[len(s.buffer):cap(s.buffer)])
	s.buffer = s.buffer[:len(s.buffer)+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return true, nil
	}
	return false, err
}

// search gives the lines of data that are wanted, and reports whether to go on.
func (s *scanner) search(data []byte, from int) bool {
	s.reset(data)
	for {
		start, end, ok := s.next(from)
		if !ok {
			start = len(data)
		}
		for ; s.owed > 0 && s.given < start; s.owed-- {
			if !s.give(false) {
				return false
			}
		}
		if !ok {
			return true
		}
		for s.passTo(start); s.given <= start; {
			if !s.give(s.given == start) {
				return false
			}
		}
		from, s.owed = end, s.around
	}
}

// passTo passes over the lines before a position, but for those that are its context.
func (s *scanner) passTo(position int) {
	for i := 0; i < s.around && position > s.given; i++ {
		position = s.given + bytes.LastIndexByte(s.data[s.given:position-1], '\n') + 1
	}
	s.number += bytes.Count(s.data[s.given:position], []byte{'\n'})
	s.given = position
}

func (s *scanner) give(isMatch bool) bool {
	line := Line{Number: s.number, Text: s.data[s.given:endOfLine(s.data, s.given)], IsMatch: isMatch}
	s.given, s.number = s.given+len(line.Text), s.number+1
	if body, ok := bytes.CutSuffix(line.Text, []byte{'\n'}); ok {
		line.Text = bytes.TrimSuffix(body, []byte{'\r'})
	}
	return s.yield(line)
}

// slide drops the lines that are done with, and returns where the unsearched begin.
func (s *scanner) slide(searched int) (from int, err error) {
	s.passTo(searched)
	kept := s.buffer[s.given:]
	from, s.given = searched-s.given, 0
	if len(kept) > cap(s.buffer)/2 {
		if len(kept) >= maxLineBytes {
			return 0, fault.TooLarge.Errorf("a line is over %d MiB", maxLineBytes>>20)
		}
		s.buffer = make([]byte, 0, min(2*cap(s.buffer), maxLineBytes))
	}
	s.buffer = append(s.buffer[:0], kept...)
	return from, nil
}
