package render

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// An Export writes whole rows as CSV or JSON Lines.
type Export struct {
	// Defused counts the texts that got an apostrophe to keep them from being formulas.
	Defused int

	out *bufio.Writer
	// keys are the JSON members' names, or nil for CSV.
	keys [][]byte
}

// NewExport starts a file with these columns.
func NewExport(w io.Writer, format Format, columns []string) (*Export, error) {
	e := &Export{out: bufio.NewWriterSize(w, 256<<10)}
	if format == CSV {
		return e, e.Write(textValues(columns))
	}
	for _, name := range sqltext.Distinct(columns) {
		key, _ := jsontext.AppendQuote(nil, name) // bytes that are not UTF-8 are replaced
		e.keys = append(e.keys, append(key, ':'))
	}
	return e, nil
}

// Write adds a row, which it may change.
func (e *Export) Write(row []engine.Value) error {
	line := e.out.AvailableBuffer()
	if e.keys == nil {
		line = e.appendCSV(line, row)
	} else {
		line = e.appendObject(line, row)
	}
	_, err := e.out.Write(append(line, '\n'))
	return err
}

// Flush writes what is still buffered.
func (e *Export) Flush() error { return e.out.Flush() }

func (e *Export) appendObject(line []byte, row []engine.Value) []byte {
	for i, before := 0, byte('{'); i < len(row); i, before = i+1, ',' {
		line = appendJSONCell(append(append(line, before), e.keys[i]...), &row[i], whole)
	}
	return append(line, '}')
}

func (e *Export) appendCSV(line []byte, row []engine.Value) []byte {
	if len(row) == 1 && row[0].Kind == engine.Null {
		return append(line, `""`...) // readers skip an empty line
	}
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
