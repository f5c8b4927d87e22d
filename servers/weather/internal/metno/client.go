// Package metno asks MET Norway for forecasts, on its terms: no request before
// the last reply expires, and a conditional one after. Start at [Client.Forecast].
package metno

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

const (
	// Host is where the forecasts are.
	Host = "api.met.no"
	// Credit names the source as its licence asks.
	Credit = "MET Norway (https://api.met.no, CC BY 4.0)"
	// defaultLifetime serves when a reply has no Expires.
	defaultLifetime = 30 * time.Minute
	minLifetime     = time.Minute
)

type entry = cache.Entry[Forecast]

// A Client reaches MET Norway.
type Client struct {
	host  *upstream.Host
	store *cache.Store[Forecast]
}

// New returns a client that uses half of the 20 requests a second that MET
// Norway allows all installations together.
func New(web *upstream.Client, disk *cache.Disk) *Client {
	quotas := []upstream.Quota{{Cost: 10, Window: time.Second}}
	return &Client{web.Host(upstream.Provider{Name: "MET Norway", Origin: "https://" + Host, Quotas: quotas}), cache.NewStore(disk, Parse)}
}

// Forecast returns the forecast of a place, or an error and perhaps an expired one.
func (c *Client) Forecast(ctx context.Context, p *place.Place) cache.Result[Forecast] {
	ctx, cancel := c.host.Share(ctx)
	defer cancel()
	path := "/weatherapi/locationforecast/2.0/compact?lat=" + place.Degrees(p.Latitude) + "&lon=" + place.Degrees(p.Longitude)
	return c.store.Get(ctx, c.host.URL(path), func(ctx context.Context, expired *entry) (fetched *entry, err error) {
		request := upstream.Request{Path: path}
		if expired != nil {
			request.IfModifiedSince = expired.Modified
		}
		err = c.host.Get(ctx, request, func(reply upstream.Reply) (err error) {
			fetched, err = c.read(reply, expired)
			return err
		})
		return fetched, err
	})
}

func (c *Client) read(reply upstream.Reply, expired *entry) (*entry, error) {
	modified := reply.Header.Get("Last-Modified")
	if reply.Status == http.StatusNotModified && expired != nil {
		reply.Body, modified = expired.Body, expired.Modified
	}
	if reply.Status == http.StatusNonAuthoritativeInfo {
		slog.Warn("MET Norway is retiring this version of its API; update this server")
	}
	lifetime := defaultLifetime
	if expires, err := http.ParseTime(reply.Header.Get("Expires")); err == nil {
		lifetime = max(expires.Sub(reply.Clock), minLifetime)
	}
	record := cache.NewRecord(reply.Body, reply.Clock, lifetime)
	record.Modified = modified
	return c.store.Parse(record)
}
