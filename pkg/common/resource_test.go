package common_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func listen(id int, filter string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"subscriptions/listen","params":{"notifications":%s,%s}}`, id, filter, servertest.ModernMeta)
}

func TestResourcesAndPrompts(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, fixture))
		read := func(uri string) string {
			result, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			if err != nil {
				return err.Error()
			}
			return result.Contents[0].Text + string(result.Contents[0].Blob)
		}
		servertest.Contains(t, read("fixture://units"), "metric")
		servertest.Contains(t, read("note://a/b"), "note://a/b")
		servertest.Contains(t, read("note://missing"), "not_found: no such note")
		servertest.Contains(t, read("note://panic"), "internal: ")

		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"name": "you"}})
		if err != nil || prompt.Messages[0].Content.(*mcp.TextContent).Text != "Greet you 2 times" {
			t.Errorf("got %v, %v", prompt, err)
		}
		_, err = s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"name": "you", "times": "x"}})
		servertest.Contains(t, fmt.Sprint(err), "times must be a whole number")
	})
}

// watchingHost writes each change that it hears of to events.
func watchingHost(revision string, events *servertest.Output) servertest.Host {
	return servertest.Host{Revision: revision, Options: mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { fmt.Fprint(events, "tools;") },
		ResourceUpdatedHandler: func(_ context.Context, request *mcp.ResourceUpdatedNotificationRequest) {
			fmt.Fprint(events, request.Params.URI+";")
		},
	}}
}

func checkChanges(t *testing.T, s *servertest.Session, events *servertest.Output) {
	t.Helper()
	watchers := func(want string) {
		servertest.Eventually(t, want, func() bool { return strings.Contains(s.Text("show_counts", nil), want) })
	}
	servertest.Eventually(t, "the tools change", func() bool {
		s.Text("add_tool", args{"name": "query_users"})
		return strings.Contains(events.String(), "tools;")
	})
	servertest.Contains(t, s.Text("query_users", nil), "10")
	s.Fails(fault.InvalidArgument, "query_users", args{"limit": "x"})
	servertest.Contains(t, s.Call("add_tool", args{"name": "hang"}).Text, "already a tool")

	if err := s.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "note://a"}); err != nil {
		t.Fatal(err)
	}
	watchers("watchers=1")
	s.Text("touch", args{"name": "note://b"})
	s.Text("touch", args{"name": "note://a"})
	servertest.Eventually(t, "the note changes", func() bool { return strings.Contains(events.String(), "note://a;") })
	servertest.Lacks(t, events.String(), "note://b")
	if err := s.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: "note://a"}); err != nil {
		t.Fatal(err)
	}
	watchers("watchers=0")
}

func TestChangesReachSubscribers(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		var events servertest.Output
		checkChanges(t, watchingHost(revision, &events).Start(t, servertest.Command(t, fixture)), &events)
	})
}

func TestModernClientsHearOnlyWhatTheyAskedFor(t *testing.T) {
	server := startRaw(t)
	call := func(tool, name string) string {
		return servertest.CallLine(1, tool, `{"name":"`+name+`"}`, servertest.ModernMeta)
	}
	servertest.Contains(t, server.Ask(call("add_tool", "first")), "added")
	expectQuiet(t, server)
	servertest.Contains(t, server.Ask(listen(6, `{"resourceSubscriptions":["note://denied"]}`)), `"error"`, "denied: not that one")

	servertest.Contains(t, server.Ask(listen(7, `{"toolsListChanged":true}`)), "acknowledged")
	servertest.Contains(t, server.Ask(listen(8, `{"resourceSubscriptions":["note://a"]}`)), "acknowledged")
	servertest.Contains(t, server.Ask(call("add_tool", "second"))+server.Next(), "tools/list_changed", `subscriptionId":7`)
	servertest.Contains(t, server.Ask(call("touch", "note://a"))+server.Next(), "resources/updated", `subscriptionId":8`)
	expectQuiet(t, server)
}
