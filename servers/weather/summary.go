package main

import (
	"fmt"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

// wetDay is the precipitation, in mm, from which climatologists count a day as wet.
const wetDay = 1.0

// The variables of a summary that a day does not have.
const (
	meanLow     report.Variable = "mean low"
	meanHigh    report.Variable = "mean high"
	wetDays     report.Variable = "wet days"
	missingDays report.Variable = "days with gaps"
)

var summaryFields = []field{
	meanTemperature,
	measure("mean low", meanLow, units.Temperature), measure("mean high", meanHigh, units.Temperature),
	measure("lowest", report.Low, units.Temperature), measure("highest", report.High, units.Temperature),
	dayPrecipitation, measure("wet days", wetDays, units.Number), daySnow, dayWind,
	measure("days with gaps", missingDays, units.Number).ifAny(),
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

// usualMonths adds a row for each month of the calendar, from whole years of days.
func (a *answer) usualMonths(days []report.Row) {
	var months [12][]report.Row
	for _, run := range report.Runs(days, time.Time.Month) {
		i := run[0].Time().Month() - 1
		months[i] = append(months[i], run...)
	}
	first, last := days[0].Time(), days[len(days)-1].Time()
	year := time.Date(first.Year(), time.January, 1, 0, 0, 0, 0, time.UTC)
	var series report.Series
	for i, month := range months {
		if month == nil {
			continue
		}
		values := summarise(month)
		// A total is that of one month of average days, so that a gap does not lower it.
		length := float64(len(month)) / float64(last.Year()-first.Year()+1)
		values[wetDays] *= length / float64(report.Summarise(month, report.DayPrecipitation).Count)
		for _, total := range []report.Variable{report.DayPrecipitation, report.DaySnowfall} {
			values[total] = report.Summarise(month, total).Mean() * length
		}
		series.Add(year.AddDate(0, i, 0), values)
	}
	a.line(fmt.Sprintf("The average month of %d to %d; lowest, highest and max wind are the records of those years.", first.Year(), last.Year()))
	a.whole(a.days("month", "Jan", summaryFields, series.Between(year, year.AddDate(1, 0, 0))))
}

// summarise leaves out unknown values, and counts the days that have any.
func summarise(days []report.Row) map[report.Variable]float64 {
	lows, highs := report.Summarise(days, report.Low), report.Summarise(days, report.High)
	precipitation := report.Summarise(days, report.DayPrecipitation)
	wet := precipitation.Sum * 0 // unknown if the sum is
	amounts := days[0].Column(report.DayPrecipitation)
	for _, day := range days {
		if day.In(amounts) >= wetDay {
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
