package main

import (
	"cmp"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/source"
)

// starting is the argument of the tools that look ahead.
type starting struct {
	StartDate string `json:"start_date,omitempty" desc:"First day, if not today: YYYY-MM-DD, tomorrow or a weekday"`
}

// A span is the days of a forecast that a call asks for.
type span struct {
	// start is as typed, since "tomorrow" depends on the place. It is empty for today.
	start  string
	days   int
	hourly bool
}

// span checks the date and fills in the days: a week by day, or two days by hour.
func (s starting) span(days int, hourly bool) (span, error) {
	_, _, err := parseDates("start_date", cmp.Or(s.StartDate, "today"), todayInUTC())
	if hourly {
		return span{s.StartDate, cmp.Or(days, 2), true}, err
	}
	return span{s.StartDate, cmp.Or(days, 7), false}, err
}

// daysToFetch keeps the usual question about hours from costing all of them.
// The third day holds the hour that a clock change moves into the second.
func (s span) daysToFetch(all int) int {
	if s.start == "" && s.days <= 2 {
		return 3
	}
	return all
}

// rows returns the span's days, or its hours from the present one on, with
// sentences about any days that the forecast lacks.
func (s span) rows(r *source.Result, p *place.Place) (rows []report.Row, notes []string, err error) {
	today, series := r.Today(), &r.Daily
	first, _, err := parseDates("start_date", cmp.Or(s.start, "today"), today)
	if err != nil {
		return nil, nil, err
	}
	last := first.Add(time.Duration(s.days-1) * report.Day)
	if first.Before(today) {
		first, notes = today, []string{"It is already " + today.Format(dayLayout) + " there; get_history has earlier days."}
	}
	from, until := first, last.Add(report.Day)
	if s.hourly {
		series, from, until = &r.Hourly, report.Midnight(from, r.Zone), report.Midnight(until, r.Zone)
		if thisHour := r.Now.Add(-time.Hour + time.Nanosecond); thisHour.After(from) {
			from = thisHour
		}
	}
	switch rows = series.Between(from, until); {
	case len(rows) > 0:
		if end := report.Date(rows[len(rows)-1].Time()); end.Before(last) {
			notes = append(notes, "The forecast ends on "+end.Format(dayLayout)+".")
		}
		return rows, notes, nil
	case s.start == "" || len(series.Times) == 0:
		return nil, nil, fault.Unavailable.Errorf("the provider sent no forecast of those days for %s", p.Label()).Hint("Try again in 1 h")
	}
	return nil, nil, fault.InvalidArgument.Errorf("the forecast for %s runs from %s, which is today there, to %s",
		p.Label(), today.Format(time.DateOnly), series.Times[len(series.Times)-1].Format(time.DateOnly)).
		Hint("Give a date in that range. get_history has the past and, with no dates, what each month is usually like")
}

// forecastTable adds a span's rows.
func (r reply) forecastTable(s span, byDay, byHour []field) error {
	rows, notes, err := s.rows(&r.Result, r.place)
	if err != nil {
		return err
	}
	for _, note := range notes {
		r.line(note)
	}
	if s.hourly {
		r.more(r.hours(byHour, rows), rows)
	} else {
		r.more(r.days("date", dayLayout, byDay, rows), rows)
	}
	return nil
}
