package csvfile

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// maxFooter is how many rows can stand below the table.
const maxFooter = 20

// A surveyor gathers the evidence of every row.
type surveyor struct {
	*Table
	// held are the latest rows while they could be a footer.
	held                                 []record
	short, long, joined, headers, totals tally
	// gaps are the rows below a blank line in a table of one column.
	gaps tally
}

func (t *Table) survey(ctx context.Context) error {
	s := surveyor{Table: t}
	if err := t.scan(ctx, s.visit); err != nil {
		return err
	}
	s.leaveOutFooter()
	if s.short.any() {
		t.warn("has NULL for the last columns where a row is short: %s", s.short.all())
	}
	if s.long.any() && s.long.count < t.Rows {
		t.warn("may have shifted values where a row has more separators than the header: %s", s.long.all())
	}
	if s.joined.any() {
		t.warn("may lack rows, as a quote joins lines that each look like a row into one value: %s", s.joined.all())
	}
	if s.totals.any() {
		t.warn("has what may be totals among its rows, which sum() would count again: %s", s.totals.all())
	}
	if s.gaps.any() {
		t.warn("leaves out blank lines, which could be empty values, above %s", s.gaps.all())
	}
	if s.headers.any() {
		t.tell("leaves out repeats of the header: %s", s.headers.all())
	}
	s.dropUnusedColumns()
	return nil
}

func (s *surveyor) visit(r *record, ascii bool) error {
	if s.repeatsHeader(r) {
		s.headers.add(r.cells[0], r.line)
		return nil
	}
	if extent := r.extent(); extent > len(s.Columns) {
		return fault.InvalidArgument.Errorf("line %d has %d values, but the table has %d columns: %s", r.line, extent, len(s.Columns), quoted(*r)).
			Hint("Put a value that holds %q in quotes, or name every column in the header", s.separator)
	}
	for i := 0; !ascii && i < len(r.cells); i++ {
		if bytes.ContainsRune(r.cells[i], '\u00a0') {
			s.Columns[i].seen.noBreakSpaces.add(r.cells[i], r.line)
		}
	}
	mayBeFooter := len(s.Columns) > 1 && (len(r.cells[0]) == 0 || r.extent() == 1 || mentionsTotal(r)) || isRemark(*r)
	if mayBeFooter && r.size() < sampleBytes {
		s.held = append(s.held, r.clone())
		s.release(len(s.held) - maxFooter)
		return nil
	}
	s.release(len(s.held))
	s.count(r)
	return nil
}

// release counts the first n held records as rows.
func (s *surveyor) release(n int) {
	for ; n > 0; n-- {
		r := &s.held[0]
		// The first subtotal is the sum of all rows so far.
		if hasTyped(*r) && (hasTotalLabel(r) || mentionsTotal(r) && (s.totals.any() || s.sumsIn(r) > 0)) {
			s.totals.add(firstValue(r), r.line)
		}
		s.count(r)
		s.held = s.held[1:]
	}
}

func (s *surveyor) count(r *record) {
	if s.Rows++; r.joinsRows {
		s.joined.add(firstValue(r), r.line)
	}
	switch {
	case len(s.Columns) == 1 && r.afterBlank:
		s.gaps.add(r.cells[0], r.line)
	case len(r.cells) < len(s.Columns) && len(r.cells) < s.header.extent():
		s.short.add(firstValue(r), r.line)
	case len(r.cells) > len(s.Columns):
		s.long.add(firstValue(r), r.line)
	}
	for i, cell := range r.cells {
		if len(cell) > 0 {
			s.Columns[i].seen.add(cell, r.line)
		}
	}
}

func firstValue(r *record) []byte {
	return r.cells[slices.IndexFunc(r.cells, func(cell []byte) bool { return len(cell) > 0 })]
}

func hasTotalLabel(r *record) bool {
	label := firstValue(r)
	return !isDigit(label[0]) && isOneOf(bytes.TrimSuffix(label, []byte(":")), totalLabels...)
}

// mentionsTotal also takes "Total sales" and "East Total", which can be names as well.
func mentionsTotal(r *record) bool {
	label := bytes.TrimSuffix(firstValue(r), []byte(":"))
	space := bytes.IndexByte(label, ' ')
	return hasTotalLabel(r) || space > 0 && (isOneOf(label[:space], totalLabels...) || isOneOf(label[bytes.LastIndexByte(label, ' ')+1:], totalLabels...))
}

// leaveOutFooter ends the table above any closing remarks, and above a row of its totals.
func (s *surveyor) leaveOutFooter() {
	end := len(s.held)
	for end > 0 && s.held[end-1].extent() == 1 && !isTyped(s.held[end-1].cells[0]) {
		end--
	}
	// A lone word can also be a row, so remarks start only at a sign of that.
	first := &s.Columns[0].seen
	for end < len(s.held) {
		r := &s.held[end]
		if isRemark(*r) || r.afterBlank && len(r.cells) == 1 || end > 0 && hasTotalLabel(&s.held[end-1]) ||
			first.isAll(first.numbers.count+first.dates.count) && !isMissing(r.cells[0]) {
			s.warn("ends above line %d, and leaves out the remarks from %s on", r.line, quoted(*r))
			break
		}
		end++
	}
	s.held = s.held[:end]
	if s.release(end - 1); end == 0 {
		return
	}
	last := &s.held[0]
	switch sums := s.sumsIn(last); {
	case sums == 0:
	case hasTotalLabel(last), mentionsTotal(last) && s.Rows > 1 && sums == last.filled()-1:
		s.warn("leaves out line %d, which holds the totals: %s", last.line, quoted(*last))
		return
	case s.Rows > 2 && !mentionsTotal(last): // release notes the others
		s.totals.add(firstValue(last), last.line)
	}
	s.release(1)
}

// sumsIn counts the record's cells that are the sum of the rows so far.
func (s *surveyor) sumsIn(r *record) (sums int) {
	const rounding = 0.011
	for i, cell := range r.cells {
		var n number
		if !n.read(cell) || s.Columns[i].seen.numbers.count == 0 {
			continue
		}
		for reading, sum := range s.Columns[i].seen.sum {
			if n.valid[reading] && sum != 0 && math.Abs(n.value[reading]-sum) <= rounding+math.Abs(sum)*1e-9 {
				sums++
				break
			}
		}
	}
	return sums
}

// dropUnusedColumns drops those at the end that have neither a name nor values.
func (s *surveyor) dropUnusedColumns() {
	named := s.header.extent()
	for last := len(s.Columns) - 1; last >= max(1, named) && !s.Columns[last].seen.values.any(); last-- {
		s.Columns = s.Columns[:last]
	}
	for i := named; named > 0 && i < len(s.Columns); i++ {
		if c := &s.Columns[i]; c.seen.values.any() {
			s.warn("has values beyond its last named column, in %s: %s", c.Name, c.seen.values.all())
			return
		}
	}
}
