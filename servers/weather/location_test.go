package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

func TestTheRightPlaceIsNamed(t *testing.T) {
	_, s := begin(t)
	for want, locations := range map[string][]string{
		"Paris, Texas, United States (33.6609,-95.5555); time zone America/Chicago": {
			"Paris, Texas", "paris tx", "PARIS,TX,USA", "Paris Texas United States", "Paris (Texas)", "Paris, U.S.",
			"Paris, TX 75460", "\ufeff Paris ,\tTexas\r\n", "Paris, États-Unis", "75460-1234",
		},
		"Paris, Île-de-France, France":  {"Paris", "Paris, Ile de France", "Paris, Frankreich", "75001, France", "75001 Paris", "75001 Paris, France", "Paris 75001"},
		"White Plains, New York":        {"White Plains NY", "White Plains, N.Y.", "white plains new york"},
		"Chicago, Illinois":             {"Chicago, US", "60601", `"Chicago"`},
		"Addison, Texas":                {"75001 US"},
		"New York, United States":       {"New York", "New York, New York", "New York NY", "NYC"},
		"北京市, Beijing, China (39.9075,": {"北京", "北京市", "北京，中国"},
		"東京, Tokyo":                     {"東京"},
		"서울특별시":                         {"서울특별시"},
		"Москва, Moscow":                {"Москва", "москва, Россия"},
		"القاهرة":                       {"القاهرة"},
		"मुंबई":                         {"मुंबई"},
		"München, Bavaria":              {"München", "Munchen, Deutschland", "Mu\u0308nchen DE"},
		"Warszawa, Mazovia":             {"Warszawa", "warszawa, Poland"},
		"Warszawa, Ohio":                {"Warszawa OH"},
		"Oostende, Flanders":            {"Oostende, Belgium", "Oostende BE"},
		"Kos, South Aegean":             {"Kos"},
		"Kostroma":                      {"Kostr"},
		"Saint-Tropez":                  {"St Tropez", "Saint Tropez, France", "st. tropez france"},
		"St. Louis":                     {"Saint Louis", "St Louis MO"},
		"White Plains, Maryland":        {"White-Plains, MD"},
		"São Paulo, Brazil":             {"sao paulo, SP"},
		"Roma, Lazio":                   {"Roma", "Roma, Italy"},
		"Roma, Texas":                   {"Roma TX"},
		"Springfield, Minnesota":        {"Springfield, MN"},
		"Richmond, California":          {"Richmond, CA"},
		"Richmond, British Columbia":    {"Richmond, Canada", "Richmond BC"},
		"London, Ontario":               {"London, CA", "London, ON"},
		"London, England":               {"London, UK", "London England"},
		"Longyearbyen, Svalbard, SJ":    {"Longyearbyen"},
		"Stockholm, Sweden":             {"114 55"},
		"Hamlet, Shire 149, Belgium":    {"Hamlet, BE", "Hamlet Belgien"},
		"Hamlet, Shire 120, France":     {"Hamlet, Shire 120", "Hamlet, Shire 120, France"},
		"48.85,2.35; time zone Europe/Paris": {
			"48.85,2.35", " 48.85 , 2.35 ", "48.85 2.35", "(48.85, 2.35)", "48.85°N 2.35°E", "48,85; 2,35", "48°51′N 2°21′E", "48.850001,2.35",
		},
	} {
		for _, location := range locations {
			if text := s.Call("get_weather", at(location)).Text; !strings.HasPrefix(text, want) {
				t.Errorf("%q: want %q, got %s", location, want, text)
			}
		}
	}
}

func TestNamesakesAreListed(t *testing.T) {
	_, s := begin(t)
	text := s.Text("get_weather", at("Springfield"))
	contains(t, text, "Springfield, Missouri, United States (", "Other matches: Springfield, Illinois, United States; Springfield, Massachusetts")
	lacks(t, text, "Jackson")
	contains(t, s.Text("get_weather", at("75001")), "Other matches: Addison, Texas")
	contains(t, s.Text("get_weather", at("Hamlet")), "; 94 more in find_location")
	lacks(t, s.Text("get_weather", at("Toronto"))+s.Text("get_weather", at("Springfield, IL")), "Other matches")

	contains(t, s.Text("find_location", args{"name": "London"}), "\nLondon, Ontario, Canada|42.9834,-81.233|America/Toronto|346765\n")
	contains(t, s.Text("find_location", args{"name": "Hamlet"}), "[90 more: ")
	contains(t, s.Text("find_location", args{"name": "1,2"}), "1,2 is a point")
}

func TestACountryIsNotTakenForAPoint(t *testing.T) {
	mock, s := begin(t)
	const said = "This is only the midpoint of Romania"
	contains(t, s.Text("get_weather", at("Romania")), said)
	contains(t, s.Text("compare_weather", args{"locations": []string{"Rome", "Romania"}}), said)
	contains(t, s.Text("get_alerts", at("Romania")), notCovered)
	contains(t, s.Fails(fault.InvalidArgument, "get_alerts", at("Canada")), "Name a town")
	wantRequests(t, mock, weathertest.ECCC, 0)
}

func TestNoWordIsIgnored(t *testing.T) {
	mock, s := begin(t)
	for _, location := range []string{"Paris, Narnia", "Paris Narnia", "Paris, Texas, Canada", "Paris, NY"} {
		contains(t, s.Fails(fault.NotFound, "get_weather", at(location)), "one of: Paris, Île-de-France, France; Paris, Texas")
	}
	for _, location := range []string{"Xyzzy", "1000", "Paris&count=1"} {
		s.Fails(fault.NotFound, "get_weather", at(location))
	}
	for _, location := range []string{"West Virginia", "Texas", "Texas, USA", "texas us"} {
		contains(t, s.Fails(fault.NotFound, "get_weather", at(location)), "is a region")
	}
	mock.Respond(weathertest.Geocoding, http.StatusOK, `{"results":[{"id":1,"name":"California","admin1":"Maryland","country_code":"US","population":11857}]}`)
	contains(t, s.Fails(fault.NotFound, "get_weather", at("California")), "is a region")
	s.Text("find_location", args{"name": "California, MD"})
	// This geocoder gives Paris whatever it is asked.
	mock.Respond(weathertest.Geocoding, http.StatusOK, `{"results":[{"id":1,"name":"Lutetia","latitude":48.8,"longitude":2.3,"country_code":"FR"}]}`)
	s.Fails(fault.NotFound, "get_weather", at("Lutetia, Texas"))
	wantRequests(t, mock, weathertest.Forecast, 0)
}

func TestBadArgumentsCostNoRequest(t *testing.T) {
	mock, s := begin(t)
	for _, location := range []string{"91,0", "151.2,-33.9", "0,181", "1e99,0", "-48.85N, 2.35E", "???", " "} {
		s.Fails(fault.InvalidArgument, "get_weather", at(location))
	}
	s.Fails(fault.TooLarge, "get_weather", at(strings.Repeat("Paris ", 100_000)))
	s.Fails(fault.InvalidArgument, "get_forecast", args{"location": "Paris", "days": 17})
	s.Fails(fault.InvalidArgument, "get_forecast", args{"location": "Paris", "start_date": "soon"})
	s.Fails(fault.InvalidArgument, "compare_weather", args{"locations": []string{}})
	s.Fails(fault.InvalidArgument, "compare_weather", args{"locations": make([]string, 51)})
	for dates, want := range map[[2]string]string{
		{"2024-03-02", "2024-03-01"}: "is after end_date",
		{"1939-12-31", "1940-01-05"}: "begins in 1940",
		{"2999", "2999"}:             "get_forecast",
		{"01/02/2024", "2024-03-01"}: "can be 2024-02-01 or 2024-01-02",
		{"May", ""}:                  "usually like",
		{"", "2024"}:                 "needs a start_date",
		{"2023-02-01", "2023-02-29"}: "end_date",
	} {
		contains(t, s.Fails(fault.InvalidArgument, "get_history", args{"location": "Paris", "start_date": dates[0], "end_date": dates[1]}), want)
	}
	wantRequests(t, mock, "", 0)
}
