// Package alerts checks the official weather alerts of the United States and
// Canada. It keeps "none", "not covered" and "could not check" apart, and never
// answers from an expired check. Start at [Client.Check].
package alerts

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

const lifetime = time.Minute

// ErrNotCovered is the error for a place that neither agency serves.
var ErrNotCovered = errors.New("not covered")

// An Alert is one hazard. Its texts are single lines, and its times may be zero.
type Alert struct {
	Event, Severity, Area, Sender string
	Description, Instruction      string
	Onset, Ends                   time.Time
	// Expires is when the message lapses, which can be long before the hazard ends.
	Expires time.Time
	// rank orders alerts by severity, the worst highest.
	rank int
}

// A Check is an agency's current answer.
type Check struct {
	// Alerts has the most severe first, and must not be changed.
	Alerts []Alert
	Credit string
	Age    time.Duration
	Now    time.Time
}

type agency struct {
	host   *upstream.Host
	store  *cache.Store[[]Alert]
	path   func(*place.Place) string
	credit string
}

// A Client reaches both agencies.
type Client struct{ nws, eccc agency }

// Hosts lists the agencies' hosts.
func Hosts() []string { return []string{nwsHost, ecccHost} }

// New returns a client. Canada's alerts come in French if that is the language.
func New(web *upstream.Client, disk *cache.Disk, language string) *Client {
	// Neither agency publishes a limit.
	quotas := []upstream.Quota{{Cost: 300, Window: time.Minute}}
	open := func(name, host, credit string, path func(*place.Place) string, parse func([]byte) ([]Alert, error)) agency {
		provider := upstream.Provider{Name: name, Origin: "https://" + host, Quotas: quotas}
		return agency{web.Host(provider), cache.NewStore(disk, parse), path, credit}
	}
	parseCanada := func(body []byte) ([]Alert, error) { return ParseECCC(body, language == "fr") }
	return &Client{
		nws:  open("the National Weather Service", nwsHost, nwsCredit, nwsPath, ParseNWS),
		eccc: open("Environment Canada", ecccHost, ecccCredit, ecccPath, parseCanada),
	}
}

// Check returns the alerts in force at p. Bare coordinates should have their
// Zone set if it can be found, since that tells whether they are in Canada.
func (c *Client) Check(ctx context.Context, p *place.Place) (Check, error) {
	canadian := p.CountryCode == "CA" || p.CountryCode == "" && slices.Contains(canadianZones, p.Zone)
	switch {
	case !canadian && (p.CountryCode != "" && !slices.Contains(nwsCountries, p.CountryCode) || !MayCover(p)):
		return Check{}, ErrNotCovered
	case p.IsCountry(): // "none" at its midpoint would read as none anywhere
		return Check{}, fault.InvalidArgument.Errorf("alerts are checked at one point, not across %s", p.Name).Hint("Name a town in it")
	case canadian:
		return c.eccc.check(ctx, p)
	}
	check, err := c.nws.check(ctx, p)
	if !errors.Is(err, ErrNotCovered) || p.Zone != "" || !canada.holds(p) {
		return check, err
	}
	// Environment Canada answers "none" for any point abroad, so only an alert proves anything.
	if check, err = c.eccc.check(ctx, p); err == nil && len(check.Alerts) == 0 {
		err = upstream.Fault(doing(p), errors.New("it is outside the US, and Open-Meteo could not say whether it is in Canada (a town's name would tell)"))
	}
	return check, err
}

func doing(p *place.Place) string {
	return "check alerts for " + p.Label() + ", so some may be in force"
}

func (a agency) check(ctx context.Context, p *place.Place) (Check, error) {
	result := a.host.Cached(ctx, a.store, a.path(p), lifetime)
	if upstream.Refused(result.Err, "out of bounds") {
		return Check{}, ErrNotCovered
	}
	if result.Err != nil {
		return Check{}, upstream.Fault(doing(p), result.Err)
	}
	return Check{result.Entry.Value, a.credit, result.Entry.Age(), result.Entry.Now()}, nil
}
