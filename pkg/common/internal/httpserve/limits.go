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
	// These two are for each caller. Streams count as open requests.
	maxOpenRequests = 2048
	maxOpenBytes    = 64 << 20
	bodyTime        = time.Minute
	// writeTime is how long a client may leave one write unread.
	writeTime = 30 * time.Second
)

type callers struct {
	perSecond int
	byName    sync.Map
}

type caller struct {
	limiter     *rate.Limiter
	open, bytes atomic.Int64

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

// A share is what one open request takes of its caller's limits.
type share struct {
	caller *caller
	bytes  int64
	// holders counts who must release it: the HTTP request, and on SSE its call.
	holders atomic.Int32
}

func (c *caller) admit(w http.ResponseWriter) (*share, *refusal) {
	if !c.limiter.Allow() {
		return nil, overLimit(w, fmt.Sprintf("%g requests a second", c.limiter.Limit()))
	}
	s := &share{caller: c}
	s.holders.Store(1)
	if c.open.Add(1) > maxOpenRequests {
		s.release()
		return nil, overLimit(w, fmt.Sprintf("%d open requests", maxOpenRequests))
	}
	return s, nil
}

func overLimit(w http.ResponseWriter, limit string) *refusal {
	w.Header().Set("Retry-After", "1")
	return &refusal{http.StatusTooManyRequests, "unavailable: over the limit of " + limit + ". Wait a second."}
}

func (s *share) release() {
	if s.holders.Add(-1) == 0 {
		s.caller.open.Add(-1)
		s.caller.bytes.Add(-s.bytes)
	}
}

var errOpenBytes = errors.New("too many open bytes")

// Write counts a body's bytes as they arrive.
func (s *share) Write(p []byte) (int, error) {
	s.bytes += int64(len(p))
	if s.caller.bytes.Add(int64(len(p))) > maxOpenBytes {
		return 0, errOpenBytes
	}
	return len(p), nil
}

// readBody reads the body, and leaves it readable again.
func (s *share) readBody(w *timedWriter, r *http.Request) ([]byte, *refusal) {
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, stdio.TooLarge}
	if r.ContentLength > stdio.MaxMessageBytes {
		return nil, tooLarge
	}
	body, err := io.ReadAll(io.TeeReader(http.MaxBytesReader(w.ResponseWriter, r.Body, stdio.MaxMessageBytes), s))
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		return nil, tooLarge
	case errors.Is(err, errOpenBytes):
		return nil, overLimit(w, fmt.Sprintf("%d MiB in open requests", maxOpenBytes>>20))
	case err != nil:
		return nil, &refusal{http.StatusRequestTimeout, "timeout: the request's body did not arrive."}
	}
	if excess := stdio.Excess(body); excess != "" {
		return nil, &refusal{http.StatusRequestEntityTooLarge, excess}
	}
	w.limitRead(0)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body, nil
}

// A timedWriter limits each write and not the whole reply, which may be a
// stream that stays open for days.
type timedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	// begun says that the status has been sent.
	begun bool
}

func newTimedWriter(w http.ResponseWriter) *timedWriter {
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds back progress
	return &timedWriter{ResponseWriter: w, control: http.NewResponseController(w)}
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

func (w *timedWriter) WriteHeader(status int) {
	w.begun = true
	w.ResponseWriter.WriteHeader(status)
}

func (w *timedWriter) Write(p []byte) (int, error) {
	w.begun = true
	_ = w.control.SetWriteDeadline(time.Now().Add(writeTime))
	return w.ResponseWriter.Write(p)
}

func (w *timedWriter) Flush() {
	_ = w.control.SetWriteDeadline(time.Now().Add(writeTime))
	_ = w.control.Flush()
	_ = w.control.SetWriteDeadline(time.Time{})
}
