package csvfile

import (
	"fmt"
	"strings"
)

// A spreadsheet counts these days from 1900 to 1954 and to 2091.
const firstSerial, lastSerial = 20_000, 70_000

// habits says which readings of numbers and of dates some column of a file proves.
type habits struct{ numbers, dates [2]bool }

// decideColumns settles how to read each column, and notes whatever is not plain.
func (t *Table) decideColumns() {
	var file habits
	for i := range t.Columns {
		e := &t.Columns[i].seen
		for reading := range 2 {
			file.numbers[reading] = file.numbers[reading] || e.isAll(e.numbers.count) && !e.mayBeCodes() && e.numbers.only[reading].any()
			file.dates[reading] = file.dates[reading] || e.isAll(e.dates.count) && e.dates.only[reading].any()
		}
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		switch e := &c.seen; {
		case e.isAll(e.numbers.count):
			t.decideNumbers(c, file.numbers)
		case e.isAll(e.dates.count):
			t.decideDates(c, file.dates)
		case e.isAll(e.booleans.count):
			c.class = boolean
			t.tellOf(c, "holds the texts 'true' and 'false', which SQL's TRUE and 1 do not match")
		default:
			t.explainText(c)
		}
		t.noteMissing(c)
	}
}

func (t *Table) noteMissing(c *Column) {
	if c.class != text && c.seen.missing.any() {
		t.warnOf(c, "has NULL for %s", c.seen.missing.all())
	}
}

// isAll reports whether so many cells are all that have a value.
func (e *evidence) isAll(count int) bool { return count > 0 && count+e.missing.count == e.values.count }

// settle returns the reading that a column's cells prove, or else the file's other columns.
func (r *readings) settle(file [2]bool) (reading int, proven bool) {
	switch {
	case r.only[1].any():
		return 1, true
	case r.only[0].any() || !r.either.any():
		return 0, true
	case file[1] && !file[0]:
		return 1, true
	}
	return 0, file[0] && !file[1]
}

func (r *readings) conflict() bool { return r.only[0].any() && r.only[1].any() }

const textWarning = "is text as typed, so sums and comparisons are not numeric: "

func (t *Table) decideNumbers(c *Column, file [2]bool) {
	e := &c.seen
	reading, proven := e.numbers.settle(file)
	usesComma := strings.Contains(e.numbers.either.first, ",")
	pointAsThousands := reading == decimalComma && !e.numbers.only[decimalComma].any() && !usesComma
	switch {
	case e.numbers.conflict():
		t.warnOf(c, textWarning+"%s has a decimal point, and %s a decimal comma", e.numbers.only[decimalPoint], e.numbers.only[decimalComma])
		return
	case e.mayBeCodes():
		t.warnOf(c, textWarning+"%s could be a telephone number or a code", e.longGroups)
		return
	case e.otherUnit.any():
		t.warnOf(c, textWarning+"%s is not in %c like the rest", e.otherUnit, e.unit)
		return
	case e.unit == '%' && e.unitless.any(): // 0.07 beside 5% may be 7%
		t.warnOf(c, textWarning+"%s is not in %% like the rest", e.unitless)
		return
	case !proven && (t.separator == ';' || usesComma && t.separator != ','),
		// Between commas, another column's "1,2" is as likely a list as a number.
		pointAsThousands && t.separator == ',':
		t.warnOf(c, textWarning+"the mark in %s could be decimal or stand between thousands", e.numbers.either)
		return
	case !proven && usesComma:
		t.warnOf(c, "takes the comma in %s to stand between thousands", e.numbers.either)
	case !proven && t.separator != ',':
		t.warnOf(c, "takes the point in %s as a decimal point", e.numbers.either)
	case reading == decimalComma && t.separator == ',':
		t.warnOf(c, "has decimal commas, as in %s", e.numbers.respelt)
	case pointAsThousands && e.unit == 0:
		t.tellOf(c, "takes the point in %s to stand between thousands, as in the file's other numbers", e.numbers.either)
	case e.unit != 0:
		t.tellOf(c, "is in %c", e.unit)
	case e.numbers.respelt.any():
		t.tellOf(c, "holds plain numbers where the file has the likes of %s", e.numbers.respelt)
	case firstSerial <= e.least && e.most <= lastSerial && namesDate(c.Name):
		t.warnOf(c, "may hold a spreadsheet's day numbers, such as %s; datetime('1899-12-30', x || ' days') converts them", e.values)
	}
	c.class, c.reading = numeric, reading
}

func namesDate(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), " ", "_")
	for _, part := range []string{"date", "datum", "day_", "_on_", "_at_", "time", "created", "due_", "since", "born", "birth"} {
		if strings.Contains(name+"_", part) {
			return true
		}
	}
	return false
}

const dateWarning = "is text as typed, so it does not sort or work as dates: "

func (t *Table) decideDates(c *Column, file [2]bool) {
	dates := &c.seen.dates
	reading, proven := dates.settle(file)
	switch {
	case dates.conflict():
		t.warnOf(c, dateWarning+"%s has the day first, and %s the month", dates.only[dayFirst], dates.only[monthFirst])
		return
	case !proven:
		t.warnOf(c, dateWarning+"%s could have the day or the month first", dates.either)
		return
	case dates.either.any():
		t.tellOf(c, "has YYYY-MM-DD for dates such as %s, read with the %s first", dates.either, [2]string{"day", "month"}[reading])
	case dates.respelt.any():
		t.tellOf(c, "has YYYY-MM-DD, and any time after a space, for dates such as %s", dates.respelt)
	}
	c.class, c.reading = dated, reading
}

// explainText says why a column that is mostly numbers or dates is text.
func (t *Table) explainText(c *Column) {
	e := &c.seen
	half := (e.values.count - e.missing.count + 1) / 2
	switch {
	case half == 0:
	case e.identifiers.any() && e.isAll(e.identifiers.count+e.numbers.count):
		if e.hasFraction[decimalPoint] || e.hasFraction[decimalComma] {
			t.warnOf(c, textWarning+"%s looks like an identifier", e.identifiers)
		}
	case e.shortYears.any() && e.shortYears.count+e.dates.count >= half:
		t.warnOf(c, dateWarning+"%s does not give its century", e.shortYears)
	case e.dates.count >= half:
		t.warnOf(c, dateWarning+"%s", e.stray("a date"))
	case e.numbers.count+e.measures >= half:
		t.warnOf(c, textWarning+"%s", e.stray("a plain number"))
	}
	if e.noBreakSpaces.any() {
		t.warnOf(c, "has no-break spaces, char(160), that an ordinary space does not match: %s", e.noBreakSpaces.all())
	}
}

// stray points at a cell that is not like most.
func (e *evidence) stray(kind string) string {
	for _, odd := range []tally{e.words, e.booleans, e.identifiers, e.shortYears} {
		if odd.any() {
			return fmt.Sprintf("not %s: %s", kind, odd.all())
		}
	}
	return "it mixes numbers and dates"
}
