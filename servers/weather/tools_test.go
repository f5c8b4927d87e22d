package main

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

func TestCompareMakesOneRequest(t *testing.T) {
	mock, s := begin(t)
	s.Text("get_weather", at("Berlin"))
	text := s.Text("compare_weather", args{"locations": []string{"Tokyo", "Xyzzy", "Berlin", "95,0", "Chicago", "tokyo", "0,-150"}})
	contains(t, text, "No row for Xyzzy: not_found", "No row for 95,0: invalid_argument")
	var got []string
	for _, row := range rowsOf(text) {
		got = append(got, strings.Join(strings.Split(row, "|")[1:3], " "))
	}
	const want = "Asia/Tokyo Fri 2026-07-31 18:15,Europe/Berlin Fri 2026-07-31 11:15,America/Chicago Fri 2026-07-31 04:15," +
		"Asia/Tokyo Fri 2026-07-31 18:15,Etc/GMT+10 Thu 2026-07-30 23:15"
	if strings.Join(got, ",") != want {
		t.Errorf("the rows are %q", got)
	}
	s.Text("get_weather", at("Chicago"))
	wantRequests(t, mock, weathertest.Forecast, 2)
	if asked := mock.Requests(weathertest.Forecast)[1].Query.Get("latitude"); asked != "35.6895,41.85,0" {
		t.Errorf("asked for %s, want only the places that were not cached, once each", asked)
	}
	contains(t, s.Fails(fault.NotFound, "compare_weather", args{"locations": []string{"Xyzzy", "Plugh"}}), "Xyzzy", "Plugh")
}

func TestCompareOnADate(t *testing.T) {
	mock, s := begin(t)
	mock.SetValues("temperature_2m_max", func(at time.Time) float64 { return float64(at.Add(12 * time.Hour).Day()) })
	for _, row := range rowsOf(s.Text("compare_weather", args{"locations": []string{"Rome", "Miami"}, "start_date": "2026-08-09"})) {
		if cells := strings.Split(row, "|"); cells[2] != "Sun 2026-08-09" || cells[5] != "9" {
			t.Errorf("not the 9th: %s", row)
		}
	}
	s.Fails(fault.InvalidArgument, "compare_weather", args{"locations": []string{"Rome"}, "start_date": "2026-12-24"})

	// It is still Thursday at the second place.
	var got []string
	for _, row := range rowsOf(s.Text("compare_weather", args{"locations": []string{"0,179", "0,-179"}, "start_date": "tomorrow", "days": 2})) {
		got = append(got, strings.Join(strings.Split(row, "|")[:3], "|"))
	}
	const want = "0,179|Etc/GMT-12|Sat 2026-08-01 ||Sun 2026-08-02 0,-179|Etc/GMT+12|Fri 2026-07-31 ||Sat 2026-08-01"
	if strings.Join(got, " ") != want {
		t.Errorf("the rows are %q", got)
	}
}

func TestAPlaceThatIsRefusedDoesNotFailTheRest(t *testing.T) {
	mock, s := begin(t)
	mock.RefuseZones("Asia/Tokyo")
	text := s.Text("compare_weather", args{"locations": []string{"Rome", "Tokyo", "Miami", "Cairo"}})
	contains(t, text, "|Europe/Rome|", "|Etc/GMT-9|", "|America/New_York|", "|Africa/Cairo|", "For Tokyo: Open-Meteo could not tell the time zone")
	wantRequests(t, mock, weathertest.MET, 0)
}

func TestHistoryIsSummarised(t *testing.T) {
	mock, s := begin(t)
	dayOfMonth := func(at time.Time) float64 { return float64(at.Add(12 * time.Hour).Day()) }
	mock.SetValues("temperature_2m_max", dayOfMonth)
	mock.SetValues("temperature_2m_min", func(at time.Time) float64 { return -dayOfMonth(at) })
	mock.SetValues("temperature_2m_mean", always(5))
	mock.SetValues("wind_speed_10m_max", always(20))
	mock.SetValues("snowfall_sum", always(0))
	mock.SetValues("precipitation_sum", func(at time.Time) float64 {
		switch noon := at.Add(12 * time.Hour); {
		case noon.Month() == time.March && noon.Day() > 1, noon.Month() == time.April:
			return math.NaN()
		case noon.Day() <= 3:
			return 2
		}
		return 0.5
	})
	history := func(start, end string) string {
		return s.Text("get_history", args{"location": "Cairo", "start_date": start, "end_date": end})
	}
	contains(t, history("2024-01-30", "2024-04"),
		"2024-01-30 to 2024-04-30 (92 days): mean 5°C", "precipitation 22 mm, wet days 4",
		"Coldest day 2024-01-31 (-31°C), hottest 2024-01-31 (31°C), wettest 2024-02-01 (2 mm)",
		"counts only its days within the range",
		"\nmonth|mean °C|mean low °C|mean high °C|lowest °C|highest °C|precipitation mm|wet days|max wind km/h|days with gaps\n"+
			"2024-01|5|-30.5|30.5|-31|31|1|0|20|0\n"+
			"2024-02|5|-15|15|-29|29|19|3|20|0\n"+
			"2024-03|5|-16|16|-31|31|2|1|20|30\n"+
			"2024-04|5|-15.5|15.5|-30|30|unknown|unknown|20|30")
	for _, c := range []struct {
		start, end, last string
		rows             int
	}{
		{"2024-02-29", "2024-02-29", "Thu 2024-02-29|", 1},
		{"2024-01", "2024-02", "Thu 2024-02-29|", 60},
		{"2020", "2024", "2024-12|", 60},
		{"1940", "2025", "2025|", 86},
	} {
		text := history(c.start, c.end)
		if rows := rowsOf(text); len(rows) != c.rows || !strings.HasPrefix(rows[c.rows-1], c.last) || strings.Contains(text, "counts only") {
			t.Errorf("%s to %s: want %d whole rows up to %s in\n%s", c.start, c.end, c.rows, c.last, text)
		}
	}
}

func TestHistoryEndsOnThePlacesToday(t *testing.T) {
	mock, s := begin(t)
	today := todayInUTC()
	mock.SetClock(today.Add(3 * time.Hour))
	day := func(offset int) string { return "\n" + today.AddDate(0, 0, offset).Format(dayLayout) + "|" }
	cairo := s.Call("get_history", args{"location": "Cairo", "start_date": "yesterday", "end_date": "2999"}).Text
	chicago := s.Call("get_history", args{"location": "Chicago", "start_date": "yesterday", "end_date": "2999"}).Text
	alone := s.Call("get_history", args{"location": "Chicago", "start_date": "yesterday"}).Text
	if !today.Equal(todayInUTC()) {
		t.Skip("midnight passed, so the server's clock and the mock's disagree")
	}
	contains(t, cairo, "its last week is provisional", day(-1), day(0))
	lacks(t, cairo, day(-2))
	contains(t, chicago, day(-2), day(-1))
	lacks(t, chicago, day(0))
	contains(t, alone, day(-2))
	lacks(t, alone, day(-1))
}

func TestUsualWeather(t *testing.T) {
	mock, s := begin(t)
	mock.SetClock(time.Now())
	noon := func(at time.Time) time.Time { return at.Add(12 * time.Hour) }
	mock.SetValues("temperature_2m_mean", func(at time.Time) float64 { return float64(noon(at).Month()) })
	mock.SetValues("temperature_2m_min", always(-1))
	mock.SetValues("temperature_2m_max", func(at time.Time) float64 { return float64(noon(at).Year() % 10) })
	mock.SetValues("wind_speed_10m_max", always(20))
	mock.SetValues("snowfall_sum", always(0))
	mock.SetValues("precipitation_sum", func(at time.Time) float64 {
		switch day := noon(at); {
		case day.Month() == time.May && day.Year()%2 == 0:
			return math.NaN()
		case day.Day() <= 3:
			return 2
		}
		return 0
	})
	text := s.Text("get_history", at("Cairo"))
	contains(t, text, "\nJan|1|-1|4.5|-1|9|6|3|20|0\n", "\nMay|5|-1|4.5|-1|9|6|3|20|155\n", "\nDec|12|")
	if len(rowsOf(text)) != 12 {
		t.Errorf("want twelve months in\n%s", text)
	}
}

func TestAirQualityBands(t *testing.T) {
	mock, s := begin(t)
	for i, c := range []struct {
		european, us float64
		want         string
	}{
		{20, 50, "European AQI 20 (good), US AQI 50 (good)"},
		{21, 101, "European AQI 21 (fair), US AQI 101 (unhealthy for sensitive groups)"},
		{100, 300, "European AQI 100 (very poor), US AQI 300 (very unhealthy)"},
		{101, 612, "European AQI 101 (extremely poor), US AQI 612 (hazardous)"},
	} {
		mock.SetValues("european_aqi", always(c.european))
		mock.SetValues("us_aqi", always(c.us))
		contains(t, s.Text("get_air_quality", at(fmt.Sprint("10,", i))), c.want, "Pollen: unknown")
	}
	mock.SetValues("grass_pollen", func(at time.Time) float64 { return float64(at.UTC().Hour()) })
	contains(t, s.Text("get_air_quality", at("Berlin")), "|grass pollen grains/m³\n", "(hazardous)|23\n")
	mock.SetValues("grass_pollen", func(at time.Time) float64 {
		if at.After(time.Date(2026, 8, 3, 0, 0, 0, 0, time.UTC)) { // the run ends at 02:00 on the last day
			return math.NaN()
		}
		return 7
	})
	contains(t, s.Text("get_air_quality", at("Rome"))+"\n", "|7\nMon 2026-08-03|", "(hazardous)|unknown\n")
	mock.SetValues("grass_pollen", always(0))
	contains(t, s.Text("get_air_quality", at("Paris")), "Pollen: none")
}

func TestMarineInland(t *testing.T) {
	mock, s := begin(t)
	contains(t, s.Fails(fault.NotFound, "get_marine_forecast", at("Berlin")), "no marine data for Berlin", "coast")
	mock.Respond(weathertest.Marine, http.StatusBadRequest, `{"error":true,"reason":"No data is available for this location"}`)
	contains(t, s.Fails(fault.NotFound, "get_marine_forecast", at("Munich")), "coast")
	mock.Respond(weathertest.Marine, http.StatusOK, `{"latitude":nan,"longitude":-nan,"utc_offset_seconds":0,"timezone":"GMT"}`)
	contains(t, s.Fails(fault.NotFound, "get_marine_forecast", at("Moscow")), "coast")
	wantRequests(t, mock, weathertest.Marine, 3)
}
