package render

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

// A Format is a way to lay out rows.
type Format string

// The formats. A [Page] takes the first three, and an [Export] the last two.
const (
	Table     Format = "table"
	JSON      Format = "json"
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

const (
	// closingBytes is kept free for the notes on paging and on cut values.
	closingBytes = 256
	// shortestCut is the least of a text that is worth showing.
	shortestCut = 8
)

// ErrTooWide means that not even one row fits a page.
var ErrTooWide = fault.TooLarge.Errorf("one row of this result is over the size limit of a reply").Hint("Select fewer columns")

// A Page holds as many rows as fit a budget.
type Page struct {
	// Rows counts the rows that were added.
	Rows int

	format Format
	text   []byte
	notes  []string
	limit  int
}

// NewPage starts a page of at most budget bytes, which will end with notes.
func NewPage(format Format, columns []string, budget int, notes ...string) (*Page, error) {
	p := &Page{format: format, limit: budget - closingBytes, text: make([]byte, 0, 512)}
	for _, note := range notes {
		if p.limit-len(note) < budget/2 {
			p.Note("describe_table has more notes")
			break
		}
		quoted, _ := jsontext.AppendQuote(nil, note)
		p.notes, p.limit = append(p.notes, "note: "+note), p.limit-len(quoted)-len("[note: ]\n")
	}
	if format == JSON {
		p.text = append(p.text, `{"columns":`...)
	}
	p.text = format.appendRow(p.text, textValues(columns), whole)
	if format == JSON {
		p.text = append(p.text, `,"rows":[`...)
	}
	if len(p.text) > p.limit {
		return nil, ErrTooWide
	}
	return p, nil
}

// Add appends a row and reports true, or reports false if it does not fit. A
// first row that is too long has its longest texts cut, and the page says so.
func (p *Page) Add(row []engine.Value) bool {
	if p.add(row, p.limit) {
		return true
	}
	for keep := p.limit - len(p.text); p.Rows == 0 && keep >= shortestCut; keep = keep * 3 / 4 {
		if p.add(row, keep) {
			p.Note("long text is cut; read the rest with substr(column, start, length)")
			p.limit = 0
			return true
		}
	}
	return false
}

func (p *Page) add(row []engine.Value, textBytes int) bool {
	least := len(p.text)
	for i := range row {
		if row[i].Kind == engine.Text {
			least += min(len(row[i].Bytes), textBytes)
		}
	}
	if least > p.limit {
		return false
	}
	text := p.text
	if p.format != JSON {
		text = append(text, '\n')
	} else if p.Rows > 0 {
		text = append(text, ',')
	}
	if text = p.format.appendRow(text, row, clipTo(textBytes)); len(text) > p.limit {
		return false
	}
	p.text = text
	p.Rows++
	return true
}

// Note adds a short closing line, for which every page keeps room.
func (p *Page) Note(text string) { p.notes = append(p.notes, "note: "+text) }

// Finish returns the page's text. more, unless empty, says how to go on.
func (p *Page) Finish(more string) string {
	notes := p.notes
	if more != "" {
		notes = append(slices.Clip(notes), "more: "+more)
	}
	if p.format == JSON {
		text := append(p.text, ']') //nolint:gocritic // the page is finished
		if len(notes) > 0 {
			text = JSON.appendRow(append(text, `,"notes":`...), textValues(notes), whole)
		}
		return string(append(text, '}'))
	}
	if p.format == Table && p.Rows == 0 && more == "" {
		p.text = append(p.text, "\n[no rows]"...)
	}
	for _, note := range notes {
		p.text = append(append(append(p.text, "\n["...), note...), ']')
	}
	return string(p.text)
}

// Line returns a row as the table format shows it, with texts cut at maxBytes.
func Line(row []engine.Value, maxBytes int) string {
	return string(Table.appendRow(nil, row, clipTo(maxBytes)))
}

// Header returns the table format's first line.
func Header(columns []string) string { return string(Table.appendRow(nil, textValues(columns), whole)) }

func (f Format) appendRow(dst []byte, row []engine.Value, c clip) []byte {
	appendCell, separator := appendTableCell, " | "
	switch f {
	case JSON:
		appendCell, separator, dst = appendJSONCell, ",", append(dst, '[')
	case CSV:
		if len(row) == 1 && row[0].Kind == engine.Null {
			return append(dst, `""`...) // readers skip an empty line
		}
		appendCell, separator = appendCSVCell, ","
	}
	for i := range row {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = appendCell(dst, &row[i], c)
	}
	if f == JSON {
		dst = append(dst, ']')
	}
	return dst
}

func textValues(texts []string) []engine.Value {
	values := make([]engine.Value, len(texts))
	for i, text := range texts {
		values[i] = engine.TextValue(text)
	}
	return values
}
