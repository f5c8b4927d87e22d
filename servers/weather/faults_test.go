package main

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

const syntheticReport = `{"utc_offset_seconds":0,"timezone":"GMT","current":{"time":"2026-07-31T09:15","us_aqi":77}}`

func TestA200ThatIsNotDataIsNeverCachedOrShown(t *testing.T) {
	for name, body := range map[string]string{
		"a login page":    "<html>Wi-Fi login</html>",
		"nothing":         "",
		"other JSON":      `{"status":"ok"}`,
		"a broken stream": syntheticReport[:60] + "Unexpected error while streaming data: timeout",
		"a late failure":  syntheticReport + "Unexpected error while streaming data: timeout",
		"a short column":  `{"utc_offset_seconds":0,"hourly":{"time":["2026-07-31T09:00","2026-07-31T10:00"],"us_aqi":[77]}}`,
		"two places":      "[" + syntheticReport + "," + syntheticReport + "]",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			mock, s := begin(t, "--cache-dir", dir)
			mock.Respond(weathertest.AirQuality, http.StatusOK, body)
			mock.Respond(weathertest.Geocoding, http.StatusOK, body)
			for _, location := range []string{"1,2", "Paris"} {
				text := s.Fails(fault.Unavailable, "get_air_quality", at(location))
				contains(t, text, "not valid data")
				lacks(t, text, "77", "html", "Unexpected")
			}
			mock.Handle(weathertest.AirQuality, nil)
			contains(t, s.Text("get_air_quality", at("1,2")), "US AQI")
			if err := s.Close(); err != nil || len(cacheFiles(t, dir)) != 1 {
				t.Errorf("cached %v, want only the good reply (%v)", cacheFiles(t, dir), err)
			}
		})
	}
}

func TestRetriesAreBounded(t *testing.T) {
	mock, s := begin(t)
	for i, first := range []string{"Too many concurrent requests", "The service is overloaded"} {
		mock.Handle(weathertest.Forecast, func(w http.ResponseWriter, _ *http.Request) {
			mock.Handle(weathertest.Forecast, nil)
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[i])
			fmt.Fprintf(w, `{"error":true,"reason":%q}`, first)
		})
		contains(t, s.Text("get_weather", at(fmt.Sprint("1,", i))), "Source: Open-Meteo")
	}
	wantRequests(t, mock, weathertest.Forecast, 4)

	mock.Respond(weathertest.Marine, http.StatusBadGateway, "<html>")
	contains(t, s.Fails(fault.Unavailable, "get_marine_forecast", at("1,2")), "502", "Try again in 1 min")
	wantRequests(t, mock, weathertest.Marine, 3)
	s.Fails(fault.Unavailable, "get_marine_forecast", at("1,2"))
	wantRequests(t, mock, weathertest.Marine, 4) // a host that is down gets one try a call
	mock.Handle(weathertest.Marine, nil)
	s.Text("get_marine_forecast", at("1,2"))

	mock.Respond(weathertest.AirQuality, http.StatusBadRequest, `{"error":true,"reason":"Cannot initialize"}`)
	contains(t, s.Fails(fault.Unavailable, "get_air_quality", at("1,2")), "will be refused again")
	wantRequests(t, mock, weathertest.AirQuality, 1)
}

func TestA429IsObeyed(t *testing.T) {
	for reason, want := range map[string]string{"Minutely": "1 min", "Hourly": "40 min", "Daily": "14 h 40 min", "Retry-After": "5 min"} {
		t.Run(reason, func(t *testing.T) {
			mock, s := begin(t)
			mock.Handle(weathertest.Marine, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set(reason, "300")
				w.WriteHeader(http.StatusTooManyRequests)
				fmt.Fprintf(w, `{"error":true,"reason":"%s API request limit exceeded."}`, reason)
			})
			text := s.Fails(fault.Unavailable, "get_marine_forecast", at("1,2"))
			if reason != "Minutely" || !strings.HasSuffix(text, " s.") { // a slow machine sees 59 s
				contains(t, text, "Try again in "+want)
			}
			contains(t, s.Fails(fault.Unavailable, "get_marine_forecast", at("3,4")), "allows no more requests")
			wantRequests(t, mock, weathertest.Marine, 1)
		})
	}
}

func TestTheFreeQuotaIsNotExceeded(t *testing.T) {
	mock, s := begin(t)
	// Forty-five years cost more than a minute allows.
	s.Text("get_history", args{"location": "1,2", "start_date": "1980", "end_date": "2024"})
	contains(t, s.Fails(fault.Unavailable, "get_history", args{"location": "3,4", "start_date": "2020", "end_date": "2020"}), "allows no more requests", "Try again in")
	wantRequests(t, mock, weathertest.Archive, 1)
	contains(t, s.Text("get_weather", at("3,4")), "Source: Open-Meteo")
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	mock, s := begin(t)
	mock.Handle(weathertest.Marine, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		for spaces, err := []byte(strings.Repeat(" ", 1<<20)), error(nil); err == nil; err = packed.Flush() {
			_, _ = packed.Write(spaces) // Flush repeats its error
		}
	})
	contains(t, s.Fails(fault.Unavailable, "get_marine_forecast", at("1,2")), "more than 6 MiB")
	wantRequests(t, mock, weathertest.Marine, 1)
	if peak := servertest.PeakMemory(t, s.Cmd.Process.Pid); peak > 80<<20 && !servertest.HasRaceDetector() {
		t.Errorf("the server held %d MiB", peak>>20)
	}
}

func TestAReplyOfMillionsOfItemsIsRefused(t *testing.T) {
	mock, s := begin(t)
	list := "[" + strings.Repeat("{},", 2_000_000) + "{}]"
	mock.Respond(weathertest.Geocoding, http.StatusOK, `{"results":`+list+`}`)
	mock.Respond(weathertest.Forecast, http.StatusOK, list)
	mock.Respond(weathertest.MET, http.StatusOK, `{"properties":{"timeseries":`+list+`}}`)
	mock.Respond(weathertest.NWS, http.StatusOK, `{"features":`+list+`}`)
	for tool, location := range map[string]string{"get_air_quality": "Paris", "get_weather": "1,2", "get_alerts": "25.77,-80.19"} {
		contains(t, s.Fails(fault.Unavailable, tool, at(location)), "not valid data")
	}
	if peak := servertest.PeakMemory(t, s.Cmd.Process.Pid); peak > 150<<20 && !servertest.HasRaceDetector() {
		t.Errorf("the server held %d MiB", peak>>20)
	}
}

func TestRedirectsStayOnTheOrigin(t *testing.T) {
	mock, s := begin(t, "--api-key", "s3cret")
	other := weathertest.Start(t)
	mock.Respond("/moved", http.StatusOK, syntheticReport)
	mock.Handle(weathertest.AirQuality, http.RedirectHandler("/moved", http.StatusMovedPermanently).ServeHTTP)
	contains(t, s.Text("get_air_quality", at("1,2")), "US AQI 77")
	lacks(t, fmt.Sprint(mock.Requests("/moved")), "s3cret")
	mock.Handle(weathertest.AirQuality, http.RedirectHandler(other.URL, http.StatusFound).ServeHTTP)
	s.Fails(fault.Unavailable, "get_air_quality", at("3,4"))
	wantRequests(t, other, "", 0)
}

func TestForecastsFallBackToMETNorway(t *testing.T) {
	mock, s := beginRestartable(t)
	mock.Respond(weathertest.Forecast, http.StatusBadGateway, "")
	const said = "Open-Meteo answered 502 (Bad Gateway), so this is from MET Norway."
	contains(t, s.Text("get_weather", at("Paris")), said, "Source: MET Norway (", "Europe/Paris", "Now (Fri 2026-07-31 11:00)", "wind 18 km/h, from W", "gusts unknown")
	contains(t, s.Text("get_forecast", args{"location": "Paris", "days": 16, "chart": true}), said, "The forecast ends on Sat 2026-08-08.")
	contains(t, s.Text("get_forecast", args{"location": "Paris", "hourly": true}), "\n11:00|", "\n12:00|")
	wantRequests(t, mock, weathertest.MET, 1) // none before Expires

	s.restartAfter(weathertest.METLifetime)
	contains(t, s.Text("get_weather", at("Paris")), said, "wind 18 km/h")
	if r := mock.Requests(weathertest.MET)[1]; r.Status != http.StatusNotModified {
		t.Errorf("the second request, with %v, was answered %d", r.Header, r.Status)
	}
	contains(t, s.Text("compare_weather", args{"locations": []string{"Tokyo", "10.123456,-150"}}),
		said, "|Asia/Tokyo|", "|Etc/GMT+10|", "For 10.123456,-150: The time zone is estimated")
}

func TestAHungProviderLeavesTimeForTheFallback(t *testing.T) {
	mock, s := begin(t, "--timeout", "10s")
	mock.Handle(weathertest.Forecast, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	contains(t, s.Text("get_weather", at("1,2")), "Open-Meteo did not answer in time, so this is from MET Norway.")
}

func TestStaleDataIsMarkedAndThenGivenUp(t *testing.T) {
	mock, s := beginRestartable(t)
	for _, tool := range []string{"get_weather", "get_forecast", "get_air_quality"} {
		s.Text(tool, at("Paris"))
	}
	for _, path := range []string{weathertest.Forecast, weathertest.MET, weathertest.AirQuality, weathertest.Geocoding} {
		mock.Respond(path, http.StatusNotFound, "")
	}
	s.restartAfter(26 * time.Hour)
	const stale = "STALE: this is cached data from 26 h 0 min ago, because Open-Meteo answered 404"
	now := s.Text("get_weather", at("Paris"))
	contains(t, now, stale, "Last known (Fri 2026-07-31 11:15)", "Today (Sat 2026-08-01)")
	week := s.Text("get_forecast", at("Paris"))
	contains(t, week, stale, "sunset\nSat 2026-08-01|")
	air := s.Text("get_air_quality", at("Paris"))
	contains(t, air, stale, "Last known")
	lacks(t, now+air, "Now")

	s.restartAfter(-48 * time.Hour) // the clock has been set back, so the age is not known
	s.Fails(fault.Unavailable, "get_weather", at("Paris"))
	s.Fails(fault.Unavailable, "get_air_quality", at("Paris"))

	s.restartAfter(30 * 24 * time.Hour) // the place is still known
	contains(t, s.Fails(fault.Unavailable, "get_weather", at("Paris")), "for Paris, ", "Open-Meteo answered 404", "MET Norway answered 404", "Try again in 1 min")
	s.Fails(fault.Unavailable, "get_air_quality", at("Paris"))
	contains(t, s.Fails(fault.Unavailable, "get_weather", at("Rome")), "lat,lon needs no look-up")
}
