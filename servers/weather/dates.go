package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/source"
)

// parseDates returns the first and last date of a day, a month or a year.
// Only the year may come first, since 01/02/2024 has two meanings.
func parseDates(argument, text string) (first, last time.Time, err error) {
	date, _, _ := strings.Cut(strings.NewReplacer("/", "-", ".", "-").Replace(strings.TrimSpace(text)), "T")
	if first, err = time.Parse("2006-1-2", date); err == nil {
		return first, first, nil
	}
	if first, err = time.Parse("2006-1", date); err == nil {
		return first, first.AddDate(0, 1, -1), nil
	}
	if first, err = time.Parse("2006", date); err == nil {
		return first, first.AddDate(1, 0, -1), nil
	}
	return first, last, fault.InvalidArgument.Errorf("%s %q is not a date", argument, cut(text, 40)).Hint("Write it as YYYY-MM-DD")
}

// parseOptionalDate returns the zero time for no text.
func parseOptionalDate(argument, text string) (date time.Time, err error) {
	if text != "" {
		date, _, err = parseDates(argument, text)
	}
	return date, err
}

// A span is the days of a forecast that a call asks for.
type span struct {
	// start is zero for today.
	start  time.Time
	days   int
	hourly bool
}

// newSpan fills in the days: a week by day, or two days by hour.
func newSpan(startDate string, days int, hourly bool) (span, error) {
	start, err := parseOptionalDate("start_date", startDate)
	if hourly {
		return span{start, cmp.Or(days, 2), true}, err
	}
	return span{start, cmp.Or(days, 7), false}, err
}

// daysToFetch keeps the usual question about hours from costing all of them.
// The third day holds the hour that a clock change moves into the second.
func (s span) daysToFetch(all int) int {
	if s.start.IsZero() && s.days <= 2 {
		return 3
	}
	return all
}

// rows returns the span's days, or its hours from the present one on.
func (s span) rows(r *source.Result, p *place.Place) ([]report.Row, error) {
	today, series := r.Today(), &r.Daily
	from := s.start
	if from.IsZero() {
		from = today
	}
	past, until := from.Before(today), from.Add(time.Duration(s.days)*report.Day)
	if s.hourly {
		series, from, until = &r.Hourly, report.Midnight(from, r.Zone), report.Midnight(until, r.Zone)
		if thisHour := r.Now.Add(-time.Hour + time.Nanosecond); thisHour.After(from) {
			from = thisHour
		}
	}
	rows := series.Between(from, until)
	switch {
	case len(rows) > 0 && !past:
		return rows, nil
	case s.start.IsZero() || len(series.Times) == 0:
		return nil, fault.Unavailable.Errorf("the provider sent no forecast of those days for %s", p.Label()).Hint("Try again in 1 h")
	}
	return nil, fault.InvalidArgument.Errorf("the forecast for %s runs from %s, which is today there, to %s",
		p.Label(), today.Format(time.DateOnly), series.Times[len(series.Times)-1].Format(time.DateOnly)).
		Hint("Give a date in that range, or use get_history for the past or for the same dates of other years")
}

// forecastTable adds a span's rows, and says so if the forecast ends before the span does.
func (r reply) forecastTable(s span, byDay, byHour []field) error {
	rows, err := s.rows(&r.Result, r.place)
	if err != nil {
		return err
	}
	first, last := report.Date(rows[0].Time()), report.Date(rows[len(rows)-1].Time())
	if last.Sub(first) < time.Duration(s.days-1)*report.Day {
		r.line("The forecast ends on " + last.Format(dayLayout) + ".")
	}
	if s.hourly {
		r.more(r.hours(byHour, rows), rows)
	} else {
		r.more(r.days("date", dayLayout, byDay, rows), rows)
	}
	return nil
}
