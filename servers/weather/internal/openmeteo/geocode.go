package openmeteo

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

const placesLifetime = 7 * report.Day

// Geocode is a [place.Geocoder]. Places do not move, so an expired list serves
// when no new one can be had.
func (c *Client) Geocode(ctx context.Context, s place.Search) ([]*place.Place, time.Time, error) {
	path := Geocoding.path + "?name=" + url.QueryEscape(strings.ToLower(s.Name)) + "&count=100&language=" + s.Language
	if s.CountryCode != "" {
		path += "&countryCode=" + s.CountryCode
	}
	result := c.hosts[Geocoding].Cached(ctx, c.places, path, placesLifetime)
	if result.Entry == nil {
		return nil, time.Time{}, upstream.Fault(fmt.Sprintf("look up %q (lat,lon needs no look-up)", s.Name), result.Err)
	}
	return result.Entry.Value, result.Entry.Fetched, nil
}

// ParsePlaces reads the geocoder's reply.
func ParsePlaces(body []byte) ([]*place.Place, error) {
	var reply struct {
		Results upstream.List[*place.Place] `json:"results"`
		// With no match, this is all that tells the reply from any other JSON.
		Took *float64 `json:"generationtime_ms"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	if reply.Results == nil && reply.Took == nil {
		return nil, errors.New("not a list of places")
	}
	for _, p := range reply.Results {
		if p == nil || p.Name == "" || math.Abs(p.Latitude) > 90 || math.Abs(p.Longitude) > 180 {
			return nil, errors.New("a place has no name or is off the map")
		}
		for _, text := range []*string{&p.Name, &p.Region, &p.District, &p.Country, &p.CountryCode, &p.Zone} {
			if strings.ContainsAny(*text, "|\r\n") { // these would break a table
				*text = strings.Join(strings.Fields(strings.ReplaceAll(*text, "|", " ")), " ")
			}
		}
	}
	return reply.Results, nil
}
