package main

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

func TestHoursAreTrueLocalTimes(t *testing.T) {
	for _, c := range []struct {
		name, location, now, date string
		hours                     int
		// want has each hour with its hour in UTC.
		want string
	}{
		{"clocks go back", "Toronto", "2026-10-30T12:00:00Z", "2026-11-01", 25, "Sun 2026-11-01,00:00=4,01:00=5,clocks change to UTC-05:00,01:00=6,02:00=7"},
		{"clocks go forward", "Toronto", "2026-03-06T12:00:00Z", "2026-03-08", 23, "00:00=5,01:00=6,clocks change to UTC-04:00,03:00=7"},
		{"days after a change", "Berlin", "2026-10-20T12:00:00Z", "2026-10-28", 24, "Wed 2026-10-28,00:00=23,01:00=0"},
		{"midnight is skipped", "Santiago", "2026-09-04T12:00:00Z", "2026-09-06", 23, "Sun 2026-09-06,01:00=4,02:00=5"},
		{"a half-hour zone", "Mumbai", "2026-07-31T09:20:00Z", "2026-08-01", 24, "Sat 2026-08-01,00:30=19,01:30=20"},
		{"today starts at this hour", "Tokyo", "2026-07-31T16:20:00Z", "", 23, "Sat 2026-08-01,01:00=16,02:00=17"},
	} {
		t.Run(c.name, func(t *testing.T) {
			mock, s := begin(t)
			now, _ := time.Parse(time.RFC3339, c.now)
			mock.SetClock(now)
			mock.SetValues("temperature_2m", func(at time.Time) float64 { return float64(at.UTC().Hour()) })
			text := s.Text("get_forecast", args{"location": c.location, "hourly": true, "days": 1, "start_date": c.date})
			var short []string
			for line := range strings.SplitSeq(text, "\n") {
				if cells := strings.Split(line, "|"); len(cells) > 2 {
					line = cells[0] + "=" + cells[2]
				}
				short = append(short, line)
			}
			contains(t, strings.Join(short, ","), c.want)
			if len(rowsOf(text)) != c.hours {
				t.Errorf("want %d hours in\n%s", c.hours, text)
			}
		})
	}
}

func TestSunTimes(t *testing.T) {
	mock, s := begin(t)
	mock.SetClock(time.Date(2026, 10, 23, 12, 0, 0, 0, time.UTC))
	var sunrises []string
	for _, row := range rowsOf(s.Text("get_forecast", args{"location": "Berlin", "start_date": "2026-10-24", "days": 2})) {
		sunrises = append(sunrises, row[len(row)-len("07:00|17:00"):][:2])
	}
	if want := []string{"08", "07"}; !slices.Equal(sunrises, want) {
		t.Errorf("the sun rises in hours %v around the clock change, want %v", sunrises, want)
	}
	mock.SetClock(time.Date(2026, 12, 20, 12, 0, 0, 0, time.UTC))
	contains(t, s.Text("get_weather", at("Longyearbyen")), "sunrise none (polar night), sunset none (polar night)")
}

func TestNullIsUnknown(t *testing.T) {
	mock, s := begin(t)
	mock.SetValues("temperature_2m", always(math.NaN()))
	mock.SetValues("weather_code", always(math.NaN()))
	mock.SetValues("temperature_2m_max", func(at time.Time) float64 {
		if at.After(recordedAt) {
			return math.NaN()
		}
		return 20
	})
	mock.SetValues("temperature_2m_min", always(-0.04))
	now := s.Text("get_weather", at("Paris"))
	contains(t, now, "11:15): weather unknown, temperature unknown, ", "2026-07-31): weather unknown, low 0°C, high 20°C")
	week := s.Text("get_forecast", at("Paris"))
	contains(t, week, "Unknown throughout: weather\n", "\nFri 2026-07-31|0|20|", "\nSat 2026-08-01|0|unknown|")
	lacks(t, now+week, "clear", "NaN")

	mock.SetValues("weather_code", always(42))
	contains(t, s.Text("get_weather", at("Rome")), "WMO code 42")
}

func TestBothUnitSystemsShareARequest(t *testing.T) {
	mock, s := begin(t)
	for variable, value := range map[string]float64{
		"temperature_2m": -10, "visibility": 8046.72, "snow_depth": 0.5, "snowfall_sum": 25.4, "precipitation_sum": 0.1,
		"wind_speed_10m": 100, "pressure_msl": 1013.25, "wave_height": 3, "ocean_current_velocity": 1.6,
	} {
		mock.SetValues(variable, always(value))
	}
	contains(t, s.Text("get_weather", at("Sydney")), "metric units",
		"temperature -10°C", "visibility 8.05 km", "snow depth 50 cm", "snowfall 25.4 cm", "precipitation 0.1 mm", "wind 100 km/h", "pressure 1013 hPa")
	imperial := args{"location": "Sydney", "units": "imperial"}
	contains(t, s.Text("get_weather", imperial), "imperial units",
		"temperature 14°F", "visibility 5 mi", "snow depth 19.7 in", "snowfall 10 in", "precipitation 0.004 in", "wind 62 mph", "pressure 29.92 inHg")
	wantRequests(t, mock, weathertest.Forecast, 1)
	contains(t, s.Text("get_forecast", imperial), "|low °F|high °F|precipitation in|chance %|snowfall in|max wind mph|")
	contains(t, s.Text("get_marine_forecast", imperial), "waves 9.8 ft", "current 1 mph", "|max waves ft|")
}

func TestARefusedZoneIsReplacedAndNamed(t *testing.T) {
	mock, s := beginRestartable(t)
	mock.RefuseZones("auto", "Europe/Rome")
	const said = "Open-Meteo could not tell the time zone here, so %s is used."
	contains(t, s.Text("get_weather", at("Tokyo")), "time zone Asia/Tokyo", fmt.Sprintf(said, "Asia/Tokyo"))
	contains(t, s.Text("get_weather", at("Rome")), "time zone Etc/GMT-1 (UTC+01:00)", fmt.Sprintf(said, "Etc/GMT-1"))
	contains(t, s.Text("get_weather", at("20,-150")), "(UTC-10:00)", fmt.Sprintf(said, "Etc/GMT+10"), "Today (Thu 2026-07-30)")
	s.restartAfter(0)
	asked := len(mock.Requests(""))
	contains(t, s.Text("get_weather", at("Rome")), fmt.Sprintf(said, "Etc/GMT-1"))
	wantRequests(t, mock, "", asked)
}

func TestForecastRange(t *testing.T) {
	mock, s := begin(t)
	if rows := rowsOf(s.Text("get_forecast", args{"location": "Paris", "days": 16})); len(rows) != 16 || !strings.HasPrefix(rows[15], "Sat 2026-08-15|") {
		t.Errorf("16 days are %q", rows)
	}
	contains(t, s.Text("get_forecast", args{"location": "Paris", "start_date": "2026/8/14"}), "The forecast ends on Sat 2026-08-15.")
	if text := s.Text("get_forecast", args{"location": "Paris", "start_date": "2026-07-30", "days": 2}); len(rowsOf(text)) != 1 {
		t.Errorf("yesterday and today are\n%s", text)
	} else {
		contains(t, text, "It is already Fri 2026-07-31 there", "\nFri 2026-07-31|")
	}
	for _, date := range []string{"2026-07-24", "2026-08-16"} {
		contains(t, s.Fails(fault.InvalidArgument, "get_forecast", args{"location": "Paris", "start_date": date}), "2026-07-31, which is today there, to 2026-08-15")
	}
	wantRequests(t, mock, weathertest.Forecast, 1)
}

func TestPagesJoinedEqualTheWhole(t *testing.T) {
	mock, whole := begin(t)
	paged := connect(t, mock, "--max-result-bytes", "3KiB")
	for tool, call := range map[string]args{
		"get_forecast":        {"location": "Paris", "hourly": true, "days": 16},
		"get_marine_forecast": {"location": "Sydney", "hourly": true, "days": 8},
		"get_history":         {"location": "Cairo", "start_date": "2020-02-10", "end_date": "2020", "by": "day"},
	} {
		want := rowsOf(whole.Text(tool, call))
		var got []string
		pages := 0
		for more := true; more; pages++ {
			text := paged.Text(tool, call)
			got = append(got, rowsOf(text)...)
			var date string
			_, date, more = strings.Cut(text, "[more: call again with start_date=")
			call["start_date"] = strings.TrimSuffix(date, "]")
		}
		if pages < 3 || !slices.Equal(got, want) {
			t.Errorf("%s: %d pages have %d rows, and the whole has %d", tool, pages, len(got), len(want))
		}
	}
	contains(t, connect(t, mock, "--max-result-bytes", "1KiB").Text("get_forecast", args{"location": "Paris", "hourly": true}), "raise --max-result-bytes")
}

// colours counts the pixels of each colour in a reply's picture.
func colours(t *testing.T, reply servertest.Reply) map[color.RGBA]int {
	t.Helper()
	block, ok := reply.Content[len(reply.Content)-1].(*mcp.ImageContent)
	if !ok || block.MIMEType != "image/png" || len(rowsOf(reply.Text)) == 0 {
		t.Fatalf("want a table and a PNG, got %s", reply.Text)
	}
	picture, err := png.Decode(bytes.NewReader(block.Data))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[color.RGBA]int{}
	for y := 120; y < 452; y++ { // below the headings
		for x := range picture.Bounds().Dx() {
			counts[color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)]++
		}
	}
	return counts
}

func TestChartShowsTheData(t *testing.T) {
	mock, s := begin(t)
	line, rain, snow := color.RGBA{212, 72, 40, 255}, color.RGBA{33, 113, 200, 255}, color.RGBA{170, 130, 220, 255}
	for i, c := range []struct {
		name                                 string
		days                                 int
		temperature, precipitation, snowfall float64
		want                                 [3]bool
	}{
		{"dry", 1, 30, 0, 0, [3]bool{true, false, false}},
		{"rain", 7, 10, 3, 0, [3]bool{true, true, false}},
		{"snow", 16, -20, 3, 2, [3]bool{true, false, true}},
		{"unknown", 3, math.NaN(), math.NaN(), math.NaN(), [3]bool{}},
	} {
		mock.SetValues("temperature_2m", always(c.temperature))
		mock.SetValues("precipitation", always(c.precipitation))
		mock.SetValues("snowfall", always(c.snowfall))
		counts := colours(t, s.Call("get_forecast", args{"location": fmt.Sprint("10,", i), "days": c.days, "chart": true}))
		if got := [3]bool{counts[line] > 800, counts[rain] > 5000, counts[snow] > 5000}; got != c.want {
			t.Errorf("%s: line, rain and snow are drawn %v, want %v", c.name, got, c.want)
		}
	}
}
