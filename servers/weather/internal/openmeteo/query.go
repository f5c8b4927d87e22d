package openmeteo

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
)

// A Product is one of Open-Meteo's APIs.
type Product struct {
	// Credit names the source as its licence asks.
	Credit     string
	host, path string
	patience   time.Duration
}

const (
	credit     = name + " (https://open-meteo.com, CC BY 4.0)"
	paidPrefix = "customer-"
)

// The products.
var (
	Forecast   = &Product{Credit: credit, host: "api.open-meteo.com", path: "/v1/forecast"}
	Archive    = &Product{Credit: credit, host: "archive-api.open-meteo.com", path: "/v1/archive", patience: 20 * time.Second}
	AirQuality = &Product{Credit: "Copernicus CAMS through " + credit, host: "air-quality-api.open-meteo.com", path: "/v1/air-quality"}
	Marine     = &Product{Credit: credit, host: "marine-api.open-meteo.com", path: "/v1/marine"}
	Geocoding  = &Product{Credit: "GeoNames through " + credit, host: "geocoding-api.open-meteo.com", path: "/v1/search"}

	products = []*Product{Forecast, Archive, AirQuality, Marine, Geocoding}
)

// Hosts lists the free hosts and the paid ones.
func Hosts() (hosts []string) {
	for _, prefix := range []string{"", paidPrefix} {
		for _, product := range products {
			hosts = append(hosts, prefix+product.host)
		}
	}
	return hosts
}

// A Query says what to ask of any place. It is always answered in metric
// units, so that both systems share the cache.
type Query struct {
	Product                *Product
	Current, Hourly, Daily []report.Variable
	// Days counts from today. If it is 0, Start and End give the first and last date.
	Days       int
	Start, End time.Time
	Lifetime   time.Duration
}

func (q *Query) path(places []*place.Place, zone string) string {
	var b strings.Builder
	b.Grow(512)
	b.WriteString(q.Product.path)
	list := func(name string, n int, item func(int) string) {
		for i := range n {
			b.WriteString(name)
			b.WriteString(item(i))
			name = ","
		}
	}
	list("?latitude=", len(places), func(i int) string { return place.Degrees(places[i].Latitude) })
	list("&longitude=", len(places), func(i int) string { return place.Degrees(places[i].Longitude) })
	list("&current=", len(q.Current), func(i int) string { return string(q.Current[i]) })
	list("&hourly=", len(q.Hourly), func(i int) string { return string(q.Hourly[i]) })
	list("&daily=", len(q.Daily), func(i int) string { return string(q.Daily[i]) })
	if q.Days > 0 {
		b.WriteString("&forecast_days=" + strconv.Itoa(q.Days))
	} else {
		b.WriteString("&start_date=" + q.Start.Format(time.DateOnly) + "&end_date=" + q.End.Format(time.DateOnly))
	}
	b.WriteString("&timezone=" + url.QueryEscape(zone))
	return b.String()
}

// cost is what Open-Meteo counts one place as.
func (q *Query) cost() float64 {
	days := float64(q.Days)
	if q.Days == 0 {
		days = float64(q.End.Sub(q.Start)/report.Day) + 1
	}
	return max(1, float64(len(q.Current)+len(q.Hourly)+len(q.Daily))/10*max(1, days/14))
}

// lifetime ends by local midnight for a report that counts from today.
func (q *Query) lifetime(now time.Time) time.Duration {
	if q.Days == 0 {
		return q.Lifetime
	}
	return min(q.Lifetime, report.Midnight(report.Date(now).Add(report.Day), now.Location()).Sub(now))
}
