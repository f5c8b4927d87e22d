// Package httpserve puts mcp-go's HTTP transports behind the checks that a
// shared server needs. Start at [Serve]; handler.go has a request's path.
package httpserve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

const (
	maxHeaderBytes = 32 << 10
	headerTime     = 10 * time.Second
	idleTime       = 2 * time.Minute
	// drainTime outlasts every tool's default time limit.
	drainTime = 55 * time.Second
	// closeTime lets the last replies leave before their streams are ended.
	closeTime = 100 * time.Millisecond
)

// Config is what [Serve] serves.
type Config struct {
	Options
	Protocol *server.MCPServer
	// Routes are further handlers by name, served at /name to the tokens that
	// allow that name.
	Routes map[string]http.Handler
	// Calling reports whether any tool call, resource read or prompt is running.
	Calling func() bool
	Log     *slog.Logger
}

// Serve serves until ctx ends, and then until open calls have finished.
func Serve(ctx context.Context, config Config) error {
	streams, endStreams := context.WithCancel(context.WithoutCancel(ctx))
	defer endStreams()
	web := &http.Server{
		BaseContext:       func(net.Listener) context.Context { return streams },
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTime,
		IdleTimeout:       idleTime,
		ErrorLog:          slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug),
	}
	h, err := newHandler(streams, config)
	if err != nil {
		return err
	}
	web.Handler = h
	scheme, serve := "http", web.Serve
	if config.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(config.TLSCert, config.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		h.origins.certificate = certificate.Leaf
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}}
		scheme, serve = "https", func(l net.Listener) error { return web.ServeTLS(l, "", "") }
	}
	listener, err := net.Listen("tcp", config.address())
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	config.Log.Info("listening", "url", scheme+"://"+listener.Addr().String()+"/mcp")
	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	config.Log.Info("stopping once open calls have finished")
	deadline, cancel := context.WithTimeout(streams, drainTime)
	defer cancel()
	go func() {
		for deadline.Err() == nil && config.Calling() {
			time.Sleep(closeTime / 10)
		}
		time.Sleep(closeTime)
		endStreams()
	}()
	last, giveUp := context.WithTimeout(context.WithoutCancel(ctx), drainTime+time.Second)
	defer giveUp()
	if err := web.Shutdown(last); errors.Is(err, context.DeadlineExceeded) {
		config.Log.Warn("closed connections that were still open")
		return web.Close()
	}
	return nil
}
