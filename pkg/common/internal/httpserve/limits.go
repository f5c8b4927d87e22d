package httpserve

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/mcpkit/mcpkit/pkg/common/internal/stdio"
)

const (
	// maxOpenRequests is for each caller, and counts streams.
	maxOpenRequests = 2048
	// maxBodyBytes is for the bodies of all open requests together.
	maxBodyBytes = 256 << 20
	bodyTime     = time.Minute
	// writeTime is how long a client may leave one write unread.
	writeTime = 30 * time.Second
)

type callers struct {
	perSecond int
	byName    sync.Map
}

type caller struct {
	limiter *rate.Limiter
	open    atomic.Int64

	mu sync.Mutex
	// sessions are the ids of the caller's sessions, oldest first.
	sessions []string
}

func (cs *callers) named(name string) *caller {
	c, ok := cs.byName.Load(name)
	if !ok {
		limit := rate.Limit(cs.perSecond)
		if limit == 0 {
			limit = rate.Inf
		}
		c, _ = cs.byName.LoadOrStore(name, &caller{limiter: rate.NewLimiter(limit, 2*cs.perSecond)})
	}
	return c.(*caller)
}

func (c *caller) admit(w http.ResponseWriter) (release func(), refused *refusal) {
	var limit string
	switch {
	case !c.limiter.Allow():
		limit = fmt.Sprintf("%g requests a second", c.limiter.Limit())
	case c.open.Add(1) > maxOpenRequests:
		c.open.Add(-1)
		limit = fmt.Sprintf("%d open requests", maxOpenRequests)
	default:
		return func() { c.open.Add(-1) }, nil
	}
	w.Header().Set("Retry-After", "1")
	return nil, &refusal{http.StatusTooManyRequests, "unavailable: over the limit of " + limit + ". Wait a second."}
}

// readBody reads the body, and leaves it readable again. Its bytes count
// against the total until free is called.
func (h *handler) readBody(w *timedWriter, r *http.Request) (body []byte, free func(), refused *refusal) {
	size := r.ContentLength
	if size < 0 {
		size = stdio.MaxMessageBytes
	}
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, "too_large: " + stdio.TooLarge}
	if size > stdio.MaxMessageBytes {
		return nil, func() {}, tooLarge
	}
	free = func() { h.bodyBytes.Add(-size) }
	if h.bodyBytes.Add(size) > maxBodyBytes {
		w.Header().Set("Retry-After", "1")
		return nil, free, &refusal{http.StatusServiceUnavailable, "unavailable: too many large requests are open. Wait a second."}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w.ResponseWriter, r.Body, size))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, free, tooLarge
	} else if err != nil {
		return nil, free, &refusal{http.StatusRequestTimeout, "timeout: the request's body did not arrive."}
	}
	h.bodyBytes.Add(int64(len(body)) - size)
	size = int64(len(body))
	w.limitRead(0)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body, free, nil
}

// A timedWriter limits each write and not the whole reply, which may be a
// stream that stays open for days.
type timedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func newTimedWriter(w http.ResponseWriter) *timedWriter {
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds back progress
	return &timedWriter{w, http.NewResponseController(w)}
}

// limitRead with 0 lifts the limit. A connection that refuses a deadline, here
// and below, is closed already.
func (w *timedWriter) limitRead(limit time.Duration) {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = w.control.SetReadDeadline(deadline)
}

func (w *timedWriter) Write(p []byte) (int, error) {
	_ = w.control.SetWriteDeadline(time.Now().Add(writeTime))
	return w.ResponseWriter.Write(p)
}

func (w *timedWriter) Flush() {
	_ = w.control.SetWriteDeadline(time.Now().Add(writeTime))
	_ = w.control.Flush()
	_ = w.control.SetWriteDeadline(time.Time{})
}
