package stdio

import (
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var _ interface {
	server.SessionWithClientInfo
	server.SessionWithProtocolVersion
	server.SessionWithElicitation
	server.SessionWithSampling
	server.SessionWithRoots
} = (*Conn)(nil)

// session is what mcp-go records about the client, and the requests and
// notifications on their way to it.
type session struct {
	initialized   atomic.Bool
	rootsVersion  atomic.Int64
	notifications chan mcp.JSONRPCNotification

	mu           sync.Mutex
	client       mcp.Implementation
	capabilities mcp.ClientCapabilities
	// revision is the one agreed by initialize, which modern clients do not send.
	revision string
	asked    map[string]chan<- *message
	lastAsk  int
	roots    *cachedRoots
}

func (s *session) SessionID() string { return "stdio" }
func (s *session) Initialize()       { s.initialized.Store(true) }
func (s *session) Initialized() bool { return s.initialized.Load() }

func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.notifications }

func (s *session) GetClientInfo() mcp.Implementation     { return s.load(&s.client) }
func (s *session) SetClientInfo(info mcp.Implementation) { s.store(&s.client, info) }

func (s *session) GetClientCapabilities() mcp.ClientCapabilities  { return s.load(&s.capabilities) }
func (s *session) SetClientCapabilities(c mcp.ClientCapabilities) { s.store(&s.capabilities, c) }

func (s *session) ProtocolVersion() string            { return s.load(&s.revision) }
func (s *session) SetProtocolVersion(revision string) { s.store(&s.revision, revision) }

func (s *session) load[T any](field *T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *field
}

func (s *session) store[T any](field *T, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*field = value
}
