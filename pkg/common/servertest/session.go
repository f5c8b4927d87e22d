package servertest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// The newest revision of each protocol era.
const (
	Handshake = "2025-11-25"
	Modern    = "2026-07-28"
)

// Args are the arguments of a call.
type Args map[string]any

// BothEras runs test once for each protocol era.
func BothEras(t *testing.T, test func(t *testing.T, revision string)) {
	t.Helper()
	for _, revision := range []string{Handshake, Modern} {
		t.Run(revision, func(t *testing.T) { test(t, revision) })
	}
}

// Host says how the test's client behaves. The zero value is a modern client
// that offers nothing.
type Host struct {
	Revision string
	// Roots are the URIs that the client offers.
	Roots   []string
	Options mcp.ClientOptions
}

// A Session is a connection to a server, which ends with the test.
type Session struct {
	*mcp.ClientSession
	Client *mcp.Client
	// Cmd and Stderr are set for a server on stdio.
	Cmd    *exec.Cmd
	Stderr *Output
	t      testing.TB
}

// Start runs a package of the module, such as "servers/echo", and connects.
func Start(t testing.TB, pkg string, args ...string) *Session {
	t.Helper()
	return Host{}.Start(t, Command(t, pkg, args...))
}

// Start runs cmd, usually from [Command], and connects.
func (h Host) Start(t testing.TB, cmd *exec.Cmd) *Session {
	t.Helper()
	stderr := watchStderr(t, cmd)
	s := h.Connect(t, &mcp.CommandTransport{Command: cmd})
	s.Cmd, s.Stderr = cmd, stderr
	return s
}

// Connect connects over any transport.
func (h Host) Connect(t testing.TB, transport mcp.Transport) *Session {
	t.Helper()
	if h.Roots == nil && h.Options.Capabilities == nil {
		h.Options.Capabilities = &mcp.ClientCapabilities{} // the SDK's default declares roots
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "servertest", Version: "1.0.0"}, &h.Options)
	for _, uri := range h.Roots {
		client.AddRoots(&mcp.Root{URI: uri}) //nolint:staticcheck // deprecated in the protocol, yet hosts use them
	}
	session, err := client.Connect(context.WithoutCancel(t.Context()), transport, &mcp.ClientSessionOptions{ProtocolVersion: h.Revision})
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() }) // a test may have killed the server
	return &Session{ClientSession: session, Client: client, t: t}
}

// In returns the session with its failures reported to a subtest.
func (s *Session) In(t testing.TB) *Session {
	scoped := *s
	scoped.t = t
	return &scoped
}

// A Reply is a tool's result with its text blocks joined.
type Reply struct {
	*mcp.CallToolResult
	Text string
}

// Try calls a tool and never fails the test, so any goroutine may use it.
func (s *Session) Try(ctx context.Context, tool string, args Args) (Reply, error) {
	if args == nil {
		args = Args{}
	}
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return Reply{}, err
	}
	var texts []string
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return Reply{result, strings.Join(texts, "\n")}, nil
}

// Call returns a tool's result, which may be an error result.
func (s *Session) Call(tool string, args Args) Reply {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*Wait)
	defer cancel()
	reply, err := s.Try(ctx, tool, args)
	if err != nil {
		s.t.Fatalf("%s: %v", tool, err)
	}
	return reply
}

// Text returns the text of a call that must succeed.
func (s *Session) Text(tool string, args Args) string {
	s.t.Helper()
	reply := s.Call(tool, args)
	if reply.IsError {
		s.t.Fatalf("%s %.300v failed: %s", tool, args, reply.Text)
	}
	return reply.Text
}

// Fails returns the text of a call that must fail with code.
func (s *Session) Fails(code fault.Code, tool string, args Args) string {
	s.t.Helper()
	reply := s.Call(tool, args)
	if !reply.IsError || !strings.HasPrefix(reply.Text, string(code)+": ") {
		s.t.Errorf("%s %.300v: want a %s error, got: %.2000s", tool, args, code, reply.Text)
	}
	return reply.Text
}

// Record decodes the structured result of a call that must succeed.
func (s *Session) Record(tool string, args Args, into any) {
	s.t.Helper()
	reply := s.Call(tool, args)
	encoded, err := json.Marshal(reply.StructuredContent)
	if err != nil || reply.IsError || reply.StructuredContent == nil || json.Unmarshal(encoded, into) != nil {
		s.t.Fatalf("%s: want a record, got %s: %s", tool, encoded, reply.Text)
	}
}

// ToolNames lists the tools that the server offers now.
func (s *Session) ToolNames() (names []string) {
	s.t.Helper()
	for tool, err := range s.Tools(s.t.Context(), nil) {
		if err != nil {
			s.t.Fatalf("listing tools: %v", err)
		}
		names = append(names, tool.Name)
	}
	return names
}

// Refused runs cmd, which must exit 2 with one line on stderr and nothing on
// stdout, and returns that line.
func Refused(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		t.Fatalf("%v: want exit status 2, got %v", cmd.Args[1:], err)
	}
	if exit.ExitCode() != 2 || len(stdout) > 0 || bytes.Count(exit.Stderr, []byte("\n")) != 1 {
		t.Errorf("%v: want exit status 2 and one line, got %v, stdout %q, stderr %q", cmd.Args[1:], err, stdout, exit.Stderr)
	}
	return string(exit.Stderr)
}

// Output collects a stream that a test reads while it is being written.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// watchStderr shows a server's stderr when the test fails, and fails it on a race.
func watchStderr(t testing.TB, cmd *exec.Cmd) *Output {
	stderr := &Output{}
	if cmd.Stderr == nil {
		cmd.Stderr = stderr
	}
	t.Cleanup(func() {
		text := stderr.String()
		if _, race, found := strings.Cut(text, "WARNING: DATA RACE"); found {
			t.Errorf("data race in the server:%.6000s", race)
		} else if t.Failed() && text != "" {
			t.Logf("end of the server's stderr:\n%s", text[max(0, len(text)-2000):])
		}
	})
	return stderr
}
