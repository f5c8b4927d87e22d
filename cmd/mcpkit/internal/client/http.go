package client

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"sync"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

const notOffered = "this client does not offer that"

// ErrUnauthorized is the error of a server that answers HTTP 401.
var ErrUnauthorized = errors.New("the server wants a valid token in the Authorization header (HTTP 401)")

var errNotStreamable = errors.New("the URL refused an MCP request; check its path, which often ends in /mcp or /sse, and the headers")

// An httpLink is one of mcp-go's two HTTP transports.
type httpLink struct {
	client    *Client
	transport transport.HTTPConnection
	revision  string
	// mirrored holds, by name, the tools that want arguments repeated as headers.
	mirrored sync.Map
}

func checkURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the URL must start with http:// or https:// and name a host")
	}
	return nil
}

func dialStreamable(c *Client, target Target) (link, error) {
	if err := checkURL(target.URL); err != nil {
		return nil, err
	}
	streamable, err := transport.NewStreamableHTTP(target.URL, transport.WithHTTPHeaders(target.Headers),
		transport.WithContinuousListening(), //nolint:staticcheck // current in the handshake era, and idle in the other
		transport.WithHTTPMaxMessageBytes(MaxMessageBytes), transport.WithHTTPLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, err
	}
	return startHTTP(c, streamable)
}

func dialSSE(ctx context.Context, c *Client, target Target) (link, error) {
	if err := checkURL(target.URL); err != nil {
		return nil, err
	}
	sse, err := transport.NewSSE(target.URL, transport.WithHeaders(target.Headers),
		transport.WithResponseTimeout(math.MaxInt64), // a request has its context
		transport.WithMaxMessageBytes(MaxMessageBytes), transport.WithSSELogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, err
	}
	sse.SetConnectionLostHandler(func(err error) { c.die(fmt.Errorf("the server's event stream ended: %w", err)) })
	defer context.AfterFunc(ctx, func() { c.die(context.Cause(ctx)) })()
	return startHTTP(c, sse)
}

func startHTTP(c *Client, connection transport.HTTPConnection) (link, error) {
	l := &httpLink{client: c, transport: connection}
	connection.SetNotificationHandler(func(n mcp.JSONRPCNotification) {
		params, _ := n.Params.MarshalJSON() // it was decoded from JSON
		c.notified(n.Method, params)
	})
	if both, ok := connection.(transport.BidirectionalInterface); ok {
		both.SetRequestHandler(func(_ context.Context, r transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
			if r.Method == string(mcp.MethodPing) {
				return transport.NewJSONRPCResultResponse(r.ID, []byte("{}")), nil
			}
			return transport.NewJSONRPCErrorResponse(r.ID, mcp.METHOD_NOT_FOUND, notOffered, nil), nil
		})
	}
	if err := connection.Start(c.life); err != nil {
		return nil, l.explain(err)
	}
	context.AfterFunc(c.life, l.close) // which fails the open requests
	return l, nil
}

func (l *httpLink) request(ctx context.Context, id int64, method string, params jsontext.Value) (jsontext.Value, error) {
	reply, err := l.transport.SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(id), Method: method,
		Params: params, Header: l.headers(mcp.MCPMethod(method), params),
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, l.explain(err)
	case reply.Error != nil:
		refusal := &Error{Code: reply.Error.Code, Message: reply.Error.Message}
		if reply.Error.Data != nil {
			refusal.Data, _ = json.Marshal(reply.Error.Data) // it was decoded from JSON
		}
		l.checkSession(ctx, method, refusal)
		return nil, refusal
	}
	return oneLine(reply.Result), nil
}

// checkSession ends a connection whose session a restarted server has lost. The
// protocol says 404 for that, but many servers give a general error, to a ping too.
func (l *httpLink) checkSession(ctx context.Context, method string, refusal *Error) {
	const generalError = -32000
	switch {
	case l.revision == "" || mcp.IsModernProtocol(l.revision):
	case refusal.Code != generalError && refusal.Code != mcp.INVALID_REQUEST:
	case method == string(mcp.MethodPing):
		l.client.die(fmt.Errorf("the server has lost the session: %s", refusal.Message))
	default:
		_, _ = l.client.Do(ctx, Request{Method: string(mcp.MethodPing)}) // its refusal comes back here
	}
}

// headers returns those that mirror the body in revision 2026-07-28.
func (l *httpLink) headers(method mcp.MCPMethod, params jsontext.Value) http.Header {
	header := http.Header{}
	for name, value := range mcp.StandardHeaders(l.revision, method, params) {
		header.Set(name, value)
	}
	name, _ := mcp.DecodeHeaderValue(header.Get(mcp.HeaderName))
	if tool, ok := l.mirrored.Load(name); ok && method == mcp.MethodToolsCall {
		for name, value := range mcp.GenerateParamHeaders(tool.(*mcp.Tool), params) {
			header.Set(name, value)
		}
	}
	return header
}

func (l *httpLink) learnHeaders(definitions []jsontext.Value) {
	for _, definition := range definitions {
		var tool Tool
		if json.Unmarshal(definition, &tool, jsonview.Lenient) == nil && bytes.Contains(tool.InputSchema, []byte("x-mcp-header")) {
			l.mirrored.Store(tool.Name, &mcp.Tool{Name: tool.Name, RawInputSchema: []byte(tool.InputSchema)})
		} else {
			l.mirrored.Delete(tool.Name)
		}
	}
}

// explain rewords a transport's error without the URL, which may hold a key,
// and ends a connection that cannot recover.
func (l *httpLink) explain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, transport.ErrAuthorizationRequired), errors.Is(err, transport.ErrUnauthorized):
		return ErrUnauthorized
	case errors.Is(err, transport.ErrLegacySSEServer):
		return errNotStreamable
	case errors.Is(err, transport.ErrSessionTerminated) && mcp.IsModernProtocol(l.revision):
		return &Error{Code: mcp.METHOD_NOT_FOUND, Message: "the server answered HTTP 404"} // mcp-go drops the body
	case errors.Is(err, transport.ErrSessionTerminated):
		l.client.die(errors.New("the server has ended the session"))
	case network != nil && network.Op == "dial":
		l.client.die(fmt.Errorf("cannot reach the server: %w", err))
	}
	if cause := l.client.Err(); cause != nil {
		return cause
	}
	return err
}

func (l *httpLink) notify(ctx context.Context, method string, params jsontext.Value) error {
	if _, streamable := l.transport.(*transport.StreamableHTTP); streamable && mcp.IsModernProtocol(l.revision) {
		return nil // there, ending the HTTP request is the cancellation
	}
	n := mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Method: method}
	if params != nil {
		if err := n.Params.UnmarshalJSON(params); err != nil {
			return err
		}
	}
	if err := l.transport.SendNotification(ctx, n); err != nil {
		return l.explain(err)
	}
	return nil
}

func (l *httpLink) speak(revision string) {
	l.revision = revision
	l.transport.SetProtocolVersion(revision)
}

func (l *httpLink) close() { _ = l.transport.Close() } // neither transport's can fail
