package openmeteo

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

// errNoCell is a 200 whose coordinates are a bare nan, which is not JSON.
var errNoCell = &upstream.Error{Provider: name, What: "has no data for this place"}

// Split returns each place's part of a reply, in the order of the request.
func Split(body []byte) ([][]byte, error) {
	if bytes.Contains(body, []byte(`nan,"longitude"`)) {
		return nil, errNoCell
	}
	if jsontext.Value(body).Kind() != '[' {
		return [][]byte{body}, nil
	}
	var values upstream.List[jsontext.Value]
	err := json.Unmarshal(body, &values)
	parts := make([][]byte, len(values))
	for i, value := range values {
		parts[i] = value
	}
	return parts, err
}

// Parse reads one place's reply, of any product but geocoding.
func Parse(body []byte) (*report.Report, error) {
	var reply struct {
		Offset      *int      `json:"utc_offset_seconds"`
		Zone        string    `json:"timezone"`
		Current     section   `json:"current"`
		Hourly      section   `json:"hourly"`
		Daily       section   `json:"daily"`
		CurrentUnit unitsSent `json:"current_units"`
		HourlyUnit  unitsSent `json:"hourly_units"`
		DailyUnit   unitsSent `json:"daily_units"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	if reply.Offset == nil || math.Abs(float64(*reply.Offset)) > 15*3600 ||
		len(reply.Current.labels)+len(reply.Hourly.labels)+len(reply.Daily.labels) == 0 {
		return nil, errors.New("not a report")
	}
	// Every label is at the offset of the moment of the request, whatever its date.
	offset := time.Duration(*reply.Offset) * time.Second
	zone := report.LoadZone(reply.Zone)
	if zone == nil {
		zone = time.FixedZone("fixed offset", *reply.Offset)
	}
	instant := func(label time.Time) time.Time { return label.Add(-offset).In(zone) }
	hour := func(label time.Time) time.Time {
		// In a half-hour zone, values of a whole hour in UTC are labelled with a whole local hour.
		if label.Minute() == 0 {
			return label.Add(-offset.Truncate(time.Hour)).In(zone)
		}
		return instant(label)
	}
	reply.Daily.placeSun(instant)

	r := &report.Report{Zone: zone}
	var errs [3]error
	r.Current, errs[0] = reply.Current.series(reply.CurrentUnit, instant)
	r.Hourly, errs[1] = reply.Hourly.series(reply.HourlyUnit, hour)
	r.Daily, errs[2] = reply.Daily.series(reply.DailyUnit, report.Date)
	return r, errors.Join(errs[:]...)
}

// A section is the current, hourly or daily part. A time in it is the Unix
// time that its label would have in UTC.
type section struct {
	labels  []float64
	columns map[report.Variable][]float64
}

// UnmarshalJSONFrom reads members that are each a value or an array of them.
func (s *section) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.Join(err, errors.New("a section is not an object"))
	}
	s.columns = make(map[report.Variable][]float64, 16)
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		name := report.Variable(token.String())
		column, err := readColumn(d, len(s.labels))
		if err != nil {
			return err
		}
		if name == "time" {
			s.labels = column
		} else {
			s.columns[name] = column
		}
	}
	_, err := d.ReadToken()
	return err
}

func labelTime(label float64) time.Time { return time.Unix(int64(label), 0).UTC() }

// placeSun turns the labels of sunrise and sunset into true clock times.
func (s *section) placeSun(instant func(time.Time) time.Time) {
	rises, sets := s.columns[report.Sunrise], s.columns[report.Sunset]
	clock := func(label float64) float64 {
		if !report.Known(label) {
			return label
		}
		t := instant(labelTime(label))
		return float64(t.Hour()*60 + t.Minute())
	}
	if len(rises) != len(sets) {
		delete(s.columns, report.Sunrise)
		delete(s.columns, report.Sunset)
		return
	}
	for i := range rises {
		switch daylight := sets[i] - rises[i]; {
		case daylight == 0:
			rises[i], sets[i] = report.PolarNight, report.PolarNight
		case daylight >= report.Day.Seconds():
			rises[i], sets[i] = report.PolarDay, report.PolarDay
		default:
			rises[i], sets[i] = clock(rises[i]), clock(sets[i])
		}
	}
}

func (s *section) series(sent unitsSent, timeOf func(label time.Time) time.Time) (report.Series, error) {
	times := make([]time.Time, len(s.labels))
	for i, label := range s.labels {
		times[i] = timeOf(labelTime(label))
		if !report.Known(label) || i > 0 && !times[i].After(times[i-1]) {
			return report.Series{}, errors.New("times are missing or out of order")
		}
	}
	for variable, column := range s.columns {
		if len(column) != len(times) {
			return report.Series{}, fmt.Errorf("%s has %d values for %d times", variable, len(column), len(times))
		}
		if err := sent.toMetric(variable, column); err != nil {
			return report.Series{}, err
		}
	}
	return report.Series{Times: times, Columns: s.columns}, nil
}

// unitsSent gives the unit of each variable in a section that is not metric.
type unitsSent map[report.Variable]string

var foreignUnits = []string{"ft", "°F", "inch", "mp/h", "m/s", "kn"}

// UnmarshalJSON decodes nothing in the usual case, where all are metric.
func (u *unitsSent) UnmarshalJSON(object []byte) error {
	if !slices.ContainsFunc(foreignUnits, func(unit string) bool { return bytes.Contains(object, []byte(unit+`"`)) }) {
		return nil
	}
	return json.Unmarshal(object, (*map[report.Variable]string)(u))
}

// toMetric keeps a value in a unit that was not asked for from passing as metric.
func (u unitsSent) toMetric(variable report.Variable, column []float64) error {
	switch unit := u[variable]; {
	case unit == "ft":
		for i := range column {
			column[i] *= 0.3048
		}
	case slices.Contains(foreignUnits, unit):
		return fmt.Errorf("%s is in %s", variable, unit)
	}
	return nil
}
