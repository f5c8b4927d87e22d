package stdio

import (
	"context"
	"encoding/json/jsontext"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// Requests past either limit are refused until earlier ones have finished.
const (
	maxOpenRequests = 10_000
	maxOpenBytes    = 256 << 20
)

// A request is one that the client has sent and that has no reply yet.
type request struct {
	ctx  context.Context
	stop context.CancelFunc
	key  string
	id   jsontext.Value
	size int
	// cancelled marks a request that the client withdrew, which gets no reply.
	cancelled bool
	listens   bool
	// filter is what an acknowledged subscriptions/listen request asked for.
	filter mcp.SubscriptionFilter
}

type requests struct {
	// running counts requests whose reply is not yet written.
	running sync.WaitGroup

	mu     sync.Mutex
	open   map[string]*request
	bytes  int
	closed bool
}

// keyOf gives one key to the spellings of a string id.
func keyOf(id jsontext.Value) string {
	if id.Kind() == '"' {
		if text, err := jsontext.AppendUnquote([]byte{'"'}, id); err == nil {
			return string(text)
		}
	}
	return string(id)
}

// begin opens a request, or returns the reply that refuses it.
func (rs *requests) begin(ctx context.Context, m *message, size int) (r *request, refusal []byte) {
	r = &request{key: keyOf(m.ID), id: m.ID, size: size, listens: m.Method == string(mcp.MethodSubscriptionsListen)}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	switch {
	case rs.open[r.key] != nil:
		// A reply with this id would be taken for the first request's.
		return nil, errorReply(nil, mcp.INVALID_REQUEST, "Invalid request: the id "+string(m.ID)+" is already in use.")
	case rs.closed:
		return nil, errorReply(m.ID, mcp.INTERNAL_ERROR, "unavailable: the server is stopping.")
	case len(rs.open) >= maxOpenRequests || rs.bytes+size > maxOpenBytes:
		return nil, errorReply(m.ID, mcp.INTERNAL_ERROR, "unavailable: too many requests are open. Wait for their replies.")
	}
	r.ctx, r.stop = context.WithCancel(ctx)
	rs.open[r.key] = r
	rs.bytes += size
	rs.running.Add(1)
	return r, nil
}

// hold adds to running, unless the server is stopping.
func (rs *requests) hold() bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if !rs.closed {
		rs.running.Add(1)
	}
	return !rs.closed
}

// end frees the request's id, and reports whether the client still wants a reply.
func (rs *requests) end(r *request) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	delete(rs.open, r.key)
	rs.bytes -= r.size
	return !r.cancelled
}

func (rs *requests) cancel(id jsontext.Value) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r := rs.open[keyOf(id)]; r != nil {
		r.cancelled = true
		r.stop()
	}
}

// close refuses further requests and ends those that only listen. The channel
// closes once all replies are written.
func (rs *requests) close() <-chan struct{} {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.closed = true
	for _, r := range rs.open {
		if r.listens {
			r.stop()
		}
	}
	finished := make(chan struct{})
	go func() {
		rs.running.Wait()
		close(finished)
	}()
	return finished
}

func (rs *requests) setFilter(id jsontext.Value, filter mcp.SubscriptionFilter) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r := rs.open[keyOf(id)]; r != nil {
		r.filter = filter
	}
}

// listeners returns the ids of the subscriptions that asked for a list change.
func (rs *requests) listeners(method string) (ids []jsontext.Value) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, r := range rs.open {
		if r.filter.ToolsListChanged && method == mcp.MethodNotificationToolsListChanged ||
			r.filter.PromptsListChanged && method == mcp.MethodNotificationPromptsListChanged ||
			r.filter.ResourcesListChanged && method == mcp.MethodNotificationResourcesListChanged {
			ids = append(ids, r.id)
		}
	}
	return ids
}
