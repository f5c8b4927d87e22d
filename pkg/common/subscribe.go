package common

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/common/internal/httpserve"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// maxSubscriptions is for one session, or one subscriptions/listen request.
const maxSubscriptions = 1024

var errTooManySubscriptions = errors.New(fault.Text(fault.TooLarge.Errorf("over the limit of %d subscriptions", maxSubscriptions)))

// subscriptions ties both eras' ways to subscribe to [Server.Subscribe].
type subscriptions struct {
	rt *Runtime
	mu sync.Mutex
	// bySession holds the means to end each resources/subscribe, by URI.
	bySession map[string]map[string]context.CancelFunc
}

func newSubscriptions(rt *Runtime) *subscriptions {
	return &subscriptions{rt: rt, bySession: map[string]map[string]context.CancelFunc{}}
}

func (s *subscriptions) attach(hooks *server.Hooks) {
	hooks.AddOnRequestInitialization(s.inspect) // the only hook that can refuse
	hooks.AddOnUnregisterSession(func(_ context.Context, session server.ClientSession) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, cancel := range s.bySession[session.SessionID()] {
			cancel()
		}
		delete(s.bySession, session.SessionID())
	})
}

func (s *subscriptions) inspect(ctx context.Context, id, message any) error {
	encoded, _ := message.(jsontext.Value)
	var request resourceRequest
	if !bytes.Contains(encoded, []byte("subscri")) || json.Unmarshal(encoded, &request) != nil {
		return nil //nolint:nilerr // mcp-go reports what is malformed
	}
	session := server.ClientSessionFromContext(ctx).SessionID()
	switch uri := request.Params.URI; request.Method {
	case mcp.MethodSubscriptionsListen:
		if len(request.Params.Notifications.ResourceSubscriptions) > maxSubscriptions {
			return errTooManySubscriptions
		}
		for _, uri := range request.Params.Notifications.ResourceSubscriptions {
			if err := s.watch(server.WithSubscriptionID(ctx, id), uri); err != nil {
				return err
			}
		}
	case mcp.MethodResourcesSubscribe:
		if session == "" {
			return nil // mcp-go refuses it, and nothing would end the watch
		}
		if s.count(session) >= maxSubscriptions {
			return errTooManySubscriptions
		}
		lasting, cancel := httpserve.Detach(ctx)
		if err := s.watch(lasting, uri); err != nil {
			cancel()
			return err
		}
		s.replace(session, uri, cancel)
	case mcp.MethodResourcesUnsubscribe:
		s.replace(session, uri, nil)
	default:
	}
	return nil
}

func (s *subscriptions) watch(ctx context.Context, uri string) (err error) {
	defer s.rt.recoverAs(func(cause error) { err = cause })
	if !s.rt.mayRead(ctx, uri) {
		return errors.New(fault.Text(noSuchResource(uri)))
	}
	err = s.rt.server.Subscribe(s.rt.outsideTool(ctx), uri, func() {
		if ctx.Err() == nil {
			s.rt.notify(ctx, mcp.MethodNotificationResourceUpdated, map[string]any{"uri": uri})
		}
	})
	if err != nil {
		return errors.New(fault.Text(err))
	}
	return nil
}

// replace ends the session's subscription to uri, and keeps next if not nil.
func (s *subscriptions) replace(session, uri string, next context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.bySession[session][uri]; cancel != nil {
		cancel()
		delete(s.bySession[session], uri)
	}
	if next != nil {
		if s.bySession[session] == nil {
			s.bySession[session] = map[string]context.CancelFunc{}
		}
		s.bySession[session][uri] = next
	}
}

func (s *subscriptions) count(session string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.bySession[session])
}
