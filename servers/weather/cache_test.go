package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

// A restartable is a server on a cache folder that outlives it.
type restartable struct {
	*servertest.Session
	t    *testing.T
	mock *weathertest.Server
	dir  string
}

func beginRestartable(t *testing.T) (*weathertest.Server, *restartable) {
	dir := t.TempDir()
	mock, s := begin(t, "--cache-dir", dir)
	return mock, &restartable{s, t, mock, dir}
}

// restart ends the server, changes each file of its cache, and starts another.
func (r *restartable) restart(change func([]byte) []byte) {
	t, dir := r.t, r.dir
	t.Helper()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for _, path := range cacheFiles(t, dir) {
		content, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, change(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	r.Session = connect(t, r.mock, "--cache-dir", dir)
}

// restartAfter restarts the server with the cache as it will be after d.
func (r *restartable) restartAfter(d time.Duration) {
	t := r.t
	t.Helper()
	r.restart(func(content []byte) []byte {
		record, ok := cache.Decode(content)
		record.Fetched, record.Expires = record.Fetched.Add(-d), record.Expires.Add(-d)
		content, err := record.Encode()
		if !ok || err != nil {
			t.Fatalf("a cache file is damaged (%v)", err)
		}
		return content
	})
}

// waitForFiles waits for writes, which follow the answers.
func waitForFiles(t *testing.T, dir string, n int) {
	t.Helper()
	servertest.Eventually(t, "the cache's files", func() bool {
		paths, _ := filepath.Glob(filepath.Join(dir, "*.weather"))
		return len(paths) == n && !slices.ContainsFunc(paths, func(path string) bool {
			content, _ := os.ReadFile(path)
			_, whole := cache.Decode(content)
			return !whole
		})
	})
}

// atOnce makes n calls at the same time, all of which must succeed from Open-Meteo.
func atOnce(t *testing.T, n int, call func(i int) (*servertest.Session, args)) {
	var calls sync.WaitGroup
	for i := range n {
		s, arguments := call(i)
		calls.Go(func() {
			if reply, err := s.Try(t.Context(), "get_weather", arguments); err != nil || !strings.Contains(reply.Text, "Source: Open-Meteo") {
				t.Errorf("%v: %s (%v)", arguments, reply.Text, err)
			}
		})
	}
	calls.Wait()
}

func wantNo429(t *testing.T, mock *weathertest.Server) {
	t.Helper()
	for _, r := range mock.Requests("") {
		if r.Status == http.StatusTooManyRequests {
			t.Fatalf("%s was answered 429", r.Path)
		}
	}
}

func TestEachKindHasItsLifetime(t *testing.T) {
	for _, c := range []struct {
		tool, path string
		args       args
		lifetime   time.Duration
	}{
		{"get_weather", weathertest.Forecast, at("Paris"), 10 * time.Minute},
		{"get_forecast", weathertest.Forecast, at("Paris"), 30 * time.Minute},
		{"get_air_quality", weathertest.AirQuality, at("Paris"), time.Hour},
		{"get_marine_forecast", weathertest.Marine, at("Sydney"), time.Hour},
		{"get_history", weathertest.Archive, args{"location": "Paris", "start_date": "2020-01", "end_date": "2020-01"}, 30 * 24 * time.Hour},
		{"find_location", weathertest.Geocoding, args{"name": "Paris"}, 7 * 24 * time.Hour},
		{"get_alerts", weathertest.NWS, at("Miami"), time.Minute},
	} {
		t.Run(c.tool, func(t *testing.T) {
			mock, s := beginRestartable(t)
			s.Text(c.tool, c.args)
			s.Text(c.tool, c.args)
			s.restartAfter(c.lifetime - 40*time.Second)
			lacks(t, s.Text(c.tool, c.args), "fetched 0 s ago", "STALE")
			wantRequests(t, mock, c.path, 1)
			s.restartAfter(41 * time.Second)
			s.Text(c.tool, c.args)
			wantRequests(t, mock, c.path, 2)
		})
	}
}

func TestAForecastExpiresAtLocalMidnight(t *testing.T) {
	mock, s := begin(t)
	midnight := time.Date(2026, 7, 31, 22, 0, 0, 0, time.UTC)
	mock.SetClock(midnight.Add(-time.Second))
	s.Text("get_forecast", at("Paris"))
	mock.SetClock(midnight)
	servertest.Eventually(t, "a new week", func() bool { return strings.Contains(s.Text("get_forecast", at("Paris")), "Fri 2026-08-07|") })
	wantRequests(t, mock, weathertest.Forecast, 2)
}

func TestADamagedCacheFileIsAMiss(t *testing.T) {
	mock, s := beginRestartable(t)
	mock.SetValues("temperature_2m", always(12.5))
	s.Text("get_weather", at("1,2"))
	for i, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(b []byte) []byte { return b[:len(b)/2] },
		func(b []byte) []byte { return make([]byte, len(b)) },
		func(b []byte) []byte { return bytes.Replace(b, []byte(":12.5"), []byte(":92.5"), 1) },
		func(b []byte) []byte { return bytes.Replace(b, []byte("cache 1"), []byte("cache 2"), 1) },
	} {
		s.restart(damage)
		contains(t, s.Text("get_weather", at("1,2")), "temperature 12.5°C")
		wantRequests(t, mock, weathertest.Forecast, i+2)
	}
	s.restartAfter(-time.Hour) // the clock has been set back
	s.Text("get_weather", at("1,2"))
	wantRequests(t, mock, weathertest.Forecast, 7)
}

func TestAnUnusableCacheFolderCostsOnlySpeed(t *testing.T) {
	mock, s := begin(t, "--cache-dir", filepath.Join(servertest.Tree(t, map[string]string{"file": "x"}), "file", "cache"))
	s.Text("get_weather", at("1,2"))
	s.Text("get_weather", at("1,2"))
	wantRequests(t, mock, "", 1)
	servertest.Eventually(t, "a warning", func() bool { return strings.Contains(s.Stderr.String(), "check --cache-dir") })
}

func TestOneOriginsRepliesDoNotServeAnother(t *testing.T) {
	dir := t.TempDir()
	_, s := begin(t, "--cache-dir", dir)
	s.Text("get_weather", at("1,2"))
	waitForFiles(t, dir, 1)
	other := weathertest.Start(t)
	connect(t, other, "--cache-dir", dir).Text("get_weather", at("1,2"))
	wantRequests(t, other, "", 1)
}

func TestTwoInstancesShareOneCache(t *testing.T) {
	dir := t.TempDir()
	mock, first := begin(t, "--cache-dir", dir)
	both := []*servertest.Session{first, connect(t, mock, "--cache-dir", dir)}
	both[0].Text("get_weather", at("Paris"))
	waitForFiles(t, dir, 2)
	contains(t, both[1].Text("get_weather", args{"location": "paris", "units": "imperial"}), "°F")
	wantRequests(t, mock, "", 2)

	// Both write the same files at once, and a third finds them all whole.
	mock.SetDelay(2 * time.Millisecond)
	atOnce(t, 60, func(i int) (*servertest.Session, args) { return both[i%2], at(fmt.Sprint("10,", i/2)) })
	wantNo429(t, mock)
	waitForFiles(t, dir, 32)
	asked, third := len(mock.Requests("")), connect(t, mock, "--cache-dir", dir)
	atOnce(t, 30, func(i int) (*servertest.Session, args) { return third, at(fmt.Sprint("10,", i)) })
	wantRequests(t, mock, "", asked)
}

func TestTwentyCallsAtOnce(t *testing.T) {
	mock, s := begin(t)
	mock.SetDelay(20 * time.Millisecond)
	atOnce(t, 20, func(int) (*servertest.Session, args) { return s, at("Paris") })
	wantRequests(t, mock, "", 2)
	atOnce(t, 20, func(i int) (*servertest.Session, args) { return s, at(fmt.Sprint("Hamlet", i)) })
	atOnce(t, 20, func(i int) (*servertest.Session, args) { return s, at(fmt.Sprint("10,", i)) })
	wantNo429(t, mock)
}

func TestCancellingStopsARequestThatNoOneElseWaitsFor(t *testing.T) {
	mock, s := begin(t)
	arrived, dropped := make(chan struct{}), make(chan struct{})
	mock.Handle(weathertest.Marine, func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
		close(dropped)
	})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-arrived; cancel() }()
	if _, err := s.Try(ctx, "get_marine_forecast", at("1,2")); err == nil {
		t.Error("the cancelled call was answered")
	}
	<-dropped
	servertest.Eventually(t, "the audit line", func() bool { return strings.Contains(s.Stderr.String(), "outcome=cancelled") })
	mock.Handle(weathertest.Marine, nil)
	s.Text("get_marine_forecast", at("1,2"))
}
