package main

import (
	"context"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

var (
	nowFields = []field{
		condition, temperature, feelsLike, humidity, wind, windFrom, gusts,
		measure("cloud", report.CloudCover, units.Percent),
		measure("visibility", report.Visibility, units.Visibility),
		measure("pressure", report.Pressure, units.Pressure),
		measure("snow depth", report.SnowDepth, units.SnowDepth).ifAny(),
	}
	todayFields = []field{condition, low, high, dayPrecipitation, dayChance, daySnow, dayWind, dayUV, sunrise, sunset}

	// Three days are asked for so that a stale report still has the right one.
	currentQuery = &openmeteo.Query{
		Product: openmeteo.Forecast, Current: variables(nowFields), Daily: variables(todayFields),
		Days: 3, Lifetime: 10 * time.Minute,
	}
)

type weatherArgs struct {
	where
	inUnits
}

func (w *weather) weatherTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_weather",
		Description: "Get the weather at a location now, and today's outlook.",
		Returns:     "The place, the source, a line for now and a line for today.",
		Effect:      lookUp,
		Adjust:      w.withDefault,
	}, w.getWeather)
}

func (w *weather) getWeather(ctx context.Context, args weatherArgs) (common.Result, error) {
	r, err := w.ask(ctx, args.Location, args.Units, currentQuery)
	if err != nil {
		return common.Result{}, err
	}
	r.now(nowFields)
	r.phrase(r.Today().Format("Today ("+dayLayout+")"), r.Daily.On(r.Today()), todayFields)
	return r.result(), nil
}

// now adds the current conditions, which a stale report's are not.
func (r reply) now(fields []field) {
	row, label := r.Current.First(), "Now"
	if r.Stale {
		label = "Last known"
	}
	if !row.Time().IsZero() {
		label += " (" + row.Time().Format(timeLayout) + ")"
	}
	r.phrase(label, row, fields)
}
