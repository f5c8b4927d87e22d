package main

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

// minPeakHours keeps the few night hours with which a model's run ends from
// passing as the peak of their day.
const minPeakHours = 18

var (
	indexFields = []field{
		worded("European AQI", "european_aqi", bands([]float64{20, 40, 60, 80, 100},
			"good", "fair", "moderate", "poor", "very poor", "extremely poor")),
		worded("US AQI", "us_aqi", bands([]float64{50, 100, 150, 200, 300},
			"good", "moderate", "unhealthy for sensitive groups", "unhealthy", "very unhealthy", "hazardous")),
	}
	airNowFields = append(slices.Clone(indexFields),
		measure("PM2.5", "pm2_5", units.Concentration), measure("PM10", "pm10", units.Concentration),
		measure("ozone", "ozone", units.Concentration), measure("NO2", "nitrogen_dioxide", units.Concentration),
		measure("SO2", "sulphur_dioxide", units.Concentration), measure("CO", "carbon_monoxide", units.Concentration),
	)
	pollenFields = []field{pollen("alder"), pollen("birch"), pollen("grass"), pollen("mugwort"), pollen("olive"), pollen("ragweed")}
	airDayFields = slices.Concat(indexFields, pollenFields)

	airQuery = &openmeteo.Query{
		Product: openmeteo.AirQuality, Current: variables(airNowFields), Hourly: variables(airDayFields),
		Days: 4, Lifetime: time.Hour,
	}
)

func pollen(plant string) field {
	return measure(plant+" pollen", report.Variable(plant+"_pollen"), units.Pollen).ifAny()
}

// bands words an index with the name of the first upper limit that it is within.
func bands(limits []float64, names ...string) func(float64) string {
	return func(index float64) string {
		index = math.Round(index)
		band, _ := slices.BinarySearch(limits, index)
		return strconv.Itoa(int(index)) + " (" + names[band] + ")"
	}
}

type airArgs struct{ where }

func (w *weather) airTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_air_quality",
		Description: "Get air quality at a location: indexes and pollutants now, and four days' peaks, with pollen in Europe.",
		Returns:     "The place, the source, a line for now and a table of daily peaks.",
		Effect:      lookUp,
		Adjust:      w.withDefault,
	}, w.getAirQuality)
}

func (w *weather) getAirQuality(ctx context.Context, args airArgs) (common.Result, error) {
	r, err := w.ask(ctx, args.Location, "metric", airQuery) // pollutants have no imperial units
	if err != nil {
		return common.Result{}, err
	}
	r.now(airNowFields)

	end := r.Today().Add(time.Duration(airQuery.Days) * report.Day)
	hours := r.Hourly.Between(report.Midnight(r.Today(), r.Zone), report.Midnight(end, r.Zone))
	var peaks report.Series
	for _, day := range report.Runs(hours, report.Date) {
		values := make(map[report.Variable]float64, len(airDayFields))
		for _, f := range airDayFields {
			if stats := report.Summarise(day, f.variable); stats.Count >= minPeakHours {
				values[f.variable] = stats.Max
			}
		}
		peaks.Add(report.Date(day[0].Time()), values)
	}
	days := peaks.Between(r.Today(), end)
	r.whole(r.days("daily peak", dayLayout, airDayFields, days))

	most := -1.0
	for _, f := range pollenFields {
		if peak := report.Summarise(days, f.variable).Max; peak > most {
			most = peak
		}
	}
	switch {
	case most < 0:
		r.line("Pollen: unknown; it is forecast only for Europe, in season.")
	case most == 0:
		r.line("Pollen: none is forecast.")
	}
	return r.result(), nil
}
