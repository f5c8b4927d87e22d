// Package csvfile reads a CSV or TSV file, as people really save it, as a typed
// table. It keeps as typed what is ambiguous, and notes all that it leaves out.
//
// Start at [Inspect], which reads the file once to learn its shape and types.
// [Table.Each] reads it again for the rows. Both use flat memory.
package csvfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/textenc"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

// maxColumns is SQLite's limit.
const maxColumns = 2000

// Options say how to read a file.
type Options struct {
	// Encoding comes from [textenc.Lookup], and EncodingSetting is what sets it.
	Encoding        encoding.Encoding
	EncodingSetting string
	// HeaderLine is the line of the column names, 0 for none, or nil to find it.
	HeaderLine  *int
	MaxRowBytes int
}

// A Table is what a file holds.
type Table struct {
	Columns []Column
	Rows    int
	Notes   []Note

	file      io.ReadSeeker
	reader    recordReader
	options   Options
	separator byte
	// header is empty if the file has none. The rows start at firstLine.
	header    record
	firstLine int
}

// A Note tells how a file was read.
type Note struct {
	// Column is "" in a note on the whole table.
	Column, Text string
	// Warns is set if a query could go wrong for not knowing it.
	Warns bool
}

func (t *Table) tell(format string, args ...any) {
	t.Notes = append(t.Notes, Note{Text: fmt.Sprintf(format, args...)})
}

func (t *Table) warn(format string, args ...any) {
	t.Notes = append(t.Notes, Note{Text: fmt.Sprintf(format, args...), Warns: true})
}

func (t *Table) tellOf(c *Column, format string, args ...any) {
	t.Notes = append(t.Notes, Note{Column: c.Name, Text: fmt.Sprintf(format, args...)})
}

func (t *Table) warnOf(c *Column, format string, args ...any) {
	t.Notes = append(t.Notes, Note{Column: c.Name, Text: fmt.Sprintf(format, args...), Warns: true})
}

// Inspect finds a file's separator, header and column types.
func Inspect(ctx context.Context, file io.ReadSeeker, options Options) (*Table, error) {
	t := &Table{file: file, options: options}
	top, err := t.findSeparator()
	if err == nil {
		err = t.readHeader(top)
	}
	if err == nil {
		err = t.survey(ctx)
	}
	if err != nil {
		return nil, err
	}
	t.decideColumns()
	return t, nil
}

// Each calls visit with each row, which is valid until visit returns.
func (t *Table) Each(ctx context.Context, visit func(row []engine.Value, line int) error) error {
	errChanged := fault.Conflict.Errorf("the file changed while it was being read").Hint("Call again")
	row, rows := make([]engine.Value, len(t.Columns)), 0
	err := t.scan(ctx, func(r *record, _ bool) error {
		if rows == t.Rows || t.repeatsHeader(r) {
			return nil
		}
		rows++
		for i := range row {
			if !t.Columns[i].convert(&row[i], r.cell(i)) {
				return errChanged
			}
		}
		return visit(row, r.line)
	})
	if err == nil && rows < t.Rows {
		return errChanged
	}
	return err
}

func (t *Table) repeatsHeader(r *record) bool {
	return len(t.header.cells) > 1 && bytes.Equal(r.cells[0], t.header.cells[0]) && sameCells(*r, t.header)
}

// open starts a pass over the file, which ends the one before and takes over its buffer.
func (t *Table) open(separator byte) *recordReader {
	_, err := t.file.Seek(0, io.SeekStart)
	t.reader = recordReader{
		source: textenc.NewReader(t.file, t.options.Encoding), separator: separator, maxBytes: t.options.MaxRowBytes,
		buffer: t.reader.buffer, err: err,
	}
	return &t.reader
}

// scan calls visit with each record below the header, and whether it is all ASCII.
func (t *Table) scan(ctx context.Context, visit func(r *record, ascii bool) error) error {
	reader := t.open(t.separator)
	for reader.next() && ctx.Err() == nil {
		if reader.line < t.firstLine {
			continue
		}
		ascii := !slices.ContainsFunc(reader.raw, func(b byte) bool { return b >= utf8.RuneSelf })
		if !ascii {
			if err := t.checkText(reader.raw, reader.line); err != nil {
				return err
			}
			for i, cell := range reader.cells {
				reader.cells[i] = composed(cell)
			}
		}
		if err := visit(&reader.record, ascii); err != nil {
			return err
		}
	}
	if reader.err != nil {
		return reader.err
	}
	return ctx.Err()
}

// checkText refuses bytes that do not fit the encoding. A decoder turns those into U+FFFD.
func (t *Table) checkText(line []byte, number int) error {
	if utf8.Valid(line) && (t.options.Encoding == encoding.Nop || !bytes.ContainsRune(line, utf8.RuneError)) {
		return nil
	}
	return t.wrongEncoding(number)
}

func (t *Table) wrongEncoding(line int) error {
	problem := "is not UTF-8 text"
	if t.options.Encoding != encoding.Nop {
		problem = "does not fit the encoding that was named"
	}
	return fault.InvalidArgument.Errorf("line %d %s", line, problem).
		Hint("Set %s to the file's encoding, such as windows-1252, gbk or utf-16le; a workbook must be saved as CSV first", t.options.EncodingSetting)
}

// quoted shows the start of a record in a note.
func quoted(r record) string {
	return fmt.Sprintf("%.60q", strings.Join(strings.Fields(string(bytes.Join(r.cells, []byte(" ")))), " "))
}
