package main

import (
	"context"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/weather/internal/chart"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

const (
	maxForecastDays  = 16
	forecastLifetime = 30 * time.Minute
)

var (
	dayFields = []field{
		condition, low, high, dayPrecipitation, dayChance, daySnow,
		dayWind, worded("from", report.DayWindFrom, report.Compass), dayGusts, dayUV, sunrise, sunset,
	}
	hourFields = []field{
		condition, temperature, feelsLike,
		measure("precipitation", report.Precipitation, units.Precipitation),
		measure("chance", report.Chance, units.Percent),
		measure("snowfall", report.Snowfall, units.Snowfall).ifAny(),
		wind, windFrom, gusts, humidity,
	}

	// All days are asked for, so that a call for any of them is served from the cache.
	dailyQuery = &openmeteo.Query{
		Product: openmeteo.Forecast, Daily: variables(dayFields), Days: maxForecastDays, Lifetime: forecastLifetime,
	}
	hourVariables = variables(hourFields)
)

type forecastArgs struct {
	where
	starting
	Days   int  `json:"days,omitempty" min:"1" max:"16" desc:"Number of days; 7 if omitted, or 2 with hourly"`
	Hourly bool `json:"hourly,omitempty" desc:"A row for each hour, not each day"`
	Chart  bool `json:"chart,omitempty" desc:"Add a picture of temperature and precipitation"`
	inUnits
}

func (w *weather) forecastTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_forecast",
		Description: "Get the forecast for a location, up to 16 days ahead, by day or by hour.",
		Returns:     "The place, the source and a table; with chart, also a PNG.",
		Effect:      lookUp,
		Parallel:    32, // each chart takes a few MiB
		Adjust:      w.withDefault,
	}, w.getForecast)
}

func (w *weather) getForecast(ctx context.Context, args forecastArgs) (common.Result, error) {
	s, err := args.span(args.Days, args.Hourly)
	if err != nil {
		return common.Result{}, err
	}
	query := *dailyQuery
	if args.Hourly || args.Chart {
		query.Hourly, query.Days = hourVariables, s.daysToFetch(maxForecastDays)
	}
	if args.Hourly && !args.Chart {
		query.Daily = nil
	}
	r, err := w.ask(ctx, args.Location, args.Units, &query)
	if err != nil {
		return common.Result{}, err
	}
	if args.Hourly {
		r.line("Precipitation, its chance and gusts are for the time up to each row, since the row before.")
	}
	if err := r.forecastTable(s, dayFields, hourFields); err != nil {
		return common.Result{}, err
	}
	result := r.result()
	if args.Chart {
		result.Blocks, err = r.chart(s)
	}
	return result, err
}

func (r reply) chart(s span) ([]common.Block, error) {
	s.hourly = false
	days, _, err := s.rows(&r.Result, r.place)
	if err != nil {
		return nil, err
	}
	footer := sourceText(r.Credit, r.Age, false)
	if r.Stale {
		footer = "STALE. " + footer
	}
	picture, err := chart.Forecast{Place: r.place, Report: r.Report, Days: days, Now: r.Now, System: r.system, Footer: footer}.PNG()
	return []common.Block{common.Image(picture, "image/png")}, err
}
