// Package openmeteo asks Open-Meteo for reports and places, through the cache.
// Start at [Client.Reports].
package openmeteo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

const name = "Open-Meteo"

// A Result is a report, or an error and perhaps an expired report.
type Result = cache.Result[*report.Report]

// A Client reaches all of Open-Meteo's products.
type Client struct {
	hosts   map[*Product]*upstream.Host
	reports *cache.Store[*report.Report]
	places  *cache.Store[[]*place.Place]
}

// New returns a client of the free hosts, or of the paid ones if key is set.
func New(web *upstream.Client, disk *cache.Disk, key string) *Client {
	c := &Client{
		hosts:   map[*Product]*upstream.Host{},
		reports: cache.NewStore(disk, Parse),
		places:  cache.NewStore(disk, ParsePlaces),
	}
	for _, product := range products {
		provider := upstream.Provider{Name: name, Origin: "https://" + product.host, Patience: product.patience, Pause: pause}
		if key == "" {
			provider.Quotas = []upstream.Quota{{Cost: 600, Window: time.Minute}, {Cost: 5000, Window: time.Hour}, {Cost: 10000, Window: report.Day}}
		} else {
			provider.Origin, provider.Key = "https://"+paidPrefix+product.host, key
		}
		c.hosts[product] = web.Host(provider)
	}
	return c
}

// pause reads a 429, which carries no Retry-After.
func pause(reason string, now time.Time) time.Duration {
	switch {
	case strings.HasPrefix(reason, "Too many concurrent"):
		return 0
	case strings.HasPrefix(reason, "Hourly"):
		return now.Truncate(time.Hour).Add(time.Hour).Sub(now)
	case strings.HasPrefix(reason, "Daily"):
		return now.Truncate(report.Day).Add(report.Day).Sub(now)
	}
	return time.Minute
}

// Reports returns a result for each place. Those not cached share one request.
func (c *Client) Reports(ctx context.Context, q *Query, places []*place.Place) []Result {
	host := c.hosts[q.Product]
	ctx, cancel := host.Share(ctx)
	defer cancel()
	keys := make([]string, len(places))
	for i := range places {
		keys[i] = host.URL(q.path(places[i:i+1], "auto"))
	}
	return c.reports.GetAll(ctx, keys, func(ctx context.Context, missing []int) []Result {
		wanted := make([]*place.Place, len(missing))
		for n, i := range missing {
			wanted[n] = places[i]
		}
		return c.fetch(ctx, q, wanted)
	})
}

// fetch halves a batch that is refused, since one bad place fails all of it.
func (c *Client) fetch(ctx context.Context, q *Query, places []*place.Place) []Result {
	results, err := c.request(ctx, q, places, "auto")
	switch {
	case err == nil:
		return results
	case len(places) > 1 && (refusedZone(err) || NoData(err)):
		half := len(places) / 2
		return append(c.fetch(ctx, q, places[:half]), c.fetch(ctx, q, places[half:])...)
	case refusedZone(err):
		return []Result{c.fetchInOtherZone(ctx, q, places[0])}
	}
	return slices.Repeat([]Result{{Err: err}}, len(places))
}

func (c *Client) fetchInOtherZone(ctx context.Context, q *Query, p *place.Place) (result Result) {
	for _, zone := range slices.Compact([]string{p.Zone, report.SolarZone(p.Longitude), "GMT"}) {
		if zone == "" {
			continue
		}
		results, err := c.request(ctx, q, []*place.Place{p}, zone)
		if err == nil {
			results[0].Entry.Note = fmt.Sprintf("%s could not tell the time zone here, so %s is used.", name, zone)
			return results[0]
		}
		if result.Err = err; !refusedZone(err) {
			break
		}
	}
	return result
}

func (c *Client) request(ctx context.Context, q *Query, places []*place.Place, zone string) (results []Result, err error) {
	request := upstream.Request{Path: q.path(places, zone), Cost: q.cost() * float64(len(places))}
	err = c.hosts[q.Product].Get(ctx, request, func(reply upstream.Reply) error {
		bodies, err := Split(reply.Body)
		if err != nil {
			return err
		}
		if len(bodies) != len(places) {
			return errors.New("the reply is for another number of places")
		}
		results = make([]Result, len(bodies))
		for i, body := range bodies {
			r, err := Parse(body)
			if err != nil {
				return err
			}
			record := cache.NewRecord(body, reply.Clock, q.lifetime(reply.Clock.In(r.Zone)))
			results[i].Entry = &cache.Entry[*report.Report]{Record: record, Value: r}
		}
		return nil
	})
	return results, err
}

func refusedZone(err error) bool { return upstream.Refused(err, "Invalid timezone") }

// NoData reports whether err says that a product does not cover the place.
func NoData(err error) bool {
	return errors.Is(err, errNoCell) || upstream.Refused(err, "No data is available")
}
