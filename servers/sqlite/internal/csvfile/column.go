package csvfile

import (
	"bytes"
	"math"
	"time"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

// surelyText is how many words, if they are most of a column, end the search for numbers in it.
const surelyText = 100

// A Column is a column of a [Table]. One way of reading holds for all its cells.
type Column struct {
	Name string

	class   class
	reading int
	seen    evidence
	// asBit makes true and false 1 and 0.
	asBit bool
}

// evidence is what a column's cells say about how to read it.
type evidence struct {
	values, missing, words, identifiers, booleans, noBreakSpaces tally
	numbers, dates                                               readings
	// measures are words that start with a digit, such as 12 kg.
	measures   int
	shortYears tally

	hasFraction [2]bool
	hasNegative bool
	sum         [2]float64
	least, most float64
	unit        rune
	otherUnit   tally
	// unitless are the numbers, other than zero, that have no unit.
	unitless tally
	// longGroups are the likes of 555 123 456, and shortGroups those of 12 500.
	longGroups, shortGroups tally
}

// mayBeCodes reports whether digits in groups could be telephone or account
// numbers, since no other cell shows that the column holds quantities.
func (e *evidence) mayBeCodes() bool {
	return e.longGroups.any() && !e.shortGroups.any() && e.unit == 0 && !e.hasNegative &&
		!e.numbers.only[decimalPoint].any() && !e.hasFraction[decimalPoint] && !e.hasFraction[decimalComma]
}

// readings counts cells that could be read in two ways.
type readings struct {
	count int
	// only holds the cells that have just that reading, and either those whose readings differ.
	only            [2]tally
	either, respelt tally
}

func (r *readings) add(valid [2]bool, differ, respelt bool, cell []byte, line int) {
	r.count++
	switch {
	case !valid[1]:
		r.only[0].add(cell, line)
	case !valid[0]:
		r.only[1].add(cell, line)
	case differ:
		r.either.add(cell, line)
	}
	if respelt {
		r.respelt.add(cell, line)
	}
}

func (e *evidence) add(cell []byte, line int) {
	e.values.add(cell, line)
	if e.words.count >= surelyText && 2*e.words.count > e.values.count && 2*e.measures < e.words.count {
		e.words.count++
		return
	}
	var n number
	var d date
	switch {
	case isStandardDate(cell):
		e.dates.add([2]bool{true, true}, false, hasT(cell), cell, line)
	case n.read(cell):
		e.addNumber(&n, cell, line)
	case d.read(cell) && d.shortYear:
		e.shortYears.add(cell, line)
	case d.valid[dayFirst] || d.valid[monthFirst]:
		e.dates.add(d.valid, !d.day[dayFirst].Equal(d.day[monthFirst]), true, cell, line)
	case isBoolean(cell):
		e.booleans.add(cell, line)
	case isMissing(cell):
		e.missing.add(cell, line)
	default:
		e.words.add(cell, line)
		if isMeasure(cell) {
			e.measures++
		}
	}
}

// isMeasure reports whether a cell is a number beside a short unit, such as 12 kg or EUR 5.
func isMeasure(cell []byte) bool {
	const longestUnit = 4
	from := bytes.IndexAny(cell, "-0123456789")
	to := bytes.LastIndexAny(cell, "0123456789") + 1
	if from < 0 || to <= from || len(bytes.TrimSpace(cell[to:]))+from > longestUnit || from > 0 && cell[from-1] != ' ' && cell[from-1] != '$' {
		return false
	}
	var n number
	return n.read(cell[from:to]) && n.isNumber()
}

func (e *evidence) addNumber(n *number, cell []byte, line int) {
	if n.identifier {
		e.identifiers.add(cell, line)
		return
	}
	if e.numbers.count == 0 {
		e.least, e.most = math.Inf(1), math.Inf(-1)
	}
	e.numbers.add(n.valid, n.value[0] != n.value[1], n.respelt, cell, line)
	e.least, e.most = min(e.least, n.value[decimalPoint]), max(e.most, n.value[decimalPoint])
	e.hasNegative = e.hasNegative || n.value[decimalPoint] < 0 || n.value[decimalComma] < 0
	for reading := range n.value {
		e.sum[reading] += n.value[reading]
		e.hasFraction[reading] = e.hasFraction[reading] || n.hasFraction[reading]
	}
	if n.grouped >= phoneDigits {
		e.longGroups.add(cell, line)
	} else if n.grouped > 0 {
		e.shortGroups.add(cell, line)
	}
	if n.unit == 0 && n.value != [2]float64{} {
		e.unitless.add(cell, line)
	}
	if e.unit == 0 {
		e.unit = n.unit
	} else if n.unit != 0 && n.unit != e.unit {
		e.otherUnit.add(cell, line)
	}
}

// Type returns the column's SQL type. A date is TEXT, since SQLite would
// compare a DATE column with '2024' as a number.
func (c *Column) Type() string {
	switch {
	case c.class == boolean:
		return "TEXT COLLATE NOCASE"
	case c.class != numeric:
		return "TEXT"
	case c.seen.hasFraction[c.reading]:
		return "REAL"
	}
	return "INTEGER"
}

// convert sets v to a cell's value, and reports false if the cell does not fit the column.
func (c *Column) convert(v *engine.Value, cell []byte) bool {
	var n number
	var d date
	switch {
	case len(cell) == 0:
		*v = engine.Value{}
	case c.class == text:
		*v = engine.Value{Kind: engine.Text, Bytes: cell}
	case c.class == numeric && n.read(cell) && n.valid[c.reading]:
		*v = engine.Value{Kind: engine.Integer, Int: int64(n.value[c.reading])}
		if c.seen.hasFraction[c.reading] {
			*v = engine.Value{Kind: engine.Real, Real: n.value[c.reading]}
		}
	case c.class == dated && d.read(cell) && d.valid[c.reading]:
		if *v = (engine.Value{Kind: engine.Text, Bytes: cell}); !d.standard {
			v.Bytes = d.appendTo(nil, c.reading)
		} else if hasT(cell) {
			cell[len(time.DateOnly)] = ' '
		}
	case c.asBit && isBoolean(cell):
		if *v = (engine.Value{Kind: engine.Integer}); isOneOf(cell, "true") {
			v.Int = 1
		}
	case c.class == boolean && isBoolean(cell):
		*v = engine.Value{Kind: engine.Text, Bytes: bytes.ToLower(cell)}
	default:
		*v = engine.Value{}
		return isMissing(cell)
	}
	return true
}
