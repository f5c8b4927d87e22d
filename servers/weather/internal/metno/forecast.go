package metno

import (
	"encoding/json/v2"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

// A Forecast is steps of an hour, then of six, in order.
type Forecast []step

type step struct {
	Time time.Time `json:"time"`
	Data struct {
		Instant struct {
			Details struct {
				Temperature *float64 `json:"air_temperature"`
				Humidity    *float64 `json:"relative_humidity"`
				CloudCover  *float64 `json:"cloud_area_fraction"`
				Pressure    *float64 `json:"air_pressure_at_sea_level"`
				Wind        *float64 `json:"wind_speed"`
				WindFrom    *float64 `json:"wind_from_direction"`
			} `json:"details"`
		} `json:"instant"`
		// The periods run forward from Time, and overlap.
		NextHour period `json:"next_1_hours"`
		NextSix  period `json:"next_6_hours"`
	} `json:"data"`
}

type period struct {
	Summary struct {
		Symbol string `json:"symbol_code"`
	} `json:"summary"`
	Details struct {
		Precipitation *float64 `json:"precipitation_amount"`
	} `json:"details"`
}

// maxStep bounds the gap between steps, and so the days that a reply can span.
const maxStep = 12 * time.Hour

// Parse reads a reply of the compact or the complete kind.
func Parse(body []byte) (Forecast, error) {
	var reply struct {
		Properties struct {
			Steps upstream.List[step] `json:"timeseries"`
		} `json:"properties"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	steps := Forecast(reply.Properties.Steps)
	if len(steps) < 2 {
		return nil, errors.New("not a forecast")
	}
	for i := range steps[1:] {
		if gap := steps[i+1].Time.Sub(steps[i].Time); gap < time.Hour || gap > maxStep {
			return nil, errors.New("the steps are out of order or far apart")
		}
	}
	return steps, nil
}

// Report returns the forecast as it stands at now, in now's zone.
func (f Forecast) Report(now time.Time) *report.Report {
	r := &report.Report{Zone: now.Location()}
	// hours holds each step's period spread evenly, so that midnight can cut it.
	var hours report.Series
	current := 0
	for i, s := range f {
		values := s.instant()
		if i == 0 {
			values[report.Code], _ = f.period(0)
		} else {
			values[report.Code], values[report.Precipitation] = f.period(i - 1)
			length := s.Time.Sub(f[i-1].Time).Hours()
			for t := f[i-1].Time; t.Before(s.Time); t = t.Add(time.Hour) {
				hours.Add(t.In(r.Zone), map[report.Variable]float64{
					report.Code: values[report.Code], report.Precipitation: values[report.Precipitation] / length,
				})
			}
		}
		r.Hourly.Add(s.Time.In(r.Zone), values)
		if !s.Time.After(now) {
			current = i
		}
	}
	values := f[current].instant()
	values[report.Code], _ = f.period(current)
	r.Current.Add(f[current].Time.In(r.Zone), values)

	for date := report.Date(f[0].Time.In(r.Zone)); ; date = date.Add(report.Day) {
		from, until := report.Midnight(date, r.Zone), report.Midnight(date.Add(report.Day), r.Zone)
		if until.After(f[len(f)-1].Time) {
			return r // the last day is not covered to its end
		}
		r.Daily.Add(date, day(r.Hourly.Between(from, until), hours.Between(from, until)))
	}
}

func day(instants, hours []report.Row) map[report.Variable]float64 {
	temperature, wind := report.Summarise(instants, report.Temperature), report.Summarise(instants, report.Wind)
	precipitation := report.Summarise(hours, report.Precipitation)
	if precipitation.Count < len(hours) {
		precipitation.Sum = report.Unknown()
	}
	return map[report.Variable]float64{
		report.Code:             report.Summarise(hours, report.Code).Max,
		report.Low:              temperature.Min,
		report.High:             temperature.Max,
		report.DayPrecipitation: precipitation.Sum,
		report.DayWind:          wind.Max,
		report.DayWindFrom:      wind.MaxRow.Get(report.WindFrom),
	}
}

func (s *step) instant() map[report.Variable]float64 {
	d := s.Data.Instant.Details
	return map[report.Variable]float64{
		report.Temperature: value(d.Temperature),
		report.Humidity:    value(d.Humidity),
		report.CloudCover:  value(d.CloudCover),
		report.Pressure:    value(d.Pressure),
		report.Wind:        value(d.Wind) * 3.6, // from m/s
		report.WindFrom:    value(d.WindFrom),
	}
}

// period returns the weather from step i to the next.
func (f Forecast) period(i int) (code, precipitation float64) {
	var p period
	if i+1 < len(f) {
		switch f[i+1].Time.Sub(f[i].Time) {
		case time.Hour:
			p = f[i].Data.NextHour
		case 6 * time.Hour:
			p = f[i].Data.NextSix
		}
	}
	return codeOf(p.Summary.Symbol), value(p.Details.Precipitation)
}

func value(v *float64) float64 {
	if v == nil || math.Abs(*v) > report.MaxValue {
		return report.Unknown()
	}
	return *v
}

// symbolCodes gives the WMO code of each symbol that has no thunder.
var symbolCodes = map[string]float64{
	"clearsky": 0, "fair": 1, "partlycloudy": 2, "cloudy": 3, "fog": 45,
	"lightrain": 61, "rain": 63, "heavyrain": 65, "lightrainshowers": 80, "rainshowers": 81, "heavyrainshowers": 65,
	"lightsleet": 68, "sleet": 69, "heavysleet": 69, "lightsleetshowers": 83, "sleetshowers": 84, "heavysleetshowers": 84,
	"lightsnow": 71, "snow": 73, "heavysnow": 75, "lightsnowshowers": 85, "snowshowers": 85, "heavysnowshowers": 86,
}

func codeOf(symbol string) float64 {
	symbol, _, _ = strings.Cut(symbol, "_")
	if strings.HasSuffix(symbol, "andthunder") {
		return 95
	}
	if code, ok := symbolCodes[symbol]; ok {
		return code
	}
	return report.Unknown()
}
