package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

const (
	// rowsPerReport is how often an export tells of its progress.
	rowsPerReport = 4096
	// longRow is in bytes, and also leaves a long line room for names and numbers.
	longRow = 1 << 20
)

// An Export is a file of whole rows, as CSV or JSON Lines.
type Export struct {
	Rows int
	// Defused counts the texts that got an apostrophe to keep them from being formulas.
	Defused int

	// keys are the JSON members' names.
	keys [][]byte
}

// Write writes all the rows of a statement.
func Write(w io.Writer, format Format, stmt *engine.Stmt, progress func(rows int)) (*Export, error) {
	e, out := &Export{}, bufio.NewWriterSize(w, 256<<10)
	appendRow := e.appendObject
	var line []byte
	write := func(row []engine.Value, size int) error {
		if size > longRow {
			// To grow a long line bit by bit would take several times its size.
			line = slices.Grow(line[:0], escapedSize(row, format)+longRow)
		}
		line = append(appendRow(line[:0], row), '\n')
		_, err := out.Write(line)
		return err
	}
	var err error
	hasRow := stmt.Next()
	if format == CSV {
		appendRow = e.appendCSV
		err = write(textValues(stmt.Columns()), 0)
	}
	for _, name := range sqltext.Distinct(stmt.Columns()) {
		key, _ := jsontext.AppendQuote(nil, name) // bytes that are not UTF-8 are replaced
		e.keys = append(e.keys, append(key, ':'))
	}
	for ; hasRow && err == nil; hasRow = stmt.Next() {
		row := stmt.Row()
		size, tooBig := stmt.RowBytes()
		if tooBig != nil {
			return nil, tooBig
		}
		err = write(row, size)
		if e.Rows++; e.Rows%rowsPerReport == 0 {
			progress(e.Rows)
		}
	}
	if err = cmp.Or(err, out.Flush()); errors.Is(err, fault.Unavailable) {
		return nil, err
	} else if err != nil {
		return nil, fault.Unavailable.Errorf("cannot write the file: %w", cmp.Or(errors.Unwrap(err), err)).Hint("Check the free space there")
	}
	return e, stmt.Err()
}

// escapedSize is the most that a row's texts and blobs take in a file.
func escapedSize(row []engine.Value, format Format) (size int) {
	for _, v := range row {
		if size += 2 * len(v.Bytes); format == CSV || v.Kind != engine.Text {
			continue
		}
		for _, b := range v.Bytes {
			if b < ' ' {
				size += len(`\u0000`) - 2
			}
		}
	}
	return size
}

func (e *Export) appendObject(line []byte, row []engine.Value) []byte {
	for i, before := 0, byte('{'); i < len(row); i, before = i+1, ',' {
		line = appendJSONCell(append(append(line, before), e.keys[i]...), &row[i], whole)
	}
	return append(line, '}')
}

func (e *Export) appendCSV(line []byte, row []engine.Value) []byte {
	for i := range row {
		if row[i].Kind == engine.Text && isFormula(row[i].Bytes) {
			row[i].Bytes = append([]byte{'\''}, row[i].Bytes...)
			e.Defused++
		}
	}
	return CSV.appendRow(line, row, whole)
}

// isFormula reports whether a spreadsheet might run the text.
func isFormula(text []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimSpace(text))
	return strings.ContainsRune("=+-@＝＋－＠", first) || len(text) > 0 && (text[0] == '\t' || text[0] == '\r')
}
