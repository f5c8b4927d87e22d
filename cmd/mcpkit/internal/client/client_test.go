package client

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

func connectTo(t *testing.T, target Target, options Options) *Client {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), servertest.Wait)
	defer stop()
	c, err := Connect(ctx, target, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func call(t *testing.T, c *Client, tool, arguments string) string {
	t.Helper()
	result, err := c.CallTool(t.Context(), tool, jsontext.Value(arguments), nil)
	if err != nil {
		t.Error(err)
	}
	return string(result)
}

// everyWay runs test against mcp-echo on each transport, in each era that it has.
func everyWay(t *testing.T, test func(t *testing.T, target Target, options Options, log *servertest.Output)) {
	for _, way := range [][2]string{{"", servertest.Handshake}, {"", servertest.Modern}, {"/mcp", servertest.Handshake}, {"/mcp", servertest.Modern}, {"/sse", servertest.Handshake}} {
		t.Run(way[1]+way[0], func(t *testing.T) {
			log, cmd := &servertest.Output{}, servertest.Command(t, "servers/echo")
			target := Target{Command: cmd.Path, Env: cmd.Env}
			if way[0] != "" {
				cmd.Args = append(cmd.Args, "--no-auth")
				server := servertest.Listen(t, cmd)
				target, log = Target{URL: server.URL + way[0]}, server.Stderr
			}
			test(t, target, Options{Revision: way[1], Stderr: log}, log)
		})
	}
}

func TestCallsAtOnceKeepTheirOwnExactResults(t *testing.T) {
	everyWay(t, func(t *testing.T, target Target, options Options, _ *servertest.Output) {
		c := connectTo(t, target, options)
		if c.Server.Name != "mcp-echo" || c.Server.Revision != options.Revision {
			t.Errorf("the server is %+v", c.Server)
		}
		var calls sync.WaitGroup
		for i := range 20 {
			calls.Go(func() {
				n, long := fmt.Sprint(9007199254740993+i), strings.Repeat("x", i*8000)
				servertest.Contains(t, call(t, c, "echo", "{\n\"n\":"+n+`,"s":"`+long+`"}`), n, long)
			})
		}
		calls.Wait()
		_, err := c.CallTool(t.Context(), "return_error", jsontext.Value(`{"kind":"protocol"}`), nil)
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != -32603 {
			t.Errorf("a protocol error came as %v", err)
		}
	})
}

func TestProgressCancellationAndListChanges(t *testing.T) {
	everyWay(t, func(t *testing.T, target Target, options Options, log *servertest.Output) {
		var changed atomic.Bool
		options.OnListChange = func(list List) { changed.Store(list == Tools) }
		c := connectTo(t, target, options)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := c.CallTool(ctx, "delay_reply", jsontext.Value(`{"seconds":45,"steps":1000}`), func(p Progress) {
			if p.Total == 1000 && p.Done > 0 && p.Message != "" {
				cancel()
			}
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("the call ended with %v", err)
		}
		servertest.Eventually(t, "the server's cancellation", func() bool { return strings.Contains(log.String(), "outcome=cancelled") })
		servertest.Eventually(t, "a list change", func() bool { return call(t, c, "change_tool_list", "") != "" && changed.Load() })
	})
}

// TestAnotherImplementation has the official SDK as the server.
func TestAnotherImplementation(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		server := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, &mcp.ServerOptions{
			PageSize:           1,
			SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
			UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		})
		server.AddResource(&mcp.Resource{URI: "note://a", Name: "a"}, nil)
		schema := map[string]any{"type": "object", "properties": map[string]any{"region": map[string]any{"type": "string", "x-mcp-header": "Region"}}}
		for _, name := range []string{"a", "b", "c"} {
			server.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "from " + r.Extra.Header.Get("X-Team")}}}, nil
			})
		}
		listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
		t.Cleanup(listener.Close)
		c := connectTo(t, Target{URL: listener.URL, Headers: map[string]string{"X-Team": "us"}}, Options{})
		if stateless != (c.Server.Revision == servertest.Modern) {
			t.Errorf("stateless is %v, and the revision %s", stateless, c.Server.Revision)
		}
		if tools, err := c.ListAs[Tool](t.Context(), Tools); err != nil || len(tools) != 3 {
			t.Errorf("the tools are %v: %v", tools, err)
		}
		servertest.Contains(t, call(t, c, "b", `{"region":"eu"}`), "from us")

		var updated atomic.Bool
		if err := c.Subscribe(t.Context(), "note://a", func() { updated.Store(true) }); err != nil {
			t.Fatal(err)
		}
		servertest.Eventually(t, "an update", func() bool {
			return server.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: "note://a"}) == nil && updated.Load()
		})
	}
}

func TestAServerThatIsGoneEndsTheConnectionWithoutItsURL(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, nil)
	listener := httptest.NewUnstartedServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	listener.Config.SetKeepAlivesEnabled(false)
	listener.Start()
	c := connectTo(t, Target{URL: listener.URL + "?key=hunter2"}, Options{})
	listener.Close()
	if _, err := c.CallTool(t.Context(), "a", nil, nil); err == nil || c.Err() == nil {
		t.Fatalf("the call gave %v, and the connection %v", err, c.Err())
	}
	servertest.Contains(t, c.Err().Error(), "cannot reach")
	servertest.Lacks(t, c.Err().Error(), "hunter2")
}

func FuzzParseLine(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc":"2.0","id":1,"result":null}`, `[{"jsonrpc":"2.0","method":"a"}]`, `{"a":1}`, "[]", "null", "hello"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if len(ParseLine(line)) > 0 && !jsontext.Value(line).IsValid(jsonview.Lenient) {
			t.Errorf("%q was taken for a message", line)
		}
	})
}
