// Package source gets the best report that can be had: Open-Meteo's, else MET
// Norway's, else an expired one. Start at [Sources.Reports].
package source

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/internal/metno"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

// maxStale is the age beyond which only history is still worth showing.
const maxStale = 48 * time.Hour

// A Result is a report with where it came from, or else Err.
type Result struct {
	*report.Report
	Credit string
	Age    time.Duration
	// Now is the present in the report's zone.
	Now time.Time
	// Stale says that the report is past its lifetime.
	Stale bool
	// Notes are sentences that the reader must see.
	Notes []string
	Err   error
}

// Today returns the local date.
func (r *Result) Today() time.Time { return report.Date(r.Now) }

// Sources are the providers of reports.
type Sources struct {
	OpenMeteo *openmeteo.Client
	MET       *metno.Client
}

// Reports returns a result for each place.
func (s Sources) Reports(ctx context.Context, q *openmeteo.Query, places ...*place.Place) []Result {
	results := make([]Result, len(places))
	var fallbacks sync.WaitGroup
	for i, primary := range s.OpenMeteo.Reports(ctx, q, places) {
		switch {
		case primary.Err == nil:
			results[i] = fromOpenMeteo(q, primary.Entry)
		case q.Product == openmeteo.Forecast:
			fallbacks.Go(func() { results[i] = s.fallBack(ctx, q, places[i], primary) })
		case openmeteo.NoData(primary.Err):
			results[i].Err = fault.NotFound.Errorf("Open-Meteo has no such data for %s", places[i].Label()).
				Hint("Try a place nearby; marine data needs one on the coast or at sea")
		case primary.Entry != nil && q.Product == openmeteo.Archive, ageOf(primary.Entry) <= maxStale:
			results[i] = fromOpenMeteo(q, primary.Entry).stale(primary.Err)
		default:
			results[i].Err = upstream.Fault("get data for "+places[i].Label(), primary.Err)
		}
	}
	fallbacks.Wait()
	return results
}

func (s Sources) fallBack(ctx context.Context, q *openmeteo.Query, p *place.Place, primary openmeteo.Result) Result {
	second := s.MET.Forecast(ctx, p)
	if second.Err == nil {
		result := fromMET(p, second.Entry, primary.Entry)
		result.Notes = append([]string{primary.Err.Error() + ", so this is from MET Norway."}, result.Notes...)
		return result
	}
	switch own, other := ageOf(primary.Entry), ageOf(second.Entry); {
	case min(own, other) > maxStale:
		return Result{Err: upstream.Fault("get a forecast for "+p.Label(), primary.Err, second.Err)}
	case own <= other:
		return fromOpenMeteo(q, primary.Entry).stale(primary.Err)
	}
	return fromMET(p, second.Entry, primary.Entry).stale(primary.Err)
}

// ageOf counts an entry from the future as too old: the clock was set back, by no known amount.
func ageOf[T any](entry *cache.Entry[T]) time.Duration {
	if entry == nil || entry.Fetched.After(time.Now()) {
		return maxStale + 1
	}
	return entry.Age()
}

func fromOpenMeteo(q *openmeteo.Query, entry *cache.Entry[*report.Report]) Result {
	result := Result{Report: entry.Value, Credit: q.Product.Credit, Age: entry.Age(), Now: entry.Now().In(entry.Value.Zone)}
	if entry.Note != "" {
		result.Notes = []string{entry.Note}
	}
	return result
}

// fromMET finds the zone, which MET Norway does not give, in the place or in
// an expired report of it.
func fromMET(p *place.Place, entry *cache.Entry[metno.Forecast], expired *cache.Entry[*report.Report]) Result {
	notes := []string{"Today's figures cover only the hours ahead. After about two days, lows and highs come from readings 6 hours apart."}
	zone := report.LoadZone(p.Zone)
	if zone == nil && expired != nil && expired.Note == "" {
		zone = expired.Value.Zone
	}
	if zone == nil {
		zone = report.LoadZone(report.SolarZone(p.Longitude))
		notes = append(notes, "The time zone is estimated from the longitude, so local clocks may differ.")
	}
	now := entry.Now().In(zone)
	return Result{Report: entry.Value.Report(now), Credit: metno.Credit, Age: entry.Age(), Now: now, Notes: notes}
}

func (r Result) stale(cause error) Result {
	r.Stale = true
	r.Notes = append([]string{fmt.Sprintf("STALE: this is cached data from %s ago, because %v.", upstream.Span(r.Age), cause)}, r.Notes...)
	return r
}
