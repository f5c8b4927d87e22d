// Package client talks to anyone's MCP server, over stdio, Streamable HTTP or
// SSE, in either protocol era. Start at [Connect] and [Client.Do].
//
// Params and results stay raw JSON, so large integers and unknown fields
// survive. The client declares no capabilities, and so is asked no questions.
package client

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// MaxMessageBytes is the longest message that is read from a server.
const MaxMessageBytes = 64 << 20

// maxItems is the most that a batch, a list or a result's content may hold, since
// each item costs far more memory than its text.
const maxItems = 100_000

// farewellTime bounds sending a cancellation to a server that may be stalled.
const farewellTime = 500 * time.Millisecond

// ErrClosed is the error of a client after [Client.Close].
var ErrClosed = errors.New("the connection was closed")

// A Target is a server to start, or one at a URL.
type Target struct {
	Command string
	Args    []string
	// Env is the whole environment, or nil for this process's.
	Env []string
	Dir string

	URL     string
	Headers map[string]string
	// SSE says that URL speaks the older SSE transport. Otherwise that is tried last.
	SSE bool
}

// Options are all optional. The callbacks run on the goroutine that reads from
// the server, so they must not block or wait for a request.
type Options struct {
	// Revision is the only protocol revision to offer.
	Revision string
	// Stderr receives the server's stderr.
	Stderr io.Writer
	// OnStray receives each line of stdout that is not a message.
	OnStray func(line string)
	// OnListChange is told that [Tools], [Prompts] or [Resources] have changed.
	// The last stands for [Templates] too.
	OnListChange func(List)
}

// A Request is one question to the server.
type Request struct {
	Method string
	// Params is a JSON object without _meta, or nil.
	Params jsontext.Value
	// Meta holds further members of _meta.
	Meta map[string]jsontext.Value
	// OnProgress, if set, asks for progress. It is called as the callbacks of
	// [Options] are, in order and before the reply.
	OnProgress func(Progress)
}

// Progress is how much of a request is done, out of Total if that is not 0.
type Progress struct {
	Done    float64 `json:"progress"`
	Total   float64 `json:"total"`
	Message string  `json:"message"`
}

// An Error is a JSON-RPC error that the server sent.
type Error struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (e *Error) Error() string { return fmt.Sprintf("%s (JSON-RPC error %d)", e.Message, e.Code) }

// A link carries messages to and from one server.
type link interface {
	request(ctx context.Context, id int64, method string, params jsontext.Value) (jsontext.Value, error)
	notify(ctx context.Context, method string, params jsontext.Value) error
	// speak sets the revision of the messages that follow.
	speak(revision string)
	close()
}

// A Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	// Server is what the server said of itself.
	Server Server

	options Options
	link    link
	// modernMeta holds the members of _meta that revision 2026-07-28 requires.
	modernMeta []byte
	lastID     atomic.Int64
	life       context.Context
	die        context.CancelCauseFunc
	closing    sync.Once

	// progress and acknowledgements hold callbacks by request id.
	progress, acknowledgements sync.Map
	subscriptions              subscriptions
}

// Done is closed once the connection has died or been closed.
func (c *Client) Done() <-chan struct{} { return c.life.Done() }

// Err says why Done is closed, or is nil. For a server that has ended it is an
// [*ExitError].
func (c *Client) Err() error { return context.Cause(c.life) }

// Close fails open requests, and returns once the server's processes have ended.
// Call it on a client that has died, too.
func (c *Client) Close() {
	c.die(ErrClosed)
	c.closing.Do(c.link.close)
}

// Do sends a request and returns its result, which holds no line break. If ctx
// ends first, the server is told to stop. A refusal is an [*Error].
func (c *Client) Do(ctx context.Context, r Request) (jsontext.Value, error) {
	return c.do(ctx, c.lastID.Add(1), r)
}

func (c *Client) do(ctx context.Context, id int64, r Request) (jsontext.Value, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	if r.OnProgress != nil {
		c.progress.Store(id, r.OnProgress)
		defer c.progress.Delete(id)
	}
	params, err := c.withMeta(id, r)
	if err != nil {
		return nil, err
	}
	result, err := c.link.request(ctx, id, r.Method, params)
	if err != nil && ctx.Err() != nil {
		if r.Method != string(mcp.MethodInitialize) { // which may not be cancelled
			farewell, stop := context.WithTimeout(c.life, farewellTime)
			defer stop()
			_ = c.link.notify(farewell, "notifications/cancelled", fmt.Appendf(nil, `{"requestId":%d}`, id)) // a courtesy
		}
		return nil, context.Cause(ctx)
	}
	if hasLongList(result) {
		return nil, fmt.Errorf("the server's answer to %s has a list of over %d items", r.Method, maxItems)
	}
	return result, err
}

// withMeta returns the request's params, with _meta first if there is any.
func (c *Client) withMeta(id int64, r Request) (jsontext.Value, error) {
	members := trimSpace(r.Params)
	if len(members) > 0 {
		if len(members) < len("{}") || members.Kind() != '{' {
			return nil, errors.New("params must be a JSON object")
		}
		members = trimSpace(members[1 : len(members)-1])
	}
	const opening = `{"_meta":{`
	params := append(append(make([]byte, 0, len(members)+len(c.modernMeta)+64), opening...), c.modernMeta...)
	if r.OnProgress != nil {
		params = append(strconv.AppendInt(append(params, `"progressToken":`...), id, 10), ',')
	}
	for name, value := range r.Meta {
		params, _ = jsontext.AppendQuote(params, name) // mends broken UTF-8
		params = append(append(append(params, ':'), value...), ',')
	}
	if len(params) == len(opening) {
		params = params[:len("{")]
	} else if params[len(params)-1] = '}'; len(members) > 0 {
		params = append(params, ',')
	}
	return oneLine(append(append(params, members...), '}')), nil
}

// CallTool calls a tool with a JSON object of arguments, or nil.
func (c *Client) CallTool(ctx context.Context, name string, arguments jsontext.Value, onProgress func(Progress)) (jsontext.Value, error) {
	if len(arguments) == 0 {
		arguments = jsontext.Value("{}")
	}
	params, _ := jsontext.AppendQuote(append(make([]byte, 0, len(name)+len(arguments)+32), `{"name":`...), name) // mends broken UTF-8
	params = append(append(append(params, `,"arguments":`...), arguments...), '}')
	return c.Do(ctx, Request{Method: string(mcp.MethodToolsCall), Params: params, OnProgress: onProgress})
}
