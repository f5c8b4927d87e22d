package main

import (
	"cmp"
	"context"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

const (
	firstArchiveYear = 1940
	// The archive's last week is still being revised.
	unsettled         = 7 * report.Day
	unsettledLifetime = time.Hour
	settledLifetime   = 30 * report.Day
	// A range is shown by the finest period that takes at most maxHistoryRows,
	// of about historyRowBytes each.
	maxHistoryRows  = 62
	historyRowBytes = 70
	// usualYears of days cost under a third of a minute's free quota.
	usualYears = 10
)

var (
	meanTemperature = measure("mean", report.MeanTemperature, units.Temperature)
	pastDayFields   = []field{condition, low, high, meanTemperature, dayPrecipitation, daySnow, dayWind}
)

type historyArgs struct {
	where
	StartDate string `json:"start_date,omitempty" desc:"YYYY-MM-DD, YYYY-MM, YYYY or yesterday"`
	EndDate   string `json:"end_date,omitempty" desc:"Last day, month or year; start_date if omitted"`
	By        string `json:"by,omitempty" enum:"day|month|year" desc:"Period of a row; omit to fit the range"`
	inUnits
}

func (w *weather) historyTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_history",
		Description: "Get past weather at a location, from 1940 to today. Long ranges are summarised by month or year. With no dates: what each month is usually like.",
		Returns:     "The place, the source, the whole range's summary and records, and a table.",
		Effect:      lookUp,
		Timeout:     45 * time.Second,
		Parallel:    16, // the longest range takes several MiB
		Adjust:      w.withDefault,
	}, w.getHistory)
}

func (w *weather) getHistory(ctx context.Context, args historyArgs) (common.Result, error) {
	today := todayInUTC()
	start, end, err := args.dates(today)
	if err != nil {
		return common.Result{}, err
	}
	query := &openmeteo.Query{Product: openmeteo.Archive, Daily: variables(pastDayFields), Start: start, End: end, Lifetime: settledLifetime}
	lastWeek := today.Add(-unsettled)
	if !end.Before(lastWeek) {
		// The whole week is asked for, since "yesterday" there may be another day than in UTC.
		query.Start, query.End, query.Lifetime = earlier(start, lastWeek), today, unsettledLifetime
	}
	r, err := w.ask(ctx, args.Location, args.Units, query)
	if err == nil && query.Lifetime == unsettledLifetime {
		today = earlier(today, r.Today())
		start, end, err = args.dates(r.Today())
	}
	if err != nil {
		return common.Result{}, err
	}
	days := r.Daily.Between(start, earlier(end, today).Add(report.Day))
	switch {
	case start.After(today):
		return common.Result{}, notYet(start)
	case len(days) == 0:
		return common.Result{}, fault.Unavailable.Errorf("Open-Meteo sent none of those days").Hint("Try again in 1 h")
	case args.StartDate == "" && args.By == "":
		r.usualMonths(days)
		return r.result(), nil
	case !end.Before(lastWeek):
		r.line("The archive ends on " + today.Format(time.DateOnly) + ", and its last week is provisional.")
	}
	if len(days) > 1 {
		r.overview(days)
	}
	switch historyPeriod(args.By, len(days), r.page.Room()) {
	case "day":
		r.more(r.days("date", dayLayout, pastDayFields, days), days)
	case "month":
		r.summaries("month", "2006-01", report.Runs(days, time.Time.Month))
	default:
		r.summaries("year", "2006", report.Runs(days, time.Time.Year))
	}
	return r.result(), nil
}

// dates returns the first and last day that are asked for.
func (args historyArgs) dates(today time.Time) (start, end time.Time, err error) {
	if args.StartDate == "" {
		if args.EndDate != "" {
			return start, end, fault.InvalidArgument.Errorf("end_date needs a start_date").Hint("Give both, or neither for the usual weather")
		}
		next := time.Date(today.Add(-unsettled).Year(), time.January, 1, 0, 0, 0, 0, time.UTC)
		return next.AddDate(-usualYears, 0, 0), next.Add(-report.Day), nil
	}
	if start, _, err = parseDates("start_date", args.StartDate, today); err != nil {
		return start, end, err
	}
	_, end, err = parseDates("end_date", cmp.Or(args.EndDate, args.StartDate), today)
	switch {
	case err != nil:
	case start.After(today):
		err = notYet(start)
	case start.After(end):
		err = fault.InvalidArgument.Errorf("start_date %s is after end_date %s", start.Format(time.DateOnly), end.Format(time.DateOnly)).Hint("Swap them")
	case start.Year() < firstArchiveYear:
		err = fault.InvalidArgument.Errorf("the archive begins in %d", firstArchiveYear).Hint("Give a later start_date")
	}
	return start, end, err
}

func notYet(date time.Time) error {
	return fault.InvalidArgument.Errorf("the archive does not have %s yet", date.Format(time.DateOnly)).
		Hint("Use get_forecast for the next %d days, or give no dates for what each month is usually like", maxForecastDays)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func historyPeriod(asked string, days, room int) string {
	switch rows := min(maxHistoryRows, room/historyRowBytes); {
	case asked != "":
		return asked
	case days <= rows:
		return "day"
	case days/30 <= rows:
		return "month"
	}
	return "year"
}
