package main

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/weather/internal/alerts"
	"github.com/mcpkit/mcpkit/servers/weather/internal/metno"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
)

// Whatever a parser accepts must be safe to show, so each target also words it.

func showEveryWay(t *testing.T, r *report.Report) {
	shown := reply{
		answer: &answer{page: common.NewPage(1 << 20), system: units.Imperial},
		Report: r, Now: recordedAt.In(r.Zone),
		place: &place.Place{},
	}
	shown.now(nowFields)
	shown.now(airNowFields)
	if days := r.Daily.Between(time.Time{}, recordedAt.AddDate(9000, 0, 0)); len(days) > 0 {
		shown.overview(days)
		shown.usualMonths(days)
		shown.summaries("month", "2006-01", report.Runs(days, time.Time.Month))
	}
	_ = shown.forecastTable(span{days: 16, hourly: true}, nil, hourFields) // there may be no such days
	if shown.forecastTable(span{days: 16}, dayFields, nil) == nil {
		if _, err := shown.chart(span{days: 3}); err != nil && !strings.Contains(err.Error(), "no forecast") {
			t.Fatal(err)
		}
	}
	if text := shown.result().Text; !utf8.ValidString(text) || strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
		t.Fatalf("shown as %s", text)
	}
}

func FuzzOpenMeteoReply(f *testing.F) {
	f.Add(syntheticReport)
	f.Add(`{"latitude":nan}`)
	f.Add(`[{"utc_offset_seconds":19800,"timezone":"Asia/Kolkata","hourly_units":{"snow_depth":"ft"},` +
		`"hourly":{"time":["2026-07-31T15:00","2026-07-31T16:00"],"temperature_2m":[-0.0,null],"precipitation":[1e2,3],"weather_code":[-1,99.5]},` +
		`"daily":{"time":["2026-07-31"],"sunrise":["2026-07-31T00:00"],"sunset":["2026-08-01T00:00"],"temperature_2m_max":[9999999],"precipitation_sum":[0]}}]`)
	f.Add(`{"utc_offset_seconds":0,"hourly":{"time":["2026-07-31T15:00","9999-01-01"],"temperature_2m":["9999-01-01",1],"precipitation":[1,1]},"daily":{"time":["2026-07-31"]}}`)
	f.Fuzz(func(t *testing.T, body string) {
		parts, _ := openmeteo.Split([]byte(body))
		for _, part := range parts {
			if r, err := openmeteo.Parse(part); err == nil {
				showEveryWay(t, r)
			}
		}
	})
}

func FuzzMETNorwayReply(f *testing.F) {
	f.Add(`{"properties":{"timeseries":[` +
		`{"time":"2026-07-31T17:00:00Z","data":{"instant":{"details":{"air_temperature":1}},"next_1_hours":{"summary":{"symbol_code":"lightssnowshowersandthunder_day"},"details":{"precipitation_amount":2}}}},` +
		`{"time":"2026-07-31T18:00:00Z","data":{"instant":{"details":{"wind_speed":3}},"next_6_hours":{"summary":{"symbol_code":"sleet"}}}},` +
		`{"time":"2026-08-01T00:00:00Z","data":null}]}}`)
	f.Fuzz(func(t *testing.T, body string) {
		if forecast, err := metno.Parse([]byte(body)); err == nil {
			showEveryWay(t, forecast.Report(recordedAt.In(report.LoadZone("Europe/Oslo"))))
		}
	})
}

func FuzzGeocoderReply(f *testing.F) {
	f.Add(`{"generationtime_ms":1}`)
	f.Add(`{"results":[null]}`)
	f.Add(`{"results":[{"name":"A|b\n","admin1":"\r","latitude":-90,"postcodes":["1"]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		places, _ := openmeteo.ParsePlaces([]byte(body))
		for _, p := range places {
			if text := placeText(p) + p.FullLabel() + p.Zone; strings.ContainsAny(text, "|\n") {
				t.Fatalf("%q would break a table", text)
			}
		}
	})
}

func FuzzAlertsReply(f *testing.F) {
	f.Add(`{"features":[]}`)
	f.Add(`{"features":[{"id":"a","properties":{"event":"A\n2. b","alert_name_en":"c","ends":null,"expires":"2026-07-31T05:00:00-07:00"}},null]}`)
	f.Fuzz(func(t *testing.T, body string) {
		american, errUS := alerts.ParseNWS([]byte(body))
		canadian, errCanada := alerts.ParseECCC([]byte(body), true)
		if (errUS == nil || errCanada == nil) && !strings.Contains(body, "[") {
			t.Fatal("a reply with no list of alerts was accepted")
		}
		for _, alert := range append(american, canadian...) {
			if text := alertText(alert, time.UTC); alert.Event == "" || strings.Count(text, "\n") > 4 {
				t.Fatalf("shown as %q", text)
			}
		}
	})
}

func FuzzDates(f *testing.F) {
	for _, text := range []string{"2024-02-29", "2024/2", "2024", "2024.1.2T10:00", "01/02/2024", "Fri, May 3rd 2024", "29 Feb", "this sat"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, last, err := parseDates("date", text, report.Date(recordedAt)); err == nil && (last.Before(first) || last.Year() != first.Year() || !report.Date(first).Equal(first)) {
			t.Fatalf("read as %s to %s", first, last)
		}
	})
}
