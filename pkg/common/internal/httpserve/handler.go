package httpserve

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

type handler struct {
	origins    *origins
	tokens     *tokens
	callers    callers
	transports *transports
	routes     map[string]http.Handler
	log        *slog.Logger
}

func newHandler(ctx context.Context, config Config) (h *handler, err error) {
	h = &handler{routes: config.Routes, log: config.Log, callers: callers{perSecond: config.RateLimit}}
	if h.origins, err = newOrigins(config.Options); err != nil {
		return nil, err
	}
	if h.tokens, err = openTokens(ctx, config.TokenFile, config.Log); err != nil {
		return nil, fmt.Errorf("--token-file: %w", err)
	}
	h.transports = newTransports(config, &h.callers)
	return h, nil
}

// A refusal is a request's failure before it reaches the protocol.
type refusal struct {
	status  int
	message string
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refused := h.serve(newTimedWriter(w), r); refused != nil {
		h.log.Debug("refused", "status", refused.status, "reason", refused.message, "from", r.RemoteAddr)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(refused.status)
		body := struct {
			JSONRPC string                  `json:"jsonrpc"`
			Error   mcp.JSONRPCErrorDetails `json:"error"`
		}{mcp.JSONRPC_VERSION, mcp.JSONRPCErrorDetails{Code: mcp.INVALID_REQUEST, Message: strings.ToValidUTF8(refused.message, "")}}
		_ = json.MarshalWrite(w, body) // the client may have gone
	}
}

func (h *handler) serve(w *timedWriter, r *http.Request) *refusal {
	if r.ContentLength != 0 {
		w.limitRead(bodyTime) // also bounds discarding the body of a refused request
	}
	if r.URL.Path == "/healthz" {
		fmt.Fprintln(w, "ok")
		return nil
	}
	if refused := h.origins.check(w, r); refused != nil || r.Method == http.MethodOptions {
		return refused
	}
	grant, refused := h.tokens.check(w, r)
	if refused != nil {
		return refused
	}
	share, refused := h.callers.named(grant.Name).admit(w)
	if refused != nil {
		return refused
	}
	defer share.release()
	ctx, cancel := whileGranted(context.WithValue(r.Context(), grantKey{}, grant))
	defer cancel()
	r = r.WithContext(ctx)

	name := strings.TrimPrefix(r.URL.Path, "/")
	if route := h.routes[name]; route != nil {
		if !grant.Allows(name) {
			return &refusal{http.StatusForbidden, "denied: this token's list does not have " + name}
		}
		route.ServeHTTP(w, r)
		return nil
	}
	body, refused := share.readBody(w, r)
	if refused == nil {
		refused = h.transports.serve(w, r, body, share)
	}
	if ctx.Err() != nil && !w.begun { // mcp-go would leave an empty 200
		return &refusal{http.StatusServiceUnavailable, "unavailable: the request was ended, as its token changed or the server is stopping."}
	}
	return refused
}

type grantKey struct{}

// TokenFrom returns the token of the request in ctx, or nil off HTTP.
func TokenFrom(ctx context.Context) *tokenfile.Token {
	if g, ok := ctx.Value(grantKey{}).(*grant); ok {
		return &g.Token
	}
	return nil
}

// Detach returns a context that outlives the request in ctx, but not its token.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return whileGranted(context.WithoutCancel(ctx))
}

func whileGranted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	g, ok := ctx.Value(grantKey{}).(*grant)
	if !ok {
		return ctx, cancel
	}
	disarm := context.AfterFunc(g.valid, cancel)
	return ctx, func() { disarm(); cancel() }
}
