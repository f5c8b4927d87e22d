package main

import (
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

// unknown stands for a value that the provider left out.
const unknown = "unknown"

// A field is a variable as an answer shows it. A tool's list of fields is also
// what it asks the provider for.
type field struct {
	name     string
	variable report.Variable
	// A value is a quantity, or else is put in words.
	quantity *units.Quantity
	words    func(float64) string
	// rare fields are left out unless a value is above 0.
	rare bool
}

func measure(name string, v report.Variable, q *units.Quantity) field {
	return field{name: name, variable: v, quantity: q}
}

func worded(name string, v report.Variable, words func(float64) string) field {
	return field{name: name, variable: v, words: words}
}

func (f field) ifAny() field {
	f.rare = true
	return f
}

// The fields of more than one tool.
var (
	condition   = worded("weather", report.Code, report.Condition)
	temperature = measure("temperature", report.Temperature, units.Temperature)
	feelsLike   = measure("feels like", report.FeelsLike, units.Temperature)
	humidity    = measure("humidity", report.Humidity, units.Percent)
	wind        = measure("wind", report.Wind, units.Speed)
	windFrom    = worded("from", report.WindFrom, report.Compass)
	gusts       = measure("gusts", report.Gusts, units.Speed)

	low              = measure("low", report.Low, units.Temperature)
	high             = measure("high", report.High, units.Temperature)
	dayPrecipitation = measure("precipitation", report.DayPrecipitation, units.Precipitation)
	dayChance        = measure("chance", report.DayChance, units.Percent)
	daySnow          = measure("snowfall", report.DaySnowfall, units.Snowfall).ifAny()
	dayWind          = measure("max wind", report.DayWind, units.Speed)
	dayGusts         = measure("gusts", report.DayGusts, units.Speed)
	dayUV            = measure("UV index", report.DayUV, units.Number)
	sunrise          = worded("sunrise", report.Sunrise, sunTime)
	sunset           = worded("sunset", report.Sunset, sunTime)
)

func sunTime(minutes float64) string {
	switch minutes {
	case report.PolarDay:
		return "none (polar day)"
	case report.PolarNight:
		return "none (polar night)"
	}
	return string(appendClock(nil, int(minutes)/60, int(minutes)%60))
}

func appendClock(dst []byte, hour, minute int) []byte {
	return append(dst, byte('0'+hour/10), byte('0'+hour%10), ':', byte('0'+minute/10), byte('0'+minute%10))
}

func variables(fields []field) []report.Variable {
	list := make([]report.Variable, len(fields))
	for i, f := range fields {
		list[i] = f.variable
	}
	return list
}

// appendValue appends a value with no unit, as under a heading.
func (f *field) appendValue(dst []byte, value float64, system units.System) []byte {
	switch {
	case !report.Known(value):
		return append(dst, unknown...)
	case f.words != nil:
		return append(dst, f.words(value)...)
	}
	return f.quantity.In(system).Append(dst, value)
}

// phrase words one row after a label, as in "Now: clear, temperature 4°C".
func (a *answer) phrase(label string, row report.Row, fields []field) {
	text := append(make([]byte, 0, 256), label...)
	separator := ": "
	for i := range fields {
		f := &fields[i]
		value := row.Get(f.variable)
		if f.rare && !(value > 0) {
			continue
		}
		text, separator = append(text, separator...), ", "
		if f.variable != report.Code || !report.Known(value) {
			text = append(append(text, f.name...), ' ')
		}
		if f.quantity != nil && report.Known(value) {
			text = f.quantity.In(a.system).AppendLabelled(text, value)
		} else {
			text = f.appendValue(text, value, a.system)
		}
	}
	a.line(string(text))
}
