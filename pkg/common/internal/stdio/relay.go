package stdio

import (
	"sync"
	"time"
)

// relayDelay is the longest that one request holds up reading the next.
const relayDelay = time.Millisecond

// A relay passes the job of reading to a new goroutine when a request is slow.
// Most are done in microseconds, less than it takes to wake another thread, so
// the reader serves them itself.
type relay struct {
	mu sync.Mutex
	// busy is the request that the reader is serving, numbered from 1, or 0.
	busy, served uint64
	armed        bool
}

func (c *Conn) read() {
	for {
		next, err := readFrame(c.in)
		if err != nil {
			close(c.eof)
			return
		}
		switch work := c.accept(next); {
		case work == nil:
		case c.in.Buffered() > 0:
			go work()
		case !c.serveInline(work):
			return
		}
	}
}

// serveInline does work, and reports whether this goroutine is still the reader.
func (c *Conn) serveInline(work func()) bool {
	r := &c.relay
	r.mu.Lock()
	r.served++
	mine := r.served
	r.busy = mine
	if !r.armed {
		r.armed = true
		time.AfterFunc(relayDelay, c.takeOver)
	}
	r.mu.Unlock()

	work()

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.busy != mine {
		return false
	}
	r.busy = 0
	return true
}

func (c *Conn) takeOver() {
	r := &c.relay
	r.mu.Lock()
	stalled := r.busy != 0
	r.busy, r.armed = 0, false
	r.mu.Unlock()
	if stalled {
		c.read()
	}
}
