package bench

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

const weatherPeer = "open-meteo-mcp-server"

// weatherCommands returns both servers' commands, with every address on the mock.
func weatherCommands(b *testing.B) (mock *weathertest.Server, us, them func() *exec.Cmd) {
	mock = weathertest.Start(b)
	mock.Unlimit()
	// With no key, ours would hold itself to the free quota, which the peer ignores.
	us = func() *exec.Cmd { return ours(b, "weather", "--base-url", mock.URL, "--api-key", "bench") }
	them = func() *exec.Cmd {
		cmd := peer(b, weatherPeer, "dist/index.js")
		for _, api := range []string{"", "AIR_QUALITY_", "MARINE_", "ARCHIVE_", "SEASONAL_", "ENSEMBLE_", "GEOCODING_", "FLOOD_", "CLIMATE_"} {
			cmd.Env = append(cmd.Env, "OPEN_METEO_"+api+"API_URL="+mock.URL)
		}
		return cmd
	}
	return mock, us, them
}

// weatherVarying returns the side whose i-th call has the arguments that change(i) adds.
func weatherVarying(s *server, tool string, args servertest.Args, change func(i int) servertest.Args, want string) side {
	varying, calls := s.calling(tool, args, want), 0
	varying.run = func() ([]byte, time.Duration) {
		calls++
		next := change(calls)
		maps.Copy(next, args)
		return s.calling(tool, next).run()
	}
	return varying
}

// weatherLatitude is another for each call, so that nothing is cached.
func weatherLatitude(i int) float64 { return float64(100_000+i) / 1e4 }

// weatherAskedFor returns the variables of our last request, as the peer's arguments.
func weatherAskedFor(mock *weathertest.Server, sections string, args servertest.Args) servertest.Args {
	args["timezone"] = "auto"
	for section := range strings.FieldsSeq(sections) {
		args[section] = strings.Split(weatherLastRequest(mock).Query.Get(section), ",")
	}
	return args
}

// weatherMockAlone times our last request with no server between: the part of
// an uncached call that is the mock's and loopback's, which both sides pay.
func weatherMockAlone(b *testing.B, mock *weathertest.Server, last weathertest.Request, title string, n int) {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, mock.URL+last.Path+"?"+last.Query.Encode(), nil)
	if err != nil {
		b.Fatal(err)
	}
	request.Header = last.Header
	compare(b, title+", the mock alone", n, 0, side{
		name: "net/http",
		run: func() ([]byte, time.Duration) {
			started := time.Now()
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				b.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body) // only the time matters
			return body, time.Since(started)
		},
		check: func(body []byte) { servertest.Contains(b, string(body), "generationtime_ms") },
	})
}

func weatherLastRequest(mock *weathertest.Server) weathertest.Request {
	requests := mock.Requests("")
	return requests[len(requests)-1]
}

func BenchmarkWeatherLaunch(b *testing.B) {
	_, us, them := weatherCommands(b)
	m := compare(b, "weather, launch to tools/list", 10, 2,
		launching(b, "mcp-weather", us, "get_weather"), launching(b, weatherPeer, them, "weather_forecast"))
	atMost("KB of tools/list", float64(m[0].replyBytes)/1000, 10)
}

// BenchmarkWeatherReports has the peer ask for the variables that we show, over
// the days that the call asks for. The mock answers at once, so the times are
// the servers' and its own.
func BenchmarkWeatherReports(b *testing.B) {
	mock, ourCommand, theirCommand := weatherCommands(b)
	type args = servertest.Args
	for _, c := range []struct {
		title          string
		n              int
		tool           string
		args           args
		want           string
		peerTool       string
		sections       string
		peerArgs       args
		peerWant       string
		isWeekForecast bool
	}{
		{"get_weather", 2000, "get_weather", args{}, "Today (", "weather_forecast", "current daily", args{"forecast_days": 1}, "sunset", false},
		{"get_forecast, 7 days", 2000, "get_forecast", args{}, "|sunset", "weather_forecast", "daily", args{"forecast_days": 7}, "sunset", true},
		{"get_forecast, 2 days by hour", 600, "get_forecast", args{"hourly": true}, "23:00|", "weather_forecast", "hourly", args{"forecast_days": 2}, "T23:00", false},
		{"get_forecast, 16 days by hour (the peer cuts its reply)", 200, "get_forecast", args{"hourly": true, "days": 16}, "23:00|", "weather_forecast", "hourly", args{"forecast_days": 16}, "T23:00", false},
		{
			"get_history, a month", 600, "get_history",
			args{"start_date": "2024-01-01", "end_date": "2024-01-31"},
			"2024-01-31|",
			"weather_archive", "daily",
			args{"start_date": "2024-01-01", "end_date": "2024-01-31"},
			"2024-01-31", false,
		},
		{
			"get_history, 86 years (the peer cuts its reply)", 10, "get_history",
			args{"start_date": "1940", "end_date": "2025"},
			"\n2025|",
			"weather_archive", "daily",
			args{"start_date": "1940-01-01", "end_date": "2025-12-31"},
			"1940-01-01", false,
		},
		{"get_air_quality", 600, "get_air_quality", args{}, "US AQI", "air_quality", "current hourly", args{"forecast_days": 4}, "us_aqi", false},
		{"get_marine_forecast", 600, "get_marine_forecast", args{}, "max waves", "marine_weather", "current daily", args{"forecast_days": 7}, "wave_height_max", false},
	} {
		us, them := start(b, "mcp-weather", ourCommand()), start(b, weatherPeer, theirCommand())
		ourPoint := func(i int) args { return args{"location": fmt.Sprint(weatherLatitude(i), ",-30")} }
		theirPoint := func(i int) args { return args{"latitude": weatherLatitude(i), "longitude": -30} }
		named := args{"location": "Sydney, Australia"}
		maps.Copy(named, c.args)
		cached := us.calling(c.tool, named, c.want)
		reply, _ := cached.run()
		weatherMockAlone(b, mock, weatherLastRequest(mock), c.title, c.n)
		theirs := weatherVarying(them, c.peerTool, weatherAskedFor(mock, c.sections, c.peerArgs), theirPoint, c.peerWant)
		compare(b, c.title+", cached", c.n, 10, cached, theirs)
		compare(b, c.title+", uncached", c.n, 2, weatherVarying(us, c.tool, c.args, ourPoint, c.want), theirs)
		if c.isWeekForecast {
			atMost("KB of text", float64(len(textOf(b, reply)))/1000, 1.5)
		}
		us.stop()
		them.stop()
	}
}

func BenchmarkWeatherPlaces(b *testing.B) {
	mock, ourCommand, theirCommand := weatherCommands(b)
	us, them := start(b, "mcp-weather", ourCommand()), start(b, weatherPeer, theirCommand())
	type args = servertest.Args

	compare(b, "find_location, cached", 2000, 10,
		us.calling("find_location", args{"name": "Springfield"}, "Illinois"), them.calling("geocoding", args{"name": "Springfield"}, "Illinois"))
	hamlet := func(i int) args { return args{"name": fmt.Sprint("Hamlet", i)} }
	us.calling("find_location", hamlet(0)).run()
	weatherMockAlone(b, mock, weatherLastRequest(mock), "find_location, 100 places", 400)
	compare(b, "find_location, 100 places, uncached", 400, 2,
		weatherVarying(us, "find_location", args{"limit": 100}, hamlet, "Shire 99"), weatherVarying(them, "geocoding", args{"count": 100}, hamlet, "Shire 9"))

	for _, places := range []int{3, 50} {
		locations := func(i int) args {
			list := make([]string, places)
			for n := range list {
				list[n] = fmt.Sprint(weatherLatitude(i), ",", -places-n)
			}
			return args{"locations": list}
		}
		last := fmt.Sprint(",", 1-2*places, "|")
		cached := us.calling("compare_weather", locations(0), last)
		cached.run()
		theirs := them.calling("weather_forecast", weatherAskedFor(mock, "current daily", args{"latitude": 10, "longitude": -30, "forecast_days": 1}), "sunset")
		one := theirs.run
		theirs.run = func() (reply []byte, total time.Duration) { // the peer takes one place a call
			for range places {
				var took time.Duration
				reply, took = one()
				total += took
			}
			return reply, total
		}
		title := fmt.Sprintf("compare_weather, %d places", places)
		compare(b, title+", cached", 2000/places, 10, cached, theirs)
		compare(b, title+", uncached", 2000/places, 2, weatherVarying(us, "compare_weather", args{}, locations, last), theirs)
	}
}

// BenchmarkWeatherAlone times what the peer cannot do.
func BenchmarkWeatherAlone(b *testing.B) {
	_, ourCommand, _ := weatherCommands(b)
	us := start(b, "mcp-weather", ourCommand())
	type args = servertest.Args
	compare(b, "get_alerts, cached", 2000, 0, us.calling("get_alerts", args{"location": "Miami"}, "Hurricane Warning"))
	nearMiami := func(i int) args { return args{"location": fmt.Sprint("25.77,", float64(-801_900-i)/1e4)} }
	compare(b, "get_alerts at a point, uncached", 200, 0, weatherVarying(us, "get_alerts", args{}, nearMiami, "Hurricane Warning"))
	for _, days := range []int{2, 16} {
		chart := us.calling("get_forecast", args{"location": "Paris", "days": days, "chart": true})
		chart.check = func(reply []byte) { servertest.Contains(b, string(reply), `"image/png"`) }
		compare(b, fmt.Sprintf("get_forecast with a chart of %d days, cached", days), 40, 0, chart)
	}
}
