// Package gateway serves many MCP servers as one. Start at [Server].
//
// Each entry of the config is an upstream, kept running by a supervisor. What
// the upstreams list is published as proxies on a pkg/common server, so tokens,
// limits and audit are that package's.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
)

// firstListTime is how long the gateway holds its first reply for servers that
// are starting, since some hosts list tools only once. Hosts wait at least 10 s.
const firstListTime = 7 * time.Second

type settings struct {
	Config string `flag:"config" value:"FILE" help:"The servers, as an mcpServers file"`
	Lazy   bool   `flag:"lazy" help:"Offer only search_tools and call_tool, to spare the model's context"`
}

type gateway struct {
	settings  settings
	rt        *common.Runtime
	upstreams []*upstream
	metrics   *metrics
	running   sync.WaitGroup
	// publishing keeps an older set of lists from replacing a newer one.
	publishing sync.Mutex
}

// Server returns the gateway's declaration.
func Server() common.Server {
	g := &gateway{metrics: newMetrics()}
	return common.Server{
		Name:        "gateway",
		Command:     "mcpkit gateway",
		Description: "Serves the servers of an mcpServers file as one, with tools named server__tool.",
		ExampleArgs: []string{"gateway", "--config", "/path/to/servers.json"},
		Settings:    &g.settings,
		Tools:       lazyTools(),
		Live:        true,
		Subscribe:   g.subscribe,
		Start:       g.start,
		Stop:        g.running.Wait,
		MayOffer:    g.mayOffer,
		Observe:     g.metrics.observe,
		Routes:      map[string]http.Handler{"metrics": g.metrics.handler()},
	}
}

func (g *gateway) start(ctx context.Context, rt *common.Runtime) error {
	if g.settings.Config == "" {
		return errors.New("name the servers with --config FILE")
	}
	entries, err := loadConfig(g.settings.Config, slices.Concat(rt.OwnFiles(), rt.PrivateFiles()))
	if err != nil {
		return err
	}
	g.rt = rt
	for _, entry := range entries {
		g.upstreams = append(g.upstreams, newUpstream(ctx, g, entry))
	}
	for _, u := range g.upstreams {
		u.shared.start()
	}
	patience, cancel := context.WithTimeout(ctx, firstListTime)
	defer cancel()
	for _, u := range g.upstreams {
		select {
		case <-u.shared.tried:
		case <-patience.Done():
			if !u.hasListed() {
				slog.Warn("the server is still starting; its tools will follow", "server", u.name)
			}
		}
	}
	return nil
}

func (g *gateway) mayOffer(tool string) bool {
	return slices.ContainsFunc(g.upstreams, func(u *upstream) bool { return u.vouchFor(tool) })
}
