package httpserve

import (
	"context"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// claimTime is how long a request counts if mcp-go refuses it unannounced.
const claimTime = time.Minute

// An sseMessage is one that mcp-go acknowledges at once and handles afterwards,
// so its share of the limits must outlive the HTTP request.
type sseMessage struct {
	server    *server.SSEServer
	share     *share
	unclaimed *time.Timer
}

type sseKey struct{}

func (t *transports) serveSSEMessage(w http.ResponseWriter, r *http.Request, body []byte, share *share) {
	message := &sseMessage{server: t.sse, share: share}
	if e := peek(body); e.Method != "" && e.ID != nil {
		share.holders.Add(1)
		message.unclaimed = time.AfterFunc(claimTime, share.release)
	}
	t.sse.MessageHandler().ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sseKey{}, message)))
}

// claimSSEMessage holds a request's share until ctx ends with its reply.
func claimSSEMessage(ctx context.Context, _, _ any) error {
	if message, ok := ctx.Value(sseKey{}).(*sseMessage); ok && message.unclaimed != nil && message.unclaimed.Stop() {
		context.AfterFunc(ctx, message.share.release)
	}
	return nil
}

// Notify sends a notification to the client of the request in ctx, before any
// later reply. On SSE, mcp-go's own way lets the reply overtake it.
func Notify(ctx context.Context, protocol *server.MCPServer, notification mcp.JSONRPCNotification) error {
	if message, ok := ctx.Value(sseKey{}).(*sseMessage); ok {
		return message.server.SendEventToSession(server.ClientSessionFromContext(ctx).SessionID(), notification)
	}
	return protocol.SendNotificationToClient(ctx, notification.Method, notification.Params.AdditionalFields)
}
