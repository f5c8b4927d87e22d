package report

import (
	"fmt"
	"math"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
)

// Day is the step between two dates.
const Day = 24 * time.Hour

// zones holds each zone that has been loaded, by name.
var zones sync.Map

// LoadZone returns the IANA zone of a name, or nil.
func LoadZone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil
	}
	zones.Store(name, zone)
	return zone
}

// SolarZone names the zone that a ship at this longitude would keep.
func SolarZone(longitude float64) string {
	hours := int(math.Round(longitude / 15))
	if hours == 0 {
		return "GMT"
	}
	return fmt.Sprintf("Etc/GMT%+d", -hours) // these names have the sign reversed
}

// Date returns the date on t's own clock, as midnight in UTC.
func Date(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second).UTC().Truncate(Day)
}

// Midnight returns the instant at which a date begins in a zone.
func Midnight(date time.Time, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if Date(t).Before(date) { // the clocks skip 00:00 on this date
		_, t = t.ZoneBounds()
	}
	return t
}
