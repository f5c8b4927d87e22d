package main

import (
	"context"
	"fmt"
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
	// wetDay is the precipitation, in mm, from which climatologists count a day as wet.
	wetDay = 1.0
)

// The variables of a summary that a day does not have.
const (
	meanLow     report.Variable = "mean low"
	meanHigh    report.Variable = "mean high"
	wetDays     report.Variable = "wet days"
	missingDays report.Variable = "days with gaps"
)

var (
	meanTemperature = measure("mean", report.MeanTemperature, units.Temperature)
	pastDayFields   = []field{condition, low, high, meanTemperature, dayPrecipitation, daySnow, dayWind}
	summaryFields   = []field{
		meanTemperature,
		measure("mean low", meanLow, units.Temperature), measure("mean high", meanHigh, units.Temperature),
		measure("lowest", report.Low, units.Temperature), measure("highest", report.High, units.Temperature),
		dayPrecipitation, measure("wet days", wetDays, units.Number), daySnow, dayWind,
		measure("days with gaps", missingDays, units.Number).ifAny(),
	}
)

type historyArgs struct {
	where
	StartDate string `json:"start_date" desc:"YYYY-MM-DD, YYYY-MM or YYYY"`
	EndDate   string `json:"end_date" desc:"Likewise; included"`
	By        string `json:"by,omitempty" enum:"day|month|year" desc:"Period of a row; omit to fit the range"`
	inUnits
}

func (w *weather) historyTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_history",
		Description: "Get past weather at a location, from 1940 to today. Long ranges are summarised by month or year.",
		Returns:     "The place, the source, the whole range's summary and records, and a table.",
		Effect:      lookUp,
		Timeout:     45 * time.Second,
		Parallel:    16, // the longest range takes several MiB
		Adjust:      w.withDefault,
	}, w.getHistory)
}

func (w *weather) getHistory(ctx context.Context, args historyArgs) (common.Result, error) {
	today := report.Date(time.Now().UTC())
	start, end, err := historyRange(args, today)
	if err != nil {
		return common.Result{}, err
	}
	query := &openmeteo.Query{Product: openmeteo.Archive, Daily: variables(pastDayFields), Start: start, End: end, Lifetime: settledLifetime}
	if today.Sub(end) <= unsettled {
		query.Lifetime = unsettledLifetime
	}
	if end.After(today) {
		query.End = today
	}
	r, err := w.ask(ctx, args.Location, args.Units, query)
	if err != nil {
		return common.Result{}, err
	}
	days := r.Daily.Between(start, end.Add(report.Day))
	if len(days) == 0 {
		return common.Result{}, fault.Unavailable.Errorf("Open-Meteo sent none of those days").Hint("Try again in 1 h")
	}
	if query.Lifetime == unsettledLifetime {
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

func historyRange(args historyArgs, today time.Time) (start, end time.Time, err error) {
	if start, _, err = parseDates("start_date", args.StartDate); err != nil {
		return start, end, err
	}
	_, end, err = parseDates("end_date", args.EndDate)
	switch {
	case err != nil:
	case start.After(end):
		err = fault.InvalidArgument.Errorf("start_date %s is after end_date %s", start.Format(time.DateOnly), end.Format(time.DateOnly)).Hint("Swap them")
	case start.Year() < firstArchiveYear:
		err = fault.InvalidArgument.Errorf("the archive begins in %d", firstArchiveYear).Hint("Give a later start_date")
	case start.After(today):
		err = fault.InvalidArgument.Errorf("start_date is after today, %s", today.Format(time.DateOnly)).Hint("Use get_forecast")
	}
	return start, end, err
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

// overview adds the summary and the records of the whole range.
func (a *answer) overview(days []report.Row) {
	var whole report.Series
	whole.Add(days[0].Time(), summarise(days))
	first, last := days[0].Time().Format(time.DateOnly), days[len(days)-1].Time().Format(time.DateOnly)
	a.phrase(fmt.Sprintf("%s to %s (%d days)", first, last, len(days)), whole.First(), summaryFields)

	record := func(row report.Row, f field) string {
		switch {
		case row.Time().IsZero():
			return unknown
		case f.quantity == units.Precipitation && row.Get(f.variable) == 0:
			return "none"
		}
		return string(f.quantity.In(a.system).AppendLabelled(row.Time().AppendFormat(nil, time.DateOnly+" ("), row.Get(f.variable))) + ")"
	}
	a.line("Coldest day " + record(report.Summarise(days, report.Low).MinRow, low) +
		", hottest " + record(report.Summarise(days, report.High).MaxRow, high) +
		", wettest " + record(report.Summarise(days, report.DayPrecipitation).MaxRow, dayPrecipitation))
}

// summaries adds a table with a row for each run of days.
func (a *answer) summaries(period, layout string, runs [][]report.Row) {
	var series report.Series
	for _, run := range runs {
		series.Add(run[0].Time(), summarise(run))
	}
	lastRun := runs[len(runs)-1]
	first, after := runs[0][0].Time(), lastRun[len(lastRun)-1].Time().Add(report.Day)
	partial := func(outside, inside time.Time) bool { return outside.Format(layout) == inside.Format(layout) }
	if partial(first.Add(-report.Day), first) || partial(after, lastRun[0].Time()) {
		a.line("The first or last " + period + " counts only its days within the range.")
	}
	rows := series.Between(first, after)
	a.more(a.days(period, layout, summaryFields, rows), rows)
}

// summarise leaves out unknown values, and counts the days that have any.
func summarise(days []report.Row) map[report.Variable]float64 {
	lows, highs := report.Summarise(days, report.Low), report.Summarise(days, report.High)
	precipitation := report.Summarise(days, report.DayPrecipitation)
	wet := precipitation.Sum * 0 // unknown if the sum is
	for _, day := range days {
		if day.Get(report.DayPrecipitation) >= wetDay {
			wet++
		}
	}
	return map[report.Variable]float64{
		report.MeanTemperature:  report.Summarise(days, report.MeanTemperature).Mean(),
		meanLow:                 lows.Mean(),
		meanHigh:                highs.Mean(),
		report.Low:              lows.Min,
		report.High:             highs.Max,
		report.DayPrecipitation: precipitation.Sum,
		wetDays:                 wet,
		report.DaySnowfall:      report.Summarise(days, report.DaySnowfall).Sum,
		report.DayWind:          report.Summarise(days, report.DayWind).Max,
		missingDays:             float64(len(days) - min(lows.Count, highs.Count, precipitation.Count)),
	}
}
