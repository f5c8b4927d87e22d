package gateway

import (
	"bytes"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// connectTime allows for npx fetching a server on its first run.
	connectTime = 2 * time.Minute
	firstRetry  = 100 * time.Millisecond
	longRetry   = 30 * time.Second
	// steadyTime is how long a server must run for its next crash to count as its first.
	steadyTime = 10 * time.Second
	// restartWait is how long a call waits for a server that is down.
	restartWait = 5 * time.Second
	// maxLogLine bounds one line of a server's stderr in the log.
	maxLogLine = 4096
)

// A supervisor keeps one connection to a server up.
type supervisor struct {
	ctx     context.Context
	running *sync.WaitGroup
	server  string
	target  client.Target
	// unstartable, if set, is what is wrong with the target.
	unstartable error
	log         *slog.Logger
	// refresh reads the server's lists, after connecting and on a change.
	refresh func(context.Context, *client.Client) error
	// setUp hears whether the server is up.
	setUp func(bool)
	// tried is closed once the first attempt has ended, well or not.
	tried chan struct{}

	mu      sync.Mutex
	current *client.Client
	// replaced is closed when current is.
	replaced chan struct{}
}

func (s *supervisor) start() {
	s.tried, s.replaced = make(chan struct{}), make(chan struct{})
	markTried := sync.OnceFunc(func() { close(s.tried) })
	if s.unstartable != nil {
		s.log.Error("the server cannot start", "error", s.unstartable)
		markTried()
		return
	}
	s.running.Go(func() {
		delays := backoff.NewExponentialBackOff()
		delays.InitialInterval, delays.MaxInterval, delays.Multiplier = firstRetry, longRetry, 2
		for {
			started := time.Now()
			err := s.serve(markTried)
			if s.ctx.Err() != nil {
				return
			}
			if time.Since(started) > steadyTime {
				delays.Reset()
			}
			delay := delays.NextBackOff()
			s.log.Error("the server is down", "error", err, "retry_in", delay.Round(time.Millisecond))
			markTried()
			select {
			case <-time.After(delay):
			case <-s.ctx.Done():
				return
			}
		}
	})
}

// serve connects, and returns why the connection ended.
func (s *supervisor) serve(connected func()) error {
	changed := make(chan struct{}, 1)
	limited, cancel := context.WithTimeout(s.ctx, connectTime)
	defer cancel()
	c, err := client.Connect(limited, s.target, client.Options{
		Stderr:  &logWriter{log: s.log},
		OnStray: func(line string) { s.log.Warn("not a message", "stdout", line[:min(len(line), maxLogLine)]) },
		OnListChange: func(client.List) {
			select {
			case changed <- struct{}{}:
			default:
			}
		},
	})
	if err != nil {
		return err
	}
	defer c.Close()
	if err := s.refresh(s.ctx, c); err != nil {
		return err
	}
	s.replace(c)
	s.setUp(true)
	defer s.setUp(false)
	s.log.Info("the server is up", "revision", c.Server.Revision)
	connected()
	for {
		select {
		case <-changed:
			if err := s.refresh(s.ctx, c); err != nil && c.Err() == nil {
				s.log.Warn("kept the server's earlier lists", "error", err)
			}
		case <-c.Done():
			return c.Err()
		case <-s.ctx.Done():
			return nil
		}
	}
}

func (s *supervisor) replace(c *client.Client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.replaced)
	s.current, s.replaced = c, make(chan struct{})
}

// next returns a live connection, waiting for one until ctx ends.
func (s *supervisor) next(ctx context.Context) (*client.Client, error) {
	for {
		c, replaced := s.latest()
		if c != nil {
			return c, nil
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *supervisor) latest() (live *client.Client, replaced <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.Err() == nil {
		live = s.current
	}
	return live, s.replaced
}

// connection returns a live connection for a request. It waits out the first
// start, and soon gives up on a later one. Why a server is down stays in the
// log, as its stderr may hold secrets.
func (s *supervisor) connection(ctx context.Context) (*client.Client, error) {
	if c, _ := s.latest(); c != nil {
		return c, nil
	}
	select {
	case <-s.tried:
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(ctx, restartWait)
	defer cancel()
	c, err := s.next(ctx)
	if err != nil {
		return nil, fault.Unavailable.Errorf("the server %s is not running, and nothing was sent to it", s.server).
			Hint("The gateway keeps starting it, so try again later; its log has the cause")
	}
	return c, nil
}

// A logWriter logs each line of a server's stderr.
type logWriter struct {
	log     *slog.Logger
	partial []byte
}

func (w *logWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		w.partial = append(w.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(w.partial) >= maxLogLine {
			w.log.Info("stderr", "line", string(bytes.TrimSpace(w.partial)))
			w.partial = w.partial[:0]
		}
	}
	return len(p), nil
}
