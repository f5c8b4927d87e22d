package common

import (
	"context"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"math"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	progressInterval = 20 * time.Millisecond
	maxAuditTarget   = 512
)

type callKey struct{}

// callFrom returns the call of a handler's context.
func callFrom(ctx context.Context) *call {
	c, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		panic("common: the context is not a handler's")
	}
	return c
}

// Budget returns how many bytes of text the result may hold.
func Budget(ctx context.Context) int { return callFrom(ctx).rt.budget }

// Audit adds to the call's audit line what it acts on: a path, a database, a
// program. Never pass contents, bound values or secrets.
func Audit(ctx context.Context, target string) {
	c := callFrom(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished || len(c.target) >= maxAuditTarget {
		return
	}
	if c.target != "" {
		target = c.target + ", " + target
	}
	if len(target) > maxAuditTarget {
		target = strings.ToValidUTF8(target[:maxAuditTarget], "") + "..."
	}
	c.target = target
}

// Progress tells a client that asked for it how much is done, out of total if
// that is not 0. Reports arrive in order and before the result. Those that come
// too fast or do not advance are dropped, so it is cheap to call often.
func Progress(ctx context.Context, done, total float64, message string) {
	c := callFrom(ctx)
	if !WantsProgress(ctx) || math.IsNaN(done+total) || math.IsInf(done+total, 0) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	first, last := c.progressSent.IsZero(), done == total
	if c.finished || ctx.Err() != nil || !first && (done <= c.progress || !last && time.Since(c.progressSent) < progressInterval) {
		return
	}
	c.progress, c.progressSent = done, time.Now()
	fields := map[string]any{"progressToken": c.meta.ProgressToken, "progress": done}
	if total > 0 {
		fields["total"] = total
	}
	if message != "" {
		fields["message"] = message
	}
	c.rt.notify(ctx, string(mcp.MethodNotificationProgress), fields)
}

// WantsProgress reports whether the client has asked for [Progress].
func WantsProgress(ctx context.Context) bool {
	kind := callFrom(ctx).meta.ProgressToken.Kind()
	return kind == '"' || kind == '0'
}

// Meta returns the request's _meta as it arrived, or nil.
func Meta(ctx context.Context) jsontext.Value { return callFrom(ctx).params.Meta }

// ClientInfo is what the client has said about itself.
type ClientInfo struct {
	Name, Version string
	// Revision is the protocol's, such as 2025-11-25. They sort as text.
	Revision     string
	Capabilities mcp.ClientCapabilities
}

// Client describes the client that made the call, in either protocol era.
func Client(ctx context.Context) ClientInfo {
	var who mcp.Implementation
	info := ClientInfo{Revision: server.RequestProtocolVersion(ctx)}
	if c := callFrom(ctx); c.modern {
		// What is malformed counts as not declared.
		_ = stdjson.Unmarshal(c.meta.Client, &who)
		_ = stdjson.Unmarshal(c.meta.Capabilities, &info.Capabilities)
		info.Revision = c.meta.Revision
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		who, info.Capabilities = session.GetClientInfo(), session.GetClientCapabilities()
	}
	info.Name, info.Version = who.Name, who.Version
	return info
}
