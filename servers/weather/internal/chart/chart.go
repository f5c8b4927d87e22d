// Package chart draws a forecast: a column for each day, with the temperature
// as a line and precipitation as bars below it. Start at [Forecast.PNG].
package chart

import (
	"fmt"
	"image/color"
	"math"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

// The layout, in pixels.
const (
	width, height            = 960, 500
	left, right              = 52.0, width - 16.0
	columnsTop               = 44.0
	lineTop, lineBottom      = 130.0, 310.0
	barsTop, barsBottom      = 366.0, 450.0
	smallText, text, bigText = 8.5, 10.0, 14.0
)

var (
	white = color.RGBA{255, 255, 255, 255}
	band  = color.RGBA{243, 245, 248, 255}
	grid  = color.RGBA{220, 224, 230, 255}
	faint = color.RGBA{100, 108, 120, 255}
	ink   = color.RGBA{28, 32, 38, 255}
	warm  = color.RGBA{212, 72, 40, 255}
	rain  = color.RGBA{33, 113, 200, 255}
	snow  = color.RGBA{170, 130, 220, 255}
)

// A Forecast is what a chart shows.
type Forecast struct {
	Place  *place.Place
	Report *report.Report
	// Days are one or more rows of the report, and set the span of the chart.
	Days   []report.Row
	Now    time.Time
	System units.System
	// Footer credits the source.
	Footer string
}

// A drawer draws one forecast.
type drawer struct {
	Forecast
	*canvas
	from, until time.Time
}

// PNG draws the chart.
func (f Forecast) PNG() ([]byte, error) {
	d := drawer{Forecast: f, canvas: newCanvas(width, height)}
	d.from, _ = d.bounds(f.Days[0])
	_, d.until = d.bounds(f.Days[len(f.Days)-1])

	title := f.Place.Label()
	if !d.canWrite(title) || d.width(title, bigText) > right-left-180 {
		title = f.Place.Point()
	}
	d.text(title, left, 29, bigText, fromLeft, ink)
	if len(f.Days) > 1 {
		d.text(d.from.Format("2 Jan")+f.Days[len(f.Days)-1].Time().Format(" to 2 Jan 2006"), right, 29, text, fromRight, faint)
	}
	d.text(f.Footer, left, height-10, smallText, fromLeft, faint)
	d.text("Times in "+f.Report.Zone.String(), right, height-10, smallText, fromRight, faint)
	d.columns()
	d.temperature()
	d.precipitation()
	if f.Now.After(d.from) && f.Now.Before(d.until) {
		x := d.x(f.Now)
		d.box(x, lineTop, x+1, lineBottom+4, faint)
		d.text("now", x, lineBottom+15, smallText, centred, faint)
	}
	return d.png()
}

func (d drawer) bounds(day report.Row) (from, until time.Time) {
	return report.Midnight(day.Time(), d.Report.Zone), report.Midnight(day.Time().Add(report.Day), d.Report.Zone)
}

func (d drawer) x(t time.Time) float64 {
	return left + (right-left)*t.Sub(d.from).Seconds()/d.until.Sub(d.from).Seconds()
}

// columns heads each day with its date, weather, high and low.
func (d drawer) columns() {
	degrees := func(day report.Row, v report.Variable) string {
		if !report.Known(day.Get(v)) {
			return "?"
		}
		return fmt.Sprintf("%d°", int(math.Round(units.Temperature.In(d.System).Convert(day.Get(v)))))
	}
	roomy := len(d.Days) <= 8
	for i, day := range d.Days {
		from, until := d.bounds(day)
		start, end := d.x(from), d.x(until)
		middle := (start + end) / 2
		if i%2 == 0 {
			d.box(start, columnsTop, end, barsBottom, band)
		}
		highest, lowest := degrees(day, report.High), degrees(day, report.Low)
		if roomy {
			d.text(day.Time().Format("Mon 2 Jan"), middle, 62, text, centred, ink)
			if code := day.Get(report.Code); report.Known(code) {
				words, _, _ := strings.Cut(report.Condition(code), " (")
				d.text(words, middle, 79, min(smallText, smallText*(end-start-4)/d.width(words, smallText)), centred, faint)
			}
			d.text(highest, middle-3, 100, text+2, fromRight, warm)
			d.text(lowest, middle+5, 100, text+2, fromLeft, faint)
		} else {
			d.text(day.Time().Format("Mon 2"), middle, 62, text-1, centred, ink)
			d.text(highest, middle, 83, text+1, centred, warm)
			d.text(lowest, middle, 101, text+1, centred, faint)
		}
		if total := day.Get(report.DayPrecipitation); total > 0 {
			d.text(string(units.Precipitation.In(d.System).AppendLabelled(nil, total)), middle, barsTop-6, smallText, centred, rain)
		}
		// Up to four days have room for the hours.
		for hour := 0; hour < 24 && len(d.Days) <= 4; hour += min(6, 3*len(d.Days)) {
			t := time.Date(from.Year(), from.Month(), from.Day(), hour, 0, 0, 0, from.Location())
			d.box(d.x(t), barsBottom, d.x(t)+1, barsBottom+4, faint)
			d.text(t.Format("15:04"), d.x(t), barsBottom+17, smallText, centred, faint)
		}
	}
}

// axis draws lines at about so many round values that take in low and high,
// and returns where a value lies.
func (d drawer) axis(low, high, top, bottom float64, lines int) func(float64) float64 {
	rough := (high - low) / float64(lines)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= rough {
			step = factor * power
		}
	}
	first, last := math.Floor(low/step), math.Ceil(high/step)
	y := func(value float64) float64 { return bottom - (bottom-top)*(value/step-first)/(last-first) }
	for n := first; n <= last; n++ {
		d.box(left, y(n*step), right, y(n*step)+1, grid)
		d.text(fmt.Sprintf("%.6g", n*step+0), left-7, y(n*step)+4, smallText, fromRight, faint)
	}
	return y
}

func (d drawer) temperature() {
	unit := units.Temperature.In(d.System)
	d.text("Temperature ("+unit.Label+")", left+4, lineTop-7, smallText, fromLeft, warm)
	hours := d.Report.Hourly.Between(d.from, d.until.Add(time.Second))
	stats := report.Summarise(hours, report.Temperature)
	if stats.Count == 0 {
		d.text("No temperatures by the hour", (left+right)/2, (lineTop+lineBottom)/2, text, centred, faint)
		return
	}
	y := d.axis(unit.Convert(stats.Min)-1, unit.Convert(stats.Max)+1, lineTop, lineBottom, 6)
	if freezing := y(unit.Convert(0)); freezing >= lineTop && freezing <= lineBottom {
		for x := left; x < right-6; x += 10 {
			d.box(x, freezing, x+6, freezing+1, rain)
		}
	}
	xs, ys := make([]float64, len(hours)), make([]float64, len(hours))
	for i, hour := range hours {
		xs[i], ys[i] = d.x(hour.Time()), y(unit.Convert(hour.Get(report.Temperature)))
	}
	d.curve(xs, ys, warm)
}

// A bar is the precipitation of one stretch of time, in mm.
type bar struct{ total, frozen float64 }

// bars shares out what fell before each row among stretches of this length.
func (d drawer) bars(length time.Duration) (bars []bar, known bool) {
	bars = make([]bar, (d.until.Sub(d.from)+length-1)/length)
	rows := d.Report.Hourly.Between(d.from.Add(-report.Day), d.until.Add(report.Day))
	for i := 1; i < len(rows); i++ {
		start, end, amount := rows[i-1].Time(), rows[i].Time(), rows[i].Get(report.Precipitation)
		for t := start; t.Before(end) && amount >= 0; t = t.Add(time.Hour) {
			if t.Before(d.from) || !t.Before(d.until) {
				continue
			}
			known = true
			b, share := &bars[t.Sub(d.from)/length], amount/math.Ceil(end.Sub(start).Hours())
			b.total += share
			if rows[i].Get(report.Snowfall) > 0 || strings.Contains(report.Condition(rows[i].Get(report.Code)), "snow") {
				b.frozen += share
			}
		}
	}
	return bars, known
}

func (d drawer) precipitation() {
	hours := 6
	if len(d.Days) <= 3 {
		hours = 1
	} else if len(d.Days) <= 8 {
		hours = 3
	}
	length, unit := time.Duration(hours)*time.Hour, units.Precipitation.In(d.System)
	bars, known := d.bars(length)
	most, snows := 0.0, false
	for _, b := range bars {
		most, snows = max(most, b.total), snows || b.frozen > 0
	}
	end := d.text(fmt.Sprintf("Precipitation per %d h (%s), and each day's total", hours, unit.Label), left+4, barsTop-24, smallText, fromLeft, rain)
	if snows {
		d.box(end+14, barsTop-33, end+24, barsTop-23, snow)
		d.text("snow, as water", end+29, barsTop-24, smallText, fromLeft, faint)
	}
	// The scale starts at 2 mm, so that drizzle does not look like a storm.
	y := d.axis(0, unit.Convert(max(most, 2)), barsTop, barsBottom, 3)
	if most == 0 {
		d.text(map[bool]string{true: "Dry", false: "Unknown"}[known], (left+right)/2, barsBottom-14, text, centred, faint)
	}
	for i, b := range bars {
		start := d.from.Add(time.Duration(i) * length)
		x0, x1 := d.x(start)+1, min(d.x(start.Add(length)), right)-1
		if b.total > 0 {
			d.box(x0, min(y(unit.Convert(b.total)), barsBottom-1), x1, barsBottom, rain)
		}
		if b.frozen > 0 {
			d.box(x0, min(y(unit.Convert(b.frozen)), barsBottom-1), x1, barsBottom, snow)
		}
	}
}
