package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

// A replay is a call that is answered with a recording of a real service.
type replay struct {
	// now is the providers' clock, if not recordedAt.
	now   string
	tool  string
	args  args
	wants []string
}

func hourlyOn(date string) args {
	return args{"location": "1,2", "hourly": true, "days": 1, "start_date": date}
}

var (
	point    = at("1,2")
	toronto  = at("Toronto")
	chicago  = at("Chicago")
	fourTown = args{"locations": []string{"1,1", "2,2", "3,3", "4,4"}}
)

var replays = map[string]replay{
	"airquality_berlin":              {"", "get_air_quality", point, []string{"11:00): European AQI 51 (moderate), US AQI 52 (moderate), PM2.5 10.4 µg/m³", "grass pollen"}},
	"airquality_toronto_null_pollen": {"", "get_air_quality", point, []string{"European AQI 14 (good), US AQI 29 (good)", "Pollen: unknown"}},
	"archive_brasilia_daily":         {"", "get_history", args{"location": "1,2", "start_date": "2022-12-29", "end_date": "2023-01-08"}, []string{"(11 days)", "date|high °C\n", "Coldest day unknown"}},
	// These two are the archive's, served as forecasts to show their hours.
	"archive_toronto_dst_fall":      {"2025-11-01T12:00:00Z", "get_forecast", hourlyOn("2025-11-02"), []string{"\nclocks change to UTC-05:00\n01:00|"}},
	"archive_toronto_dst_spring":    {"2026-03-07T12:00:00Z", "get_forecast", hourlyOn("2026-03-08"), []string{"\nclocks change to UTC-04:00\n03:00|"}},
	"eccc_alerts_heat":              {"", "get_alerts", at("Halifax"), []string{"1. heat warning (severity yellow), from Wed 2026-08-05 15:37, until Sat 2026-08-08 19:00", "Annapolis County"}},
	"eccc_alerts_none":              {"", "get_alerts", toronto, []string{noAlerts}},
	"error_400_bad_unit":            {"", "get_weather", point, []string{"answered 400 (Cannot initialize TemperatureUnit", "from MET Norway"}},
	"error_400_bad_variable":        {"", "get_weather", point, []string{"answered 400 (Cannot initialize Surface", "from MET Norway"}},
	"forecast_andes_7d_snow":        {"", "get_weather", args{"location": "1,2", "units": "imperial"}, []string{"heavy snow showers, temperature 25.2°F", "visibility 2.76 mi"}},
	"forecast_kampala_2d":           {"2026-07-30T21:00:00Z", "get_forecast", hourlyOn(""), []string{"for the time up to each row", "\n10:00|light drizzle|"}},
	"forecast_miami_7d_thunder":     {"", "get_forecast", point, []string{"Sun 2026-08-02|thunderstorm|", "Mon 2026-08-03|strong thunderstorm (hail possible)|"}},
	"forecast_multi_location":       {"", "compare_weather", fourTown, []string{"1,1|GMT|Tue 2026-10-06 08:30|15.9|2\n", "4,4|GMT|Tue 2026-10-06 08:30|10.3|9"}},
	"forecast_svalbard_polar_day":   {"", "get_weather", point, []string{"Arctic/Longyearbyen", "sunrise none (polar day)"}},
	"forecast_toronto_16d_nulls":    {"", "get_forecast", args{"location": "1,2", "days": 16}, []string{"sunset\nFri 2026-07-31|", "Sat 2026-08-15|unknown|unknown|unknown|"}},
	"forecast_toronto_null_columns": {"", "get_weather", point, []string{"temperature 17.7°C", "visibility unknown", "UV index unknown"}},
	"geocode_empty":                 {"", "get_weather", toronto, []string{"not_found: no place matches"}},
	"geocode_get_by_id":             {"", "get_weather", toronto, []string{"Toronto, Ontario, Canada (43.7064,-79.3986)"}},
	"geocode_kigali":                {"", "find_location", args{"name": "Kigali, Gisagara"}, []string{"population\nKigali, Gisagara District, Southern Province, Rwanda|-2.7873,29.7196|Africa/Kigali|unknown"}},
	"geocode_paris_fr_tx":           {"", "get_weather", at("Paris, Lamar, TX"), []string{"Paris, Texas, United States ("}},
	"geocode_springfield":           {"", "get_weather", at("Springfield"), []string{"Springfield, Missouri, United States (", "Other matches: Springfield, Illinois", "Tennessee, United States; Springfield, Kentucky"}},
	"geocode_toronto":               {"", "get_weather", at("Toronto, SD"), []string{"Toronto, South Dakota, United States ("}},
	"marine_lake_null_column":       {"2026-11-19T23:00:00Z", "get_marine_forecast", hourlyOn(""), []string{"water, current", "time|waves m\nFri 2026-11-20\n00:00|"}},
	"marine_porquerolles_hourly":    {"2026-04-26T00:00:00Z", "get_marine_forecast", hourlyOn(""), []string{"time|waves m|from|period s|swell m|current km/h|towards\n"}},
	"marine_stockholm_current":      {"2026-06-21T11:00:00Z", "get_marine_forecast", point, []string{"Now (Sun 2026-06-21 11:00): waves unknown", "water 20.2°C"}},
	"marine_sydney_feet":            {"2023-01-01T00:00:00Z", "get_marine_forecast", args{"location": "1,2", "units": "imperial"}, []string{"max waves ft\nSun 2023-01-01|3.7\n"}},
	"metno_compact_toronto":         {"", "get_forecast", args{"location": "Toronto", "days": 16}, []string{"ends on Sat 2026-08-08", "Sun 2026-08-02|heavy rain|20|23.7|48.4|"}},
	"metno_complete_london_with_headers": {
		"2020-07-20T11:44:31Z", "get_weather", at("London"), []string{"Now (Mon 2020-07-20 12:00): clear, temperature 18.8°C"},
	},
	"nws_alerts_expires_before_ends": {"", "get_alerts", chicago, []string{"1. Heat Advisory (severity moderate)", "until Fri 2026-08-07 01:00"}},
	"nws_alerts_four":                {"", "get_alerts", chicago, []string{"1. Heat Advisory", "4. Air Quality Alert (severity unknown)", "no end given"}},
	"nws_alerts_none":                {"", "get_alerts", chicago, []string{noAlerts}},
	"nws_alerts_out_of_bounds":       {"", "get_alerts", chicago, []string{notCovered}},
	"nws_alerts_severe":              {"", "get_alerts", chicago, []string{"(severity severe)"}},
}

// serve has the mock answer with a recording, at the path that its name tells.
func serve(t *testing.T, mock *weathertest.Server, file string) {
	name := strings.TrimSuffix(filepath.Base(file), ".json")
	kind, _, _ := strings.Cut(name, "_")
	path, status := map[string]string{
		"airquality": weathertest.AirQuality, "archive": weathertest.Archive, "eccc": weathertest.ECCC, "geocode": weathertest.Geocoding,
		"marine": weathertest.Marine, "metno": weathertest.MET, "nws": weathertest.NWS,
	}[kind], http.StatusOK
	if path == "" || strings.Contains(name, "_dst_") {
		path = weathertest.Forecast
	}
	if kind == "error" || name == "nws_alerts_out_of_bounds" {
		status = http.StatusBadRequest
	}
	if kind == "metno" {
		mock.Respond(weathertest.Forecast, http.StatusNotFound, "")
	}
	mock.Replay(path, status, file)

	body, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var wrapper struct {
		Data jsontext.Value `json:"data"`
	}
	if name == "geocode_get_by_id" { // one result of a search, on its own
		mock.Respond(path, status, `{"results":[`+string(body)+`]}`)
	} else if json.Unmarshal(body, &wrapper) == nil && wrapper.Data != nil {
		mock.Respond(path, status, string(wrapper.Data))
	}
}

func TestEveryRecording(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(servertest.Data(t, "weather"), "*.json"))
	if err != nil || len(files) != len(replays) {
		t.Fatalf("%d recordings for %d replays (%v)", len(files), len(replays), err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		t.Run(name, func(t *testing.T) {
			mock, s := begin(t)
			r := replays[name]
			if now, err := time.Parse(time.RFC3339, r.now); err == nil {
				mock.SetClock(now)
			}
			serve(t, mock, file)
			contains(t, s.Call(r.tool, r.args).Text, r.wants...)
		})
	}
}
