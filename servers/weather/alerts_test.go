package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

const (
	noAlerts     = "\nNone: no alerts are in force"
	notCovered   = "\nNot covered: "
	couldntCheck = "could not check alerts"
)

func TestNoneNotCoveredAndCouldNotCheckStayDistinct(t *testing.T) {
	mock, s := begin(t)
	for location, want := range map[string]string{
		"Toronto": noAlerts, "43.7,-79.4": noAlerts, "Chicago": noAlerts, "41.85,-87.65": noAlerts,
		"Berlin": notCovered, "52.5,13.4": notCovered, "19.4,-99.1": notCovered,
	} {
		contains(t, s.Text("get_alerts", at(location)), want)
	}
	wantRequests(t, mock, weathertest.ECCC, 2)

	for status, body := range map[int]string{
		http.StatusServiceUnavailable: "<html>", http.StatusOK: `{"title":"Maintenance"}`, http.StatusBadRequest: `{"detail":"Parameter \"status\" is invalid"}`,
	} {
		mock.Respond(weathertest.NWS, status, body)
		mock.Respond(weathertest.ECCC, status, body)
		for _, location := range []string{"Miami", "Halifax"} {
			contains(t, s.Fails(fault.Unavailable, "get_alerts", at(location)), couldntCheck)
		}
	}
	contains(t, s.Text("get_alerts", at("Rome")), notCovered)
}

func TestAlertsAtAPointOfUnknownCountry(t *testing.T) {
	mock, s := begin(t)
	mock.Respond(weathertest.Forecast, http.StatusNotFound, "")
	contains(t, s.Text("get_alerts", at("25.77,-80.19")), "time zone UTC", "Hurricane Warning")
	contains(t, s.Text("get_alerts", at("44.64,-63.57")), "wind warning")
	contains(t, s.Fails(fault.Unavailable, "get_alerts", at("43.7,-79.4")), couldntCheck)
}

func TestAlertsInForce(t *testing.T) {
	mock, s := begin(t)
	contains(t, s.Text("get_alerts", at("Miami")), "In force as of Fri 2026-07-31 05:20: 2",
		"1. Hurricane Warning (severity extreme), from Fri 2026-07-31 07:00, until Sat 2026-08-01 11:00\n",
		"Details: A synthetic hurricane.\nWhat to do: Take shelter.",
		"2. Air Quality Alert (severity unknown), no end given; the notice runs to Fri 2026-07-31 11:00")
	contains(t, connect(t, mock, "--language", "fr").Text("get_alerts", at("Halifax")), "1. avertissement de vent (severity orange)", "A synthetic gale.")
}

func TestAnOldAlertCheckIsNeverShown(t *testing.T) {
	mock, s := beginRestartable(t)
	contains(t, s.Text("get_alerts", at("Chicago")), noAlerts)
	s.restartAfter(61 * time.Second)
	mock.Respond(weathertest.NWS, http.StatusBadGateway, "")
	contains(t, s.Fails(fault.Unavailable, "get_alerts", at("Chicago")), couldntCheck)
}

func TestLongAlertsArePaged(t *testing.T) {
	mock, s := begin(t, "--max-result-bytes", "2KiB")
	var features []string
	for i, words := range []int{150, 1000, 10} {
		features = append(features, fmt.Sprintf(`{"id":"%d","properties":{"event":"Flood %[1]d","description":%q}}`, i, strings.Repeat("déjà ", words)))
	}
	cancelled := `{"id":"9","properties":{"event":"Gale","messageType":"Cancel"}}`
	mock.Respond(weathertest.NWS, http.StatusOK, `{"features":[`+strings.Join(append(features, features[0], cancelled), ",")+`]}`)
	page := func(offset int) string { return s.Text("get_alerts", args{"location": "Chicago", "offset": offset}) }
	contains(t, page(0), ": 3, most severe first", "1. Flood 0", "[more: call again with offset=1]")
	contains(t, page(1), "2. Flood 1", "[more: call again with offset=2]", "raise --max-result-bytes")
	contains(t, page(2), "3. Flood 2")
	lacks(t, page(2), "[more")
}
