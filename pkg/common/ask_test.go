package common_test

import (
	"context"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// answeringHost answers all that a server can ask.
func answeringHost(revision string) servertest.Host {
	return servertest.Host{Revision: revision, Roots: []string{"file:///offered"}, Options: mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if request.Params.Message == "Sure?" {
				return &mcp.ElicitResult{Action: "decline"}, nil
			}
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "me"}}, nil
		},
		//nolint:staticcheck // deprecated in the protocol, yet hosts use it
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "something"}}, nil
		},
	}}
}

const allAnswers = `{"name":"me"} something [file:///offered] decline`

func TestOneHandlerAsksInBothEras(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		servertest.Contains(t, answeringHost(revision).Start(t, servertest.Command(t, fixture)).Text("ask_all", nil), allAnswers)

		silent := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, fixture))
		servertest.Contains(t, silent.Fails(fault.Unavailable, "ask_all", nil), "declare elicitation", "declare sampling", "declare roots")
	})
}

func TestConfirm(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		var shown atomic.Value
		host := servertest.Host{Revision: revision, Options: mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				shown.Store(request.Params.Message)
				if strings.Contains(request.Params.Message, "good") {
					return &mcp.ElicitResult{Action: "accept"}, nil
				}
				return &mcp.ElicitResult{Action: "decline"}, nil
			},
		}}
		s := host.Start(t, servertest.Command(t, fixture, "--write", "--confirm", "--confirm=show_raw"))
		s.Text("write_note", args{"name": strings.Repeat("x", 5000), "tags": []string{"good"}})
		servertest.Contains(t, shown.Load().(string), "Allow write_note?", "more bytes]", `tags: ["good"]`)
		s.Fails(fault.Denied, "write_note", args{"name": "bad"})
		s.Fails(fault.Denied, "show_raw", nil)
		servertest.Contains(t, s.Text("show_counts", nil), "notes=1")

		silent := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, fixture, "--write", "--confirm"))
		servertest.Contains(t, silent.Fails(fault.Denied, "write_note", args{"name": "good"}), "--confirm")
		servertest.Contains(t, silent.Text("show_counts", nil), "notes=0")
	})
}

func TestConfirmationCannotBeForgedMovedOrReused(t *testing.T) {
	server := startRaw(t, "--write", "--confirm")
	meta := strings.Replace(servertest.ModernMeta, "{}", `{"elicitation":{}}`, 1)
	const accepted = `"inputResponses":{"confirm":{"action":"accept"}}`
	write := func(arguments string, extra ...string) string {
		return server.Ask(servertest.CallLine(1, "write_note", arguments, append(extra, meta, accepted)...))
	}

	question := write(`{"name":"a","count":1}`)
	servertest.Contains(t, question, `"resultType":"input_required"`)
	state := regexp.MustCompile(`"requestState":"[^"]+"`).FindString(question)
	servertest.Contains(t, write(`{"name":"b","count":1}`, state), "-32602")
	servertest.Contains(t, write(`{"name":"a","count":1}`, strings.Replace(state, `:"`, `:"AAAA`, 1)), "-32602")
	servertest.Contains(t, write(`{"count": 1, "name": "\u0061"}`, state), "note 1")
	servertest.Contains(t, write(`{"name":"a","count":1}`, state), "-32602")

	server.Initialize(servertest.Handshake, `{"elicitation":{}}`)
	servertest.Contains(t, server.Ask(servertest.CallLine(1, "write_note", `{"name":"a"}`, accepted)), `"method":"elicitation/create"`)
	_ = server.Stdin.Close()
	servertest.Contains(t, server.Next(), "denied")
}
