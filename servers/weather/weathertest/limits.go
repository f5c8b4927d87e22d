package weathertest

import (
	"context"
	"net/http"
	"strings"
	"time"
)

// maxQueued is how many requests Open-Meteo holds for one address, the one that it is serving included.
const maxQueued = 5

// A limit is one host's account of its client.
type limit struct {
	queued  int
	serving chan struct{}
	windows []window
}

// A window counts costs, and starts again at each multiple of its length.
type window struct {
	name   string
	length time.Duration
	most   float64
	start  time.Time
	spent  float64
}

func newLimit(path string) *limit {
	l := &limit{serving: make(chan struct{}, 1), windows: []window{
		{name: "Minutely", length: time.Minute, most: 600},
		{name: "Hourly", length: time.Hour, most: 5000},
		{name: "Daily", length: 24 * time.Hour, most: 10000},
	}}
	if path == MET {
		l.windows = []window{{name: "Secondly", length: time.Second, most: 20}}
	}
	return l
}

// limited calls answer one request at a time, if the host's limits allow.
func (s *Server) limited(ctx context.Context, w world, r Request, answer func() (response, float64)) response {
	if w.repeated != nil || r.Query.Has("apikey") || r.Path != MET && !strings.HasPrefix(r.Path, "/v1/") {
		sleep(ctx, w.delay)
		reply, _ := answer()
		return reply
	}
	var l *limit
	var full bool
	s.change(func() {
		if s.limits[r.Path] == nil {
			s.limits[r.Path] = newLimit(r.Path)
		}
		l = s.limits[r.Path]
		l.queued++
		full = l.queued > maxQueued
	})
	defer s.change(func() { l.queued-- })
	if full {
		return refusal(http.StatusTooManyRequests, "Too many concurrent requests")
	}
	l.serving <- struct{}{}
	defer func() { <-l.serving }()

	for i := range l.windows {
		win := &l.windows[i]
		// The real clock, since limits lift even while a test has stopped the providers'.
		if start := time.Now().Truncate(win.length); !start.Equal(win.start) {
			win.start, win.spent = start, 0
		}
		if win.spent >= win.most {
			return refusal(http.StatusTooManyRequests, "%s API request limit exceeded. Please try again later.", win.name)
		}
	}
	sleep(ctx, w.delay)
	reply, cost := answer()
	for i := range l.windows {
		l.windows[i].spent += cost
	}
	return reply
}

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
}
