package httpserve

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/common/internal/stdio"
)

const (
	sessionIdleTime = time.Hour
	// maxSessions is for each caller. One more ends that caller's oldest.
	maxSessions = 1024
	// keepAliveTime is under the 60 s after which proxies drop a quiet stream.
	keepAliveTime = 25 * time.Second
)

// transports holds mcp-go's two HTTP transports, with each session tied to the
// caller that opened it.
type transports struct {
	streamable *server.StreamableHTTPServer
	sse        *server.SSEServer
	callers    *callers
}

func newTransports(config Config, callers *callers) *transports {
	t := &transports{callers: callers}
	// origins has checked the host, and readBody the size.
	t.streamable = server.NewStreamableHTTPServer(config.Protocol,
		server.WithDisableLocalhostProtection(true),
		server.WithMaxRequestBodyBytes(stdio.MaxMessageBytes),
		server.WithStateful(true),
		server.WithSessionIdleTTL(sessionIdleTime),
		server.WithSessionOwner(func(r *http.Request) string { return TokenFrom(r.Context()).Name }),
		server.WithHeartbeatInterval(keepAliveTime),
		server.WithStreamableHTTPLogger(config.Log),
	)
	t.sse = server.NewSSEServer(config.Protocol,
		server.WithSSEDisableLocalhostProtection(true),
		server.WithSSEMaxRequestBodyBytes(stdio.MaxMessageBytes),
		server.WithKeepAliveInterval(keepAliveTime),
		server.WithSessionIDGenerator(func(ctx context.Context, _ *http.Request) (string, error) {
			return ssePrefix(ctx) + rand.Text(), nil
		}),
	)
	hooks := config.Protocol.GetHooks()
	hooks.AddOnRequestInitialization(claimSSEMessage)
	hooks.AddOnRegisterSession(t.opened)
	hooks.AddOnUnregisterSession(t.closed)
	return t
}

// ssePrefix starts the ids of a caller's SSE sessions, and no other caller's.
func ssePrefix(ctx context.Context) string {
	return hex.EncodeToString([]byte(TokenFrom(ctx).Name)) + "-"
}

func (t *transports) serve(w http.ResponseWriter, r *http.Request, body []byte, share *share) *refusal {
	switch r.URL.Path {
	case "/mcp":
		if isSessionlessCancel(r, body) {
			w.WriteHeader(http.StatusAccepted)
		} else {
			t.streamable.ServeHTTP(w, r)
		}
	case "/sse":
		t.sse.SSEHandler().ServeHTTP(w, r)
	case "/message":
		if !strings.HasPrefix(r.URL.Query().Get("sessionId"), ssePrefix(r.Context())) {
			return &refusal{http.StatusNotFound, "not_found: no such session. Open /sse again."}
		}
		t.serveSSEMessage(w, r, body, share)
	default:
		return &refusal{http.StatusNotFound, "not_found: nothing is at this path. Use /mcp, or /sse for an older client."}
	}
	return nil
}

type envelope struct {
	ID     jsontext.Value `json:"id"`
	Method mcp.MCPMethod  `json:"method"`
}

func peek(body []byte) (e envelope) {
	_ = json.Unmarshal(body, &e, jsonview.Lenient) // mcp-go refuses what is malformed
	return e
}

// isSessionlessCancel finds the notifications that mcp-go would match against
// every caller's request ids. Without a session, closing the request cancels it.
func isSessionlessCancel(r *http.Request, body []byte) bool {
	var message struct {
		Params struct {
			Meta struct {
				Revision string `json:"io.modelcontextprotocol/protocolVersion"`
			} `json:"_meta"`
		} `json:"params"`
	}
	if peek(body).Method != mcp.MethodNotificationCancelled {
		return false
	}
	return json.Unmarshal(body, &message) != nil || message.Params.Meta.Revision != "" ||
		r.Header.Get(server.HeaderKeySessionID) == "" || mcp.IsModernProtocol(r.Header.Get(mcp.HeaderProtocolVersion))
}

// opened bounds the sessions of a client that never ends them.
func (t *transports) opened(ctx context.Context, session server.ClientSession) {
	c := t.callers.named(TokenFrom(ctx).Name)
	c.mu.Lock()
	c.sessions = append(c.sessions, session.SessionID())
	var oldest string
	if len(c.sessions) > maxSessions {
		oldest, c.sessions = c.sessions[0], c.sessions[1:]
	}
	c.mu.Unlock()
	if oldest != "" {
		end, _ := http.NewRequestWithContext(ctx, http.MethodDelete, "/mcp", nil) // a constant, valid request
		end.Header.Set(server.HeaderKeySessionID, oldest)
		t.streamable.ServeHTTP(discard{}, end)
	}
}

func (t *transports) closed(_ context.Context, session server.ClientSession) {
	for _, value := range t.callers.byName.Range {
		c := value.(*caller)
		c.mu.Lock()
		c.sessions = slices.DeleteFunc(c.sessions, func(id string) bool { return id == session.SessionID() })
		c.mu.Unlock()
	}
}

type discard struct{}

func (discard) Header() http.Header         { return http.Header{} }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}
