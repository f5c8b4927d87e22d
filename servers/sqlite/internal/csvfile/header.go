package csvfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// sampleBytes ends a sample of long rows early.
const sampleBytes = 1 << 20

// readSample returns the first records, and what cut them short if anything did.
func (t *Table) readSample(separator byte) (top sample, firstRaw []byte, err error) {
	reader := t.open(separator)
	for size := 0; len(top) < sampleRecords && (size < sampleBytes || len(top) < 3) && reader.next(); size += len(reader.raw) {
		if top = append(top, reader.clone()); len(top) == 1 {
			firstRaw = bytes.Clone(reader.raw)
		}
	}
	return top, firstRaw, reader.err
}

// findSeparator sets the separator that splits the file best, and returns its sample.
func (t *Table) findSeparator() (best sample, err error) {
	t.separator = noSeparator
	best, firstLine, err := t.readSample(noSeparator)
	if bytes.IndexByte(bytes.TrimRight(firstLine, "\x00\r\n"), 0) >= 0 {
		return nil, t.wrongEncoding(best[0].line)
	}
	if declared, ok := declaredSeparator(firstLine); ok {
		t.separator = declared
		best, _, err = t.readSample(declared)
		best = best[min(1, len(best)):]
	} else {
		bestFit := 0
		for _, separator := range []byte(separators) {
			top, _, topErr := t.readSample(separator)
			if fit := top.fit(); fit > bestFit {
				t.separator, best, bestFit, err = separator, top, fit, topErr
			} else if bestFit == 0 && len(top) == 0 {
				err = cmp.Or(err, topErr) // a header that cannot be split is not one name
			}
		}
	}
	if err == nil && len(best) == 0 {
		err = fault.InvalidArgument.Errorf("the file is empty")
	}
	return best, err
}

// readHeader names the columns and finds the first row.
func (t *Table) readHeader(top sample) error {
	index, named := top.findHeader()
	if line := t.options.HeaderLine; line != nil {
		index, named = slices.IndexFunc(top, func(r record) bool { return r.line == *line || *line == 0 }), *line > 0
		if index < 0 {
			return fault.InvalidArgument.Errorf("no row starts on line %d, among the first %d", *line, len(top))
		}
	} else if !named {
		t.warn("has no header, it seems, so line %d is a row: %s", top[index].line, quoted(top[index]))
	}
	for _, r := range top[:index+1] {
		if err := t.checkText(bytes.Join(r.cells, nil), r.line); err != nil {
			return err
		}
	}
	t.notePreamble(top, index)

	width := len(top[index].cells)
	if t.firstLine = top[index].line; named {
		t.header = top[index]
		t.firstLine++
		for i, cell := range t.header.cells {
			t.header.cells[i] = composed(cell)
		}
		if below := top[index+1:]; t.options.HeaderLine == nil && len(below) > 1 && isUnits(below[0], below[1]) {
			t.warn("leaves out line %d, which gives units: %s", below[0].line, quoted(below[0]))
			t.firstLine = below[1].line
		}
	}
	if extent := top[index].extent(); extent > maxColumns {
		return fault.TooLarge.Errorf("the file has %d columns, and a table can have %d", extent, maxColumns)
	}
	t.nameColumns(min(width, maxColumns))
	return nil
}

func (t *Table) notePreamble(top sample, index int) {
	above, header := top[:index], top[index]
	if len(above) == 0 {
		return
	}
	if t.options.HeaderLine == nil && top.mayNameSome(index) && !hasUsualName(header) {
		t.warn("takes line %d for the header, and leaves out what is above as a title. If %s is the header, a row is missing: "+
			"name every column in it, or import with header_line=%d", header.line, quoted(top[index-1]), top[index-1].line)
		return
	}
	note := t.tell
	if slices.ContainsFunc(above, func(r record) bool { return r.filled() > 1 }) || len(above) == 1 && len(header.cells) == 2 && !header.afterBlank {
		note = t.warn // it could be a row, or the real header
	}
	note("starts on line %d and leaves out what is above, from %s on", header.line, quoted(above[0]))
}

func (t *Table) nameColumns(width int) {
	names := make([]string, width)
	for i := range names {
		names[i] = strings.Join(strings.Fields(strings.ReplaceAll(string(t.header.cell(i)), "\x00", " ")), " ")
		if names[i] == "" {
			names[i] = fmt.Sprintf("column_%d", i+1)
		}
	}
	t.Columns = make([]Column, width)
	for i, name := range sqltext.Distinct(names) {
		if t.Columns[i].Name = name; name != names[i] {
			t.tellOf(&t.Columns[i], "is a further column named %.40q in the file", names[i])
		}
	}
}
