package main

import (
	"slices"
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

// upcoming returns at most so many daily rows from start, or from today if that is zero.
func upcoming(r *source.Result, p *place.Place, start time.Time, days int) ([]report.Row, error) {
	today, dates := r.Today(), r.Daily.Times
	if len(dates) == 0 || dates[len(dates)-1].Before(today) {
		return nil, fault.Unavailable.Errorf("the data for %s has no day from today on", p.Label()).Hint("Try again in 1 h")
	}
	if start.IsZero() {
		start = slices.MaxFunc([]time.Time{today, dates[0]}, time.Time.Compare)
	}
	rows := r.Daily.Between(start, start.Add(time.Duration(days)*report.Day))
	if start.Before(today) || len(rows) == 0 {
		return nil, fault.InvalidArgument.Errorf("the forecast for %s runs from %s, which is today there, to %s",
			p.Label(), today.Format(time.DateOnly), dates[len(dates)-1].Format(time.DateOnly)).
			Hint("Give a date in that range, or use get_history for the past or for the same dates of other years")
	}
	return rows, nil
}

// upcoming also says so if there are fewer days than were asked for.
func (r reply) upcoming(start time.Time, days int) ([]report.Row, error) {
	rows, err := upcoming(&r.Result, r.place, start, days)
	if err == nil && len(rows) < days {
		r.line("The forecast ends on " + rows[len(rows)-1].Time().Format(dayLayout) + ".")
	}
	return rows, err
}

// forecastTable adds these days, or their hours from the present one on.
func (r reply) forecastTable(days []report.Row, hourly bool, byDay, byHour []field) error {
	if !hourly {
		r.more(r.days("date", dayLayout, byDay, days), days)
		return nil
	}
	from := report.Midnight(days[0].Time(), r.Zone)
	if thisHour := r.Now.Add(-time.Hour + time.Nanosecond); thisHour.After(from) {
		from = thisHour
	}
	hours := r.Hourly.Between(from, report.Midnight(days[len(days)-1].Time().Add(report.Day), r.Zone))
	if len(hours) == 0 {
		return fault.NotFound.Errorf("the data for %s has no hours on those days", r.place.Label()).Hint("Ask for more days, or by day")
	}
	r.more(r.hours(byHour, hours), hours)
	return nil
}
