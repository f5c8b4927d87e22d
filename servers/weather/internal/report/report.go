// Package report is the weather in one form, whoever provided it: metric, on
// true instants, with NaN for what is unknown. Start at [Report].
package report

import (
	"math"
	"slices"
	"time"
)

// A Report holds the parts that were asked for. The others are empty.
type Report struct {
	Zone *time.Location
	// Current has one row.
	Current Series
	// In Hourly, what is summed or peaks covers the time since the row before.
	Hourly Series
	// The times of Daily are local dates, as made by [Date].
	Daily Series
}

// A Series is a table with a row for each time, in order.
type Series struct {
	Times   []time.Time
	Columns map[Variable][]float64
}

// A Row is one time's values. The zero Row knows nothing.
type Row struct {
	series *Series
	index  int
}

// Unknown returns the value of what a provider left out.
func Unknown() float64 { return math.NaN() }

// Known reports whether a value was provided.
func Known(value float64) bool { return !math.IsNaN(value) }

// Get returns a value, which may be unknown.
func (r Row) Get(v Variable) float64 { return r.In(r.Column(v)) }

// Column returns a variable's values in all of the row's series.
func (r Row) Column(v Variable) []float64 {
	if r.series == nil {
		return nil
	}
	return r.series.Columns[v]
}

// In returns the row's value in a [Row.Column], which spares a look-up for each row.
func (r Row) In(column []float64) float64 {
	if r.index < len(column) {
		return column[r.index]
	}
	return Unknown()
}

// Time returns when the row's values hold.
func (r Row) Time() time.Time {
	if r.series == nil {
		return time.Time{}
	}
	return r.series.Times[r.index]
}

// Add appends a row. Variables that it leaves out are unknown.
func (s *Series) Add(t time.Time, values map[Variable]float64) {
	if s.Columns == nil {
		s.Columns = map[Variable][]float64{}
	}
	for v, value := range values {
		column := s.Columns[v]
		for len(column) < len(s.Times) {
			column = append(column, Unknown())
		}
		s.Columns[v] = append(column, value)
	}
	s.Times = append(s.Times, t)
}

// HasAny reports whether any value of these variables is known.
func (s *Series) HasAny(variables []Variable) bool {
	return slices.ContainsFunc(variables, func(v Variable) bool { return slices.ContainsFunc(s.Columns[v], Known) })
}

// First returns the first row, or the zero Row.
func (s *Series) First() Row {
	if len(s.Times) == 0 {
		return Row{}
	}
	return Row{s, 0}
}

// On returns the row of exactly t, or the zero Row.
func (s *Series) On(t time.Time) Row {
	if i, ok := slices.BinarySearchFunc(s.Times, t, time.Time.Compare); ok {
		return Row{s, i}
	}
	return Row{}
}

// Between returns the rows from one time up to, and not including, another.
func (s *Series) Between(from, until time.Time) []Row {
	first, _ := slices.BinarySearchFunc(s.Times, from, time.Time.Compare)
	end, _ := slices.BinarySearchFunc(s.Times, until, time.Time.Compare)
	rows := make([]Row, max(0, end-first))
	for i := range rows {
		rows[i] = Row{s, first + i}
	}
	return rows
}

// Runs splits rows wherever key changes.
func Runs[K comparable](rows []Row, key func(time.Time) K) (runs [][]Row) {
	for start := 0; start < len(rows); {
		end, first := start+1, key(rows[start].Time())
		for end < len(rows) && key(rows[end].Time()) == first {
			end++
		}
		runs, start = append(runs, rows[start:end]), end
	}
	return runs
}

// Stats describe the known values of a variable. Without any, all are unknown.
type Stats struct {
	Count          int
	Sum, Min, Max  float64
	MinRow, MaxRow Row
}

// Mean returns the average.
func (s Stats) Mean() float64 { return s.Sum / float64(s.Count) }

// Summarise returns the stats of v in rows, which are of one series.
func Summarise(rows []Row, v Variable) Stats {
	var column []float64
	if len(rows) > 0 {
		column = rows[0].Column(v)
	}
	var count, minAt, maxAt int
	sum, least, most := 0.0, math.Inf(1), math.Inf(-1)
	for i, row := range rows {
		value := row.In(column)
		if Known(value) {
			count, sum = count+1, sum+value
		}
		if value < least {
			least, minAt = value, i
		}
		if value > most {
			most, maxAt = value, i
		}
	}
	if count == 0 {
		return Stats{Sum: Unknown(), Min: Unknown(), Max: Unknown()}
	}
	return Stats{count, sum, least, most, rows[minAt], rows[maxAt]}
}
