package main

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

const (
	dayLayout  = "Mon " + time.DateOnly
	timeLayout = dayLayout + " 15:04"
)

// A table writes rows as cells between bars, with units in the heading.
type table struct {
	fields []field
	system units.System
}

// newTable keeps the fields that have something to say in rows, and says which
// have no data at all.
func (a *answer) newTable(fields []field, rows []report.Row) table {
	t := table{make([]field, 0, len(fields)), a.system}
	var absent []string
	for _, f := range fields {
		switch {
		case slices.ContainsFunc(rows, func(r report.Row) bool { v := r.Get(f.variable); return v > 0 || !f.rare && report.Known(v) }):
			t.fields = append(t.fields, f)
		case !f.rare:
			absent = append(absent, f.name)
		}
	}
	if absent != nil {
		a.line("Unknown throughout: " + strings.Join(absent, ", "))
	}
	return t
}

func (t table) appendHeading(dst []byte, prefix string) []byte {
	for _, f := range t.fields {
		dst = append(append(append(dst, '|'), prefix...), f.name...)
		if f.quantity != nil && f.quantity != units.Number {
			dst = append(append(dst, ' '), f.quantity.In(t.system).Label...)
		}
	}
	return dst
}

// cells returns the function that appends a row's cells, for the series that of is in.
func (t table) cells(of report.Row) func(dst []byte, row report.Row) []byte {
	columns := make([][]float64, len(t.fields))
	for i, f := range t.fields {
		columns[i] = of.Column(f.variable)
	}
	return func(dst []byte, row report.Row) []byte {
		for i, column := range columns {
			dst = t.fields[i].appendValue(append(dst, '|'), row.In(column), t.system)
		}
		return dst
	}
}

// days adds a table with a row for each date, labelled by layout. It returns
// the rows that did not fit.
func (a *answer) days(heading, layout string, fields []field, rows []report.Row) []report.Row {
	t := a.newTable(fields, rows)
	text := t.appendHeading(append(make([]byte, 0, 256), heading...), "")
	a.line(string(text))
	if len(rows) == 0 {
		return nil
	}
	cells := t.cells(rows[0])
	for i, row := range rows {
		if text = cells(row.Time().AppendFormat(text[:0], layout), row); !a.page.Add(string(text)) {
			return rows[i:]
		}
	}
	return nil
}

// hours adds a table with a row for each hour, under a line for each date and
// each change of the clocks. It returns the rows of the days that did not fit.
func (a *answer) hours(fields []field, rows []report.Row) []report.Row {
	t := a.newTable(fields, rows)
	text := t.appendHeading(append(make([]byte, 0, 2048), "time"...), "")
	a.line(string(text))
	cells := t.cells(rows[0])
	_, offset := rows[0].Time().Zone()
	for _, day := range report.Runs(rows, report.Date) {
		text = day[0].Time().AppendFormat(text[:0], dayLayout)
		for _, row := range day {
			if _, now := row.Time().Zone(); now != offset {
				text, offset = append(text, "\nclocks change to "+offsetText(row.Time())...), now
			}
			hour, minute, _ := row.Time().Clock()
			text = cells(appendClock(append(text, '\n'), hour, minute), row)
		}
		if !a.page.Add(string(text)) {
			return rows
		}
		rows = rows[len(day):]
	}
	return nil
}

// whole is [answer.more] for a table that cannot be asked for in parts.
func (a *answer) whole(left []report.Row) { a.short = a.short || len(left) > 0 }

// more says how to get the rows that are left of a table.
func (a *answer) more(left, all []report.Row) {
	switch len(left) {
	case 0:
	case len(all):
		a.short = true
	default:
		a.page.Note("more: call again with start_date=%s", left[0].Time().Format(time.DateOnly))
	}
}
