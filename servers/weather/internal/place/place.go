// Package place turns a location as people type it into a point on the map.
// Start at [Resolver.Find].
package place

import (
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

// A Place is a geocoder's result, or bare coordinates with no other field set.
type Place struct {
	ID        int64   `json:"id"`
	Name      string  `json:"name"`
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	// Feature is GeoNames' code for the kind of place.
	Feature string `json:"feature_code"`
	// Region is the first division of the country, and District the second.
	Region      string   `json:"admin1"`
	District    string   `json:"admin2"`
	Admin3      string   `json:"admin3"`
	Admin4      string   `json:"admin4"`
	Country     string   `json:"country"`
	CountryCode string   `json:"country_code"`
	Zone        string   `json:"timezone"`
	Population  int      `json:"population"`
	Postcodes   []string `json:"postcodes"`
}

// Degrees formats a coordinate as all providers accept it: at most four
// decimals and no exponent.
func Degrees(degrees float64) string {
	return string(units.AppendDecimal(make([]byte, 0, 16), degrees, 4))
}

// IsCountry reports whether p is the midpoint of a country, a territory or a continent.
func (p *Place) IsCountry() bool { return strings.HasPrefix(p.Feature, "PCL") || p.Feature == "CONT" }

// Point returns "lat,lon".
func (p *Place) Point() string { return Degrees(p.Latitude) + "," + Degrees(p.Longitude) }

// Label names the place with its region and country, or by its point.
func (p *Place) Label() string {
	if p.Name == "" {
		return p.Point()
	}
	return join(p.Name, p.Region, p.country())
}

// FullLabel is Label with the district, which tells namesakes in a region apart.
func (p *Place) FullLabel() string {
	if p.Name == "" {
		return p.Point()
	}
	return join(p.Name, p.District, p.Region, p.country())
}

func (p *Place) country() string {
	if p.Country == "" {
		return p.CountryCode
	}
	return p.Country
}

func join(parts ...string) string {
	return strings.Join(slices.Compact(slices.DeleteFunc(parts, func(s string) bool { return s == "" })), ", ")
}
