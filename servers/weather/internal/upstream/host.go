package upstream

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	// MaxReplyBytes bounds a reply after decompression.
	MaxReplyBytes   = 6 << 20
	maxTries        = 3
	firstBackoff    = 150 * time.Millisecond
	defaultPatience = 8 * time.Second
	// maxQueueing is the longest that a request waits for a limit to lift.
	maxQueueing = 2 * time.Second
	maxPause    = 24 * time.Hour
)

// A Host is one provider's server.
type Host struct {
	client   *Client
	provider Provider
	gate     *gate
	// failures counts the attempts that have failed since one got a reply.
	failures atomic.Int32
}

// A Request is a GET.
type Request struct {
	// Path includes the query.
	Path string
	// Cost counts against the host's quotas, as at least 1.
	Cost            float64
	IfModifiedSince string
}

// A Reply is a response that has been read.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Clock is the time by the provider's clock.
	Clock time.Time
}

// URL returns the address of a path without the key, fit to name it in a cache.
func (h *Host) URL(path string) string { return h.provider.Origin + path }

// Share returns a context that ends after half of the time that ctx has left,
// so that the caller can still turn to something else.
func (h *Host) Share(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Until(deadline)/2, h.failure(tooSlow))
}

// Get passes a successful reply to accept. An error from accept means that the
// body is not data, and is retried as any passing fault is.
func (h *Host) Get(ctx context.Context, request Request, accept func(Reply) error) error {
	tries := uint(maxTries)
	if h.failures.Load() >= maxTries {
		tries = 1 // it is down, so only see whether it is back
	}
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier = firstBackoff, 2
	var last *Error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if last = h.attempt(ctx, request, accept); last == nil {
			return struct{}{}, nil
		}
		if last.passing {
			return struct{}{}, last
		}
		return struct{}{}, backoff.Permanent(last)
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(h.provider.Patience))
	if err == nil {
		return nil
	}
	if last.Status != http.StatusBadRequest && ctx.Err() == nil {
		slog.Warn("a request failed", "error", last)
	}
	return last
}

// attempt keeps its slot while accept parses, which bounds the memory in use too.
func (h *Host) attempt(ctx context.Context, request Request, accept func(Reply) error) *Error {
	select {
	case h.gate.slots <- struct{}{}:
		defer func() { <-h.gate.slots }()
	case <-ctx.Done():
		return h.failure(tooSlow)
	}
	reply, failure := h.exchange(ctx, request)
	if failure == nil && reply.Status/100 != 2 && reply.Status != http.StatusNotModified {
		failure = h.refusal(reply)
	}
	switch {
	case failure == nil:
		h.failures.Store(0)
	case failure.passing && ctx.Err() == nil:
		h.failures.Add(1)
		return failure
	default:
		return failure
	}
	if err := accept(reply); err != nil {
		if known, ok := errors.AsType[*Error](err); ok {
			return known
		}
		// The parser's words could quote the body, which could quote the key.
		return h.failure("sent a reply that is not valid data")
	}
	return nil
}

func (h *Host) exchange(ctx context.Context, request Request) (Reply, *Error) {
	if failure := h.queue(ctx, max(1, request.Cost)); failure != nil {
		return Reply{}, failure
	}
	ctx, cancel := context.WithTimeout(ctx, h.provider.Patience)
	defer cancel()
	reply, err := h.send(ctx, request)
	switch {
	case err != nil && ctx.Err() != nil:
		return Reply{}, h.failure(tooSlow)
	case err != nil:
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return Reply{}, h.failure("could not be reached (" + h.clean(err.Error()) + ")")
	case len(reply.Body) > MaxReplyBytes:
		return Reply{}, &Error{Provider: h.provider.Name, What: fmt.Sprintf("sent more than %d MiB", MaxReplyBytes>>20)}
	}
	return reply, nil
}

// queue waits a short while for the host's limits to admit a request.
func (h *Host) queue(ctx context.Context, cost float64) *Error {
	for {
		now := time.Now().Round(0) // limits lift while a laptop sleeps, too
		wait := h.gate.admit(now, cost)
		if wait == 0 {
			return nil
		}
		if wait > maxQueueing {
			return h.limited(now.Add(wait))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return h.failure(tooSlow)
		}
	}
}

func (h *Host) send(ctx context.Context, request Request) (Reply, error) {
	address := h.URL(request.Path)
	if h.provider.Key != "" {
		address += "&apikey=" + url.QueryEscape(h.provider.Key)
	}
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Reply{}, err
	}
	get.Header.Set("User-Agent", h.client.userAgent)
	if request.IfModifiedSince != "" {
		get.Header.Set("If-Modified-Since", request.IfModifiedSince)
	}
	response, err := h.client.http.Do(get)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	return Reply{response.StatusCode, response.Header, body, clockOf(response.Header)}, err
}

func clockOf(header http.Header) time.Time {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return time.Now().Round(0)
	}
	age, _ := strconv.ParseUint(header.Get("Age"), 10, 16) // set by a cache on the way
	return date.Add(time.Duration(age) * time.Second)
}

// refusal reads an error status, and closes the gate for as long as it asks.
func (h *Host) refusal(reply Reply) *Error {
	var body struct {
		Reason string `json:"reason"`
		Detail string `json:"detail"`
	}
	_ = json.Unmarshal(reply.Body, &body) // a gateway's page gives no reason
	reason := h.clean(cmp.Or(body.Reason, body.Detail, http.StatusText(reply.Status)))
	failure := &Error{
		Provider: h.provider.Name, Status: reply.Status, Reason: reason,
		What:    fmt.Sprintf("answered %d (%s)", reply.Status, strings.TrimSuffix(reason, ".")),
		passing: reply.Status >= 500 || reply.Status == http.StatusTooManyRequests,
	}
	if pause := min(h.pause(reply, reason), maxPause); failure.passing && pause > 0 {
		failure.RetryAt = time.Now().Round(0).Add(pause)
		failure.passing = pause <= maxQueueing
		h.gate.closeUntil(failure.RetryAt)
	}
	return failure
}

func (h *Host) pause(reply Reply, reason string) time.Duration {
	after := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(after); err == nil {
		return date.Sub(reply.Clock)
	}
	switch {
	case reply.Status != http.StatusTooManyRequests:
		return 0
	case h.provider.Pause != nil:
		return h.provider.Pause(reason, reply.Clock)
	}
	return time.Minute
}

// clean returns another's words as one short line without the key.
func (h *Host) clean(text string) string {
	if key := h.provider.Key; key != "" {
		text = strings.NewReplacer(key, "[key]", url.QueryEscape(key), "[key]").Replace(text)
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(text), " "))
}
