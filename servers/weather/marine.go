package main

import (
	"context"
	"errors"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

var (
	seaFields = []field{
		measure("waves", "wave_height", units.Height), worded("from", "wave_direction", report.Compass),
		measure("period", "wave_period", units.Seconds),
		measure("swell", "swell_wave_height", units.Height), worded("swell from", "swell_wave_direction", report.Compass),
		measure("swell period", "swell_wave_period", units.Seconds),
		measure("water", "sea_surface_temperature", units.Temperature),
		measure("current", "ocean_current_velocity", units.Current), worded("towards", "ocean_current_direction", report.Compass),
	}
	seaDayFields = []field{
		measure("max waves", "wave_height_max", units.Height), worded("from", "wave_direction_dominant", report.Compass),
		measure("max period", "wave_period_max", units.Seconds), measure("max swell", "swell_wave_height_max", units.Height),
	}

	seaQuery = openmeteo.Query{
		Product: openmeteo.Marine, Current: variables(seaFields), Daily: variables(seaDayFields), Days: 8, Lifetime: time.Hour,
	}
)

type marineArgs struct {
	where
	starting
	Days   int  `json:"days,omitempty" min:"1" max:"8" desc:"Number of days; 7 if omitted, or 2 with hourly"`
	Hourly bool `json:"hourly,omitempty" desc:"A row for each hour, not each day"`
	inUnits
}

func (w *weather) marineTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_marine_forecast",
		Description: "Get waves, swell, water temperature and currents at a coastal or offshore location, up to 8 days ahead. Not for navigation.",
		Returns:     "The place, the source, a line for now and a table.",
		Effect:      lookUp,
		Adjust:      w.withDefault,
	}, w.getMarineForecast)
}

func (w *weather) getMarineForecast(ctx context.Context, args marineArgs) (common.Result, error) {
	s, err := args.span(args.Days, args.Hourly)
	if err != nil {
		return common.Result{}, err
	}
	query := seaQuery
	if args.Hourly {
		query.Hourly, query.Days = query.Current, s.daysToFetch(query.Days)
	}
	r, err := w.ask(ctx, args.Location, args.Units, &query)
	if err == nil && !r.Current.HasAny(query.Current) && !r.Hourly.HasAny(query.Hourly) && !r.Daily.HasAny(query.Daily) {
		err = fault.NotFound.Errorf("there is no marine data for %s", r.place.Label()).Hint("Give a place on the coast, or lat,lon at sea")
	}
	if err != nil {
		return common.Result{}, err
	}
	r.now(seaFields)
	if err := r.forecastTable(s, seaDayFields, seaFields); errors.Is(err, fault.Unavailable) {
		r.line("No forecast of the coming days was sent.")
	} else if err != nil {
		return common.Result{}, err
	}
	return r.result(), nil
}
