package weathertest

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
)

const (
	day         = 24 * time.Hour
	labelLayout = "2006-01-02T15:04"
	maxCost     = 5000
)

// A question is a request to Open-Meteo that has passed its checks.
type question struct {
	world
	product                *product
	current, hourly, daily []string
	// start is zero for days that count from today.
	start time.Time
	days  int
}

func list(query url.Values, name string) []string {
	return strings.FieldsFunc(strings.Join(query[name], ","), func(r rune) bool { return r == ',' })
}

func (w world) openMeteo(p *product, query url.Values) (response, float64) {
	q, err := w.check(p, query)
	latitudes, longitudes := list(query, "latitude"), list(query, "longitude")
	if err == nil && (len(latitudes) == 0 || len(latitudes) != len(longitudes) || len(latitudes) > 1000) {
		err = reason("Parameter 'latitude' and 'longitude' must have the same number of elements")
	}
	cost := float64(len(latitudes)) * max(1, float64(len(q.current)+len(q.hourly)+len(q.daily))/10*max(1, float64(q.days)/14))
	if err == nil && cost > maxCost {
		err = reason("Your API call requests too much data.")
	}
	var body []byte
	for i := 0; i < len(latitudes) && err == nil; i++ {
		body, err = q.appendPlace(append(body, ','), i, latitudes[i], longitudes[i], cmp.Or(query.Get("timezone"), "GMT"))
	}
	switch {
	case err != nil:
		return refusal(http.StatusBadRequest, "%v", err), 1
	case len(latitudes) == 1:
		return response{http.StatusOK, body[1:]}, cost
	}
	body[0] = '['
	return response{http.StatusOK, append(body, ']')}, cost
}

// A reason is the text of a refusal, in the provider's own style.
type reason string

func (r reason) Error() string { return string(r) }

func (w world) check(p *product, query url.Values) (question, error) {
	q := question{world: w, product: p, days: p.defaultDays}
	q.current, q.hourly, q.daily = list(query, "current"), list(query, "hourly"), list(query, "daily")
	// The real service knows more parameters, and ignores the rest. Refusing them shows a misspelt one.
	if name := unknownParameter(query, "latitude", "longitude", "current", "hourly", "daily", "timezone", "apikey",
		"forecast_days", "start_date", "end_date", "temperature_unit", "wind_speed_unit", "precipitation_unit", "timeformat"); name != "" {
		return q, reason("Unknown parameter " + name)
	}
	for name, only := range map[string]string{"temperature_unit": "celsius", "wind_speed_unit": "kmh", "precipitation_unit": "mm", "timeformat": "iso8601"} {
		if query.Has(name) && query.Get(name) != only {
			return q, reason("Cannot initialize " + name + ": this mock has only " + only)
		}
	}
	for i, name := range slices.Concat(q.daily, q.current, q.hourly) {
		known := p.hourly
		if i < len(q.daily) {
			known = p.daily
		}
		if _, ok := known[name]; !ok {
			return q, reason("Cannot initialize a variable from invalid String value " + name)
		}
	}
	if query.Has("forecast_days") {
		var err error
		if q.days, err = strconv.Atoi(query.Get("forecast_days")); err != nil || q.days < 0 || q.days > p.maxDays || query.Has("start_date") {
			return q, reason(fmt.Sprintf("Forecast days is invalid. Allowed range 0 to %d.", p.maxDays))
		}
	}
	if !query.Has("start_date") && !query.Has("end_date") && p.maxDays > 0 {
		return q, nil
	}
	today := w.now.UTC().Truncate(day)
	earliest, latest := today.Add(-93*day), today.Add(time.Duration(p.maxDays)*day)
	if p.maxDays == 0 {
		earliest = time.Date(1940, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	var dates [2]time.Time
	for i, name := range []string{"start_date", "end_date"} {
		var err error
		if dates[i], err = time.Parse(time.DateOnly, query.Get(name)); err != nil || dates[i].Before(earliest) || dates[i].After(latest) {
			return q, reason(fmt.Sprintf("Parameter '%s' is out of allowed range from %s to %s", name, earliest.Format(time.DateOnly), latest.Format(time.DateOnly)))
		}
	}
	if q.start, q.days = dates[0], int(dates[1].Sub(dates[0])/day)+1; q.days < 1 {
		return q, reason("End-date must be larger or equals than start-date.")
	}
	return q, nil
}

func (q question) appendPlace(dst []byte, index int, latitude, longitude, zoneName string) ([]byte, error) {
	lat, err := strconv.ParseFloat(latitude, 64)
	if err != nil || !(math.Abs(lat) <= 90) {
		return nil, reason("Latitude must be in range of -90 to 90°. Given: " + latitude + ".")
	}
	lon, err := strconv.ParseFloat(longitude, 64)
	if err != nil || !(math.Abs(lon) <= 180) {
		return nil, reason("Longitude must be in range of -180 to 180°. Given: " + longitude + ".")
	}
	nearest := townNear(lat, lon)
	refused := slices.Contains(q.badZones, zoneName)
	if zoneName == "auto" {
		if zoneName = report.SolarZone(lon); nearest != nil {
			zoneName = nearest.Zone
		}
	}
	zone := report.LoadZone(zoneName)
	if zone == nil || refused || slices.Contains(q.badZones, zoneName) {
		return nil, reason("Invalid timezone")
	}
	// One offset labels everything: that of the moment of the request.
	_, seconds := q.now.In(zone).Zone()
	offset := time.Duration(seconds) * time.Second
	start := q.start
	if start.IsZero() {
		start = q.now.UTC().Add(offset).Truncate(day)
	}
	dst = fmt.Appendf(dst, `{"latitude":%.2f,"longitude":%.2f,"generationtime_ms":0.1,"utc_offset_seconds":%d,"timezone":%q,"timezone_abbreviation":"GMT%+d","elevation":40.0`,
		lat, lon, seconds, zoneName, seconds/3600)
	if index > 0 {
		dst = fmt.Appendf(dst, `,"location_id":%d`, index)
	}
	s := sky{lat, lon, nearest == nil || nearest.coastal}
	for _, part := range []section{
		{"current", q.current, q.product.hourly, q.now.UTC().Add(offset).Truncate(15 * time.Minute), 0, 1, offset},
		// Hours are read at the offset cut to whole hours.
		{"hourly", q.hourly, q.product.hourly, start, time.Hour, 24 * q.days, offset.Truncate(time.Hour)},
		{"daily", q.daily, q.product.daily, start, day, q.days, offset},
	} {
		if len(part.variables) > 0 {
			dst = q.appendSection(dst, s, part)
		}
	}
	return append(dst, '}'), nil
}

// A section is the rows of one kind. Its labels are held as times in UTC.
type section struct {
	name      string
	variables []string
	known     map[string]variable
	first     time.Time
	// step is 0 for the one row of current, whose values are not in arrays.
	step   time.Duration
	rows   int
	offset time.Duration
}

func (q question) appendSection(dst []byte, s sky, part section) []byte {
	dst = append(dst, `,"`+part.name+`_units":{"time":"iso8601"`...)
	for _, name := range part.variables {
		dst = append(dst, `,"`+name+`":"`+part.known[name].unit+`"`...)
	}
	dst = append(dst, `},"`+part.name+`":`...)
	column := func(opening string, cell func(label time.Time)) {
		dst = append(dst, opening...)
		if part.step == 0 {
			cell(part.first)
			return
		}
		dst = append(dst, '[')
		for i := range part.rows {
			if i > 0 {
				dst = append(dst, ',')
			}
			cell(part.first.Add(time.Duration(i) * part.step))
		}
		dst = append(dst, ']')
	}
	quote := func(t time.Time, layout string) { dst = append(t.UTC().AppendFormat(append(dst, '"'), layout), '"') }
	layout := labelLayout
	if part.step == day {
		layout = time.DateOnly
	}
	column(`{"time":`, func(label time.Time) { quote(label, layout) })
	if part.step == 0 {
		dst = append(dst, `,"interval":900`...)
	}
	for _, name := range part.variables {
		v, given := part.known[name], q.values[name]
		column(`,"`+name+`":`, func(label time.Time) {
			switch at := label.Add(-part.offset); {
			case given != nil:
				dst = appendNumber(dst, given(at), 2)
			case v.value != nil:
				dst = appendNumber(dst, v.value(s, at), v.decimals)
			default:
				t, set := s.sun(at)
				if name == "sunset" {
					t = set
				}
				quote(t.Add(part.offset), labelLayout)
			}
		})
	}
	return append(dst, '}')
}

func appendNumber(dst []byte, value float64, decimals int) []byte {
	if math.IsNaN(value) {
		return append(dst, "null"...)
	}
	power := math.Pow10(decimals)
	return strconv.AppendFloat(dst, math.Round(value*power)/power, 'f', -1, 64)
}
