// Package upstream asks providers over HTTP, within their limits, with retries
// and with errors that hold no secret. Start at [Host.Get].
package upstream

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxRedirects = 5

// A Client is what all hosts share.
type Client struct {
	http      *http.Client
	baseURL   string
	userAgent string
}

// NewClient returns a client that sends every request to baseURL, or to each
// provider's own origin if that is empty.
func NewClient(baseURL, userAgent string) (*Client, error) {
	if baseURL != "" {
		u, err := url.Parse(baseURL)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(baseURL, "?#") {
			return nil, errors.New("must be like http://127.0.0.1:8080, with no user, query or fragment")
		}
	}
	transport := &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        90 * time.Second,
		TLSHandshakeTimeout:    defaultPatience,
		MaxResponseHeaderBytes: 64 << 10,
		// A connection that died with the last network must not be used for ever.
		HTTP2: &http.HTTP2Config{SendPingTimeout: defaultPatience, PingTimeout: defaultPatience},
	}
	return &Client{
		http:      &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		baseURL:   strings.TrimRight(baseURL, "/"),
		userAgent: userAgent,
	}, nil
}

// checkRedirect follows a redirect within an origin or from HTTPS to HTTPS.
func checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would carry the key
	from := via[0].URL
	if len(via) > maxRedirects || next.URL.Scheme != from.Scheme || from.Scheme != "https" && next.URL.Host != from.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// A Provider describes one host and its rules.
type Provider struct {
	Name   string
	Origin string
	// Key, if set, is sent as the parameter apikey.
	Key    string
	Quotas []Quota
	// Patience is how long one attempt may take, if not the default.
	Patience time.Duration
	// Pause, if set, says how long to stay away after a 429 that gave this
	// reason at this time and no Retry-After. The default is a minute.
	Pause func(reason string, now time.Time) time.Duration
}

// Host returns the way to a provider. Its limits hold for all who share it.
func (c *Client) Host(p Provider) *Host {
	if c.baseURL != "" {
		p.Origin = c.baseURL
	}
	if p.Patience == 0 {
		p.Patience = defaultPatience
	}
	return &Host{client: c, provider: p, gate: newGate(p.Quotas)}
}
