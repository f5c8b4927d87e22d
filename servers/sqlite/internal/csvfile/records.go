package csvfile

import (
	"bytes"
	"errors"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	bufferBytes = 32 << 10
	// noSeparator reads each line as one cell.
	noSeparator = '\n'
	// maxCells is far above any table, and bounds the memory of one record.
	maxCells = 1 << 16
)

// A record is one row of a file, with the padding of its cells removed.
type record struct {
	cells [][]byte
	line  int
	// afterBlank is set if a row with no values came just before.
	afterBlank bool
	// joinsRows is set if it has several lines that each look like a whole row.
	joinsRows bool
}

func (r record) clone() record {
	cells := make([][]byte, len(r.cells))
	for i, cell := range r.cells {
		cells[i] = bytes.Clone(cell)
	}
	r.cells = cells
	return r
}

// cell returns a cell, or nothing beyond the last.
func (r record) cell(i int) []byte {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return nil
}

// extent returns the number of cells up to the last that has a value.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && len(r.cells[n-1]) == 0 {
		n--
	}
	return n
}

func (r record) size() (n int) {
	for _, cell := range r.cells {
		n += len(cell)
	}
	return n
}

func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}

// A recordReader splits text into records and passes over blank ones. Unlike
// encoding/csv it takes CR as a line end and keeps a CRLF inside quotes.
type recordReader struct {
	source    io.Reader
	separator byte
	maxBytes  int

	// record is valid until the next call of next.
	record
	// raw is the record as it was written.
	raw []byte
	err error

	buffer, pending []byte
	atEnd           bool
	unquoted        []byte
	linesRead       int
}

var errShortBuffer = errors.New("the record goes on")

func (r *recordReader) next() bool {
	for r.afterBlank = false; r.err == nil && (len(r.pending) > 0 || !r.atEnd); {
		r.line = r.linesRead + 1
		size, lines, err := r.split(r.pending)
		switch {
		case size > r.maxBytes || err != nil && len(r.pending) > r.maxBytes+1:
			r.err = fault.TooLarge.Errorf("line %d: the row is over the limit of %d bytes", r.line, r.maxBytes).
				Hint("Look for a quote that is never closed, or raise --max-value")
		case errors.Is(err, errShortBuffer):
			r.err = r.fill()
		case err != nil:
			r.err = err
		default:
			r.raw, r.pending, r.linesRead = r.pending[:size], r.pending[size:], r.linesRead+lines
			r.joinsRows = lines > 1 && r.linesLookLikeRows()
			if r.extent() > 0 || r.separator == noSeparator && r.raw[0] == '"' { // "" is a lone empty value
				return true
			}
			r.afterBlank = true
		}
	}
	return false
}

// linesLookLikeRows reports whether each line of the record has the separators of
// a whole one, as when an inch or ditto mark closes a stray quote in a later row.
func (r *recordReader) linesLookLikeRows() bool {
	for line := range bytes.FieldsFuncSeq(r.raw, func(c rune) bool { return c == '\n' || c == '\r' }) {
		if bytes.Count(line, []byte{r.separator}) != len(r.cells)-1 {
			return false
		}
	}
	return len(r.cells) > 1
}

func (r *recordReader) fill() error {
	if size := max(bufferBytes, min(2*len(r.pending), r.maxBytes+bufferBytes)); size > len(r.buffer) {
		r.buffer = make([]byte, size)
	}
	kept := copy(r.buffer, r.pending)
	n, err := io.ReadFull(r.source, r.buffer[kept:])
	r.pending = r.buffer[:kept+n]
	if r.atEnd = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); r.atEnd {
		return nil
	}
	return err
}

// split reads the record at the start of data, and returns its size in bytes and lines.
func (r *recordReader) split(data []byte) (size, lines int, err error) {
	r.cells, r.unquoted, lines = r.cells[:0], r.unquoted[:0], 1
	for at := 0; len(r.cells) < maxCells; at++ {
		for at < len(data) && data[at] == ' ' {
			at++
		}
		start := at
		cell, quoted := []byte(nil), at < len(data) && data[at] == '"'
		if quoted {
			if cell, at, err = r.splitQuoted(data, start); err != nil {
				return 0, 0, err
			}
			lines += countLineEnds(cell)
		}
		if at == start {
			for at < len(data) && !r.endsCell(data[at]) {
				at++
			}
			cell = data[start:at]
		}
		r.cells = append(r.cells, bare(cell))
		switch {
		case at+1 >= len(data) && !r.atEnd:
			return 0, 0, errShortBuffer
		case at == len(data):
			return at, lines, nil
		case data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n':
			return at + 2, lines, nil
		case data[at] == '\r' || data[at] == '\n':
			return at + 1, lines, nil
		}
	}
	return 0, 0, fault.TooLarge.Errorf("line %d has over %d values", r.line, maxCells)
}

func (r *recordReader) endsCell(b byte) bool { return b == r.separator || b == '\n' || b == '\r' }

// splitQuoted reads the cell whose quote opens at start. It returns start as
// the end if the quotes are only part of the text, as in "Weird" Al.
func (r *recordReader) splitQuoted(data []byte, start int) (cell []byte, end int, err error) {
	escaped := false
	for end = start + 1; ; end, escaped = end+1, true {
		quote := bytes.IndexByte(data[end:], '"')
		if quote < 0 && !r.atEnd {
			return nil, 0, errShortBuffer
		} else if quote < 0 {
			return nil, 0, r.badQuote("is never closed")
		}
		if end += quote + 1; end == len(data) || data[end] != '"' {
			break
		}
	}
	cell = data[start+1 : end-1]
	for end < len(data) && data[end] == ' ' {
		end++
	}
	if end < len(data) && !r.endsCell(data[end]) {
		if bytes.IndexByte(cell, r.separator) >= 0 || countLineEnds(cell) > 0 || bytes.HasSuffix(cell, []byte(`\`)) {
			return nil, 0, r.badQuote("closes in the middle of a value")
		}
		return nil, start, nil
	}
	if escaped {
		from := len(r.unquoted)
		for part := range bytes.SplitSeq(cell, []byte(`""`)) {
			r.unquoted = append(append(r.unquoted, part...), '"')
		}
		cell = r.unquoted[from : len(r.unquoted)-1]
	}
	return cell, end, nil
}

func (r *recordReader) badQuote(problem string) error {
	return fault.InvalidArgument.Errorf("line %d: a quote %s", r.line, problem).
		Hint(`Put the whole value in quotes, and write each quote inside it twice, as ""`)
}

func countLineEnds(text []byte) int {
	n := bytes.Count(text, []byte{'\n'})
	if returns := bytes.Count(text, []byte{'\r'}); returns > 0 {
		n += returns - bytes.Count(text, []byte("\r\n"))
	}
	return n
}

// bare returns a value without its padding, and without the ="..." by which
// exports keep a spreadsheet from dropping leading zeros.
func bare(cell []byte) []byte {
	cell = trim(cell)
	if last := len(cell) - 1; last > 1 && cell[0] == '=' && cell[1] == '"' && bytes.IndexByte(cell[2:], '"') == last-2 {
		return trim(cell[2:last])
	}
	return cell
}

// trim removes the spaces, and the NULs of fixed-width exports, around a value.
func trim(cell []byte) []byte {
	if n := len(cell); n == 0 || isGraphicASCII(cell[0]) && isGraphicASCII(cell[n-1]) {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool {
		return r == 0 || r == '\uFEFF' || r == '\x1a' || r != '\n' && r != '\r' && unicode.IsSpace(r)
	})
}

func isGraphicASCII(b byte) bool { return ' ' < b && b < utf8.RuneSelf }
