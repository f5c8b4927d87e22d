package main

import (
	"encoding/json/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

type args = servertest.Args

const binary = "servers/weather"

var (
	contains = servertest.Contains
	lacks    = servertest.Lacks
	// recordedAt is when most recordings were made: 05:20 on a Friday in Toronto, 11:20 in Paris.
	recordedAt = time.Date(2026, 7, 31, 9, 20, 0, 0, time.UTC)
)

// newMock also marks the test as parallel.
func newMock(t *testing.T) *weathertest.Server {
	t.Parallel()
	mock := weathertest.Start(t)
	mock.SetClock(recordedAt)
	return mock
}

func connect(t *testing.T, mock *weathertest.Server, flags ...string) *servertest.Session {
	return servertest.Start(t, binary, append(flags, "--base-url", mock.URL)...)
}

func begin(t *testing.T, flags ...string) (*weathertest.Server, *servertest.Session) {
	mock := newMock(t)
	return mock, connect(t, mock, flags...)
}

func at(location string) args { return args{"location": location} }

func always(value float64) func(time.Time) float64 { return func(time.Time) float64 { return value } }

func wantRequests(t *testing.T, mock *weathertest.Server, path string, want int) {
	t.Helper()
	if got := len(mock.Requests(path)); got != want {
		t.Errorf("%d requests to %q, want %d", got, path, want)
	}
}

// rowsOf returns the lines of a table, without its heading.
func rowsOf(text string) (rows []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Contains(line, "|") {
			rows = append(rows, line)
		}
	}
	return rows[min(1, len(rows)):]
}

// callEveryTool checks what holds of any true answer, so the live test shares it.
func callEveryTool(t *testing.T, s *servertest.Session) {
	const credit = "Open-Meteo (https://open-meteo.com, CC BY 4.0), fetched "
	for _, c := range []struct {
		tool  string
		args  args
		rows  int
		wants []string
	}{
		{"get_weather", at("Paris"), 0, []string{"France", "Europe/Paris", "metric units", credit, "\nNow (", "°C", "\nToday ("}},
		{"get_weather", at("White Plains NY"), 0, []string{"White Plains, New York", credit}},
		{"get_weather", at("北京"), 0, []string{"(39.9", "Asia/Shanghai", credit}},
		{"get_forecast", args{"location": "Paris, Texas", "units": "imperial"}, 7, []string{"America/Chicago", "high °F", credit}},
		{"get_forecast", args{"location": "Tokyo", "days": 3, "chart": true}, 3, []string{"Asia/Tokyo", credit}},
		{"compare_weather", args{"locations": []string{"Rome", "Chicago, US"}}, 2, []string{"Europe/Rome", "America/Chicago", credit}},
		{"get_history", args{"location": "Berlin", "start_date": "2020", "end_date": "2020"}, 12, []string{"(366 days)", credit}},
		{"get_air_quality", at("Berlin"), 4, []string{"European AQI", "PM2.5", "CAMS", credit}},
		{"get_marine_forecast", args{"location": "-33.9,151.4", "days": 3}, 3, []string{"max waves m", credit}},
		{"get_alerts", at("Chicago, US"), 0, []string{"National Weather Service", "force as of"}},
		{"get_alerts", at("Toronto"), 0, []string{"Climate Change Canada", "force as of"}},
		{"find_location", args{"name": "Springfield", "limit": 3}, 3, []string{"United States", "GeoNames"}},
	} {
		text := s.Text(c.tool, c.args)
		contains(t, text, c.wants...)
		if c.rows > 0 && len(rowsOf(text)) != c.rows {
			t.Errorf("%s %v: want %d rows in\n%s", c.tool, c.args, c.rows, text)
		}
	}
}

func TestEveryToolInBothEras(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		mock := newMock(t)
		callEveryTool(t, servertest.Host{Revision: revision}.Start(t, servertest.Command(t, binary, "--base-url", mock.URL)))
		for _, r := range mock.Requests("") {
			if r.Status != http.StatusOK {
				t.Errorf("%s %v was answered %d", r.Path, r.Query, r.Status)
			}
		}
	})
}

func TestFewTokens(t *testing.T) {
	mock, s := begin(t)
	mock.SetValues("weather_code", always(96))
	mock.SetValues("snowfall_sum", always(12.3))
	if text := s.Text("get_forecast", at("Springfield")); len(text) >= 1500 {
		t.Errorf("the wordiest week takes %d bytes:\n%s", len(text), text)
	}
	list, err := s.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if encoded, err := json.Marshal(list.Tools); err != nil || len(encoded) >= 10_000 || len(list.Tools) != 8 {
		t.Errorf("%d tools take %d bytes (%v)", len(list.Tools), len(encoded), err)
	}
}

func TestSettings(t *testing.T) {
	mock, s := begin(t, "--units", "imperial", "--default-location", "Munich, Bavaria", "--language", "de-AT")
	contains(t, s.Text("get_weather", nil), "München, Bavaria", "imperial units", "°F")
	contains(t, s.Text("get_weather", args{"location": "Rome", "units": "metric"}), "Rome", "°C")
	list, err := s.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		if tool.Name == "get_weather" {
			contains(t, tool.Description, `defaults to "Munich, Bavaria"`)
		}
	}
	contains(t, connect(t, mock).Fails(fault.InvalidArgument, "get_weather", nil), "location is needed")
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{
		{"--base-url", "localhost:8080"},
		{"--base-url", "http://user:secret@127.0.0.1"},
		{"--base-url", "http://127.0.0.1/?apikey=secret"},
		{"--language", "German please"},
		{"--units", "kelvin"},
	} {
		line := servertest.Refused(t, servertest.Command(t, binary, flags...))
		contains(t, line, flags[0])
		lacks(t, line, "secret")
	}
}

func TestKeyStaysSecret(t *testing.T) {
	const key = "s3cret/k+y"
	dir := t.TempDir()
	mock, s := begin(t, "--api-key", key, "--cache-dir", dir, "--log-level", "debug")
	mock.RequireKey(key)
	seen := s.Text("get_weather", at("Paris")) + s.Text("get_alerts", at("Chicago"))

	mock.Handle(weathertest.Forecast, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_ = json.MarshalWrite(w, map[string]string{"reason": "no " + r.URL.RawQuery[len(r.URL.RawQuery)-30:] + " " + key})
	})
	seen += s.Text("get_weather", at("Rome"))
	mock.Handle(weathertest.Marine, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	seen += s.Fails(fault.Unavailable, "get_marine_forecast", at("Sydney"))
	mock.RequireKey("another")
	denied := s.Fails(fault.Denied, "get_air_quality", at("Paris"))
	contains(t, denied, "--api-key")

	described, err := servertest.Command(t, binary, "--api-key", key, "--describe").Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	seen += denied + string(described) + s.Stderr.String()
	for _, path := range cacheFiles(t, dir) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		seen += path + string(content)
	}
	contains(t, seen, "[key]", "could not be reached", "tool=get_air_quality", `"Paris"`)
	lacks(t, seen, "s3cret")
	for _, r := range mock.Requests("") {
		if r.Query.Has("apikey") != strings.HasPrefix(r.Path, "/v1/") {
			t.Errorf("%s: the key must go to Open-Meteo and only there", r.Path)
		}
	}
}

func cacheFiles(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.weather"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing is cached in %s (%v)", dir, err)
	}
	return paths
}
