package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const pkg = "servers/echo"

type args = servertest.Args

func start(t *testing.T, revision string, options mcp.ClientOptions) *servertest.Session {
	return servertest.Host{Revision: revision, Options: options}.Start(t, servertest.Command(t, pkg))
}

func textOf(t *testing.T, line string) string {
	t.Helper()
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal([]byte(line), &reply); err != nil || len(reply.Result.Content) == 0 {
		t.Fatalf("no text in %s", line)
	}
	return reply.Result.Content[0].Text
}

func TestEchoReturnsTheBytesThatArrived(t *testing.T) {
	raw := servertest.StartRaw(t, servertest.Command(t, pkg))
	const sent = `{"message": 5, "n":"5","big":9007199254740993,"x":1.0,"n":null,"\u00e9":[true],"o":{"a":1},"b":false}`
	const types = `{"message":"integer","n":"string","big":"integer","x":"number","n":"null","\u00e9":"array","o":"object","b":"boolean"}`
	for line, want := range map[string]string{
		servertest.CallLine(1, "echo", sent):                                      `{"arguments":` + sent + `,"types":` + types + `}`,
		servertest.CallLine(2, "echo", `{}`, servertest.ModernMeta):               `{"arguments":{},"types":{},` + servertest.ModernMeta + `}`,
		servertest.CallLine(3, "echo", `"{\"a\":1}"`):                             `{"arguments":"{\"a\":1}","types":{}}`,
		`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"echo"}}`: `{"types":{}}`,
	} {
		if got := textOf(t, raw.Ask(line)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEchoToolResourceAndPrompt(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := start(t, revision, mcp.ClientOptions{})
		long := strings.Repeat("past the budget ", 8<<10)
		servertest.Contains(t, s.Text("echo", args{"message": long}), long)
		for uri, want := range map[string]string{helloURI: "hello", "echo://a%20b/c": "a b/c"} {
			read, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			if err != nil || read.Contents[0].Text != want {
				t.Errorf("%s: %v, %v", uri, read, err)
			}
		}
		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "echo", Arguments: map[string]string{"message": "5"}})
		if err != nil || prompt.Messages[0].Content.(*mcp.TextContent).Text != "5" {
			t.Errorf("the prompt: %v, %v", prompt, err)
		}
	})
}

func TestToolListStaysSmall(t *testing.T) {
	raw := servertest.StartRaw(t, servertest.Command(t, pkg))
	if size := len(raw.Ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)); size > 4096 {
		t.Errorf("tools/list has %d bytes", size)
	}
}

func TestInspectSessionShowsNamesButNoValues(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		cmd := servertest.Command(t, pkg, "~/notes", "${HOME}/x", "C:\tools", `"quoted"`)
		cmd.Env = append(cmd.Env, "API_KEY=hunter2", "UNSET=${env:hunter2}", "PASTED=hunter2\n", "PATH=~/bin")
		text := servertest.Host{Revision: revision, Roots: []string{"file:///a"}}.Start(t, cmd).Text("inspect_session", nil)
		servertest.Contains(t, text, "protocol: "+revision, `"roots":{`, `arguments: ["~/notes" "${HOME}/x"`, "PATH: ~/bin\n", " API_KEY ",
			`the ~ in "~/notes"`, `the variable in "${HOME}/x"`, "each backslash twice", "no shell removes them",
			"UNSET holds a variable", "PASTED starts or ends", `"~/bin" in PATH is not`)
		servertest.Lacks(t, text, "hunter2", "client: unknown")
	})
}

func TestInspectSessionNotesADesktopLaunch(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the folders are Unix's")
	}
	cmd := servertest.Command(t, pkg)
	cmd.Env = append(cmd.Env, "PATH=/usr/bin:/home/me/bin")
	servertest.Lacks(t, servertest.Host{}.Start(t, cmd).Text("inspect_session", nil), "note:")

	cmd = servertest.Command(t, pkg)
	cmd.Dir, cmd.Env = string(os.PathSeparator), []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}
	servertest.Contains(t, servertest.Host{Revision: "2024-11-05"}.Start(t, cmd).Text("inspect_session", nil),
		"working directory: /\n", "relative paths start at /", "only the system's folders", "HOME is not set", "no structured results")
}

func TestDelayReportsProgressAndKeepsToItsLimit(t *testing.T) {
	raw := servertest.StartRaw(t, servertest.Command(t, pkg))
	started := time.Now()
	raw.Send(servertest.CallLine(1, "delay_reply", `{"seconds":0.1,"steps":2}`, `"_meta":{"progressToken":"p"}`))
	servertest.Contains(t, raw.Next(), "step 1 of 2")
	servertest.Contains(t, raw.Next(), "step 2 of 2")
	servertest.Contains(t, raw.Next(), "Waited")
	if took := time.Since(started); took < 100*time.Millisecond {
		t.Errorf("it waited only %s", took)
	}
	servertest.Contains(t, raw.Ask(servertest.CallLine(2, "delay_reply", `{"seconds":0,"steps":0}`, `"_meta":{"progressToken":"p"}`)), "Waited")
	servertest.Contains(t, raw.Ask(servertest.CallLine(3, "delay_reply", `{"seconds":90}`)), "invalid_argument", "--timeout delay_reply=1m31s")

	raw.Send(servertest.CallLine(4, "delay_reply", `{"seconds":48,"steps":1000}`, `"_meta":{"progressToken":"p"}`))
	raw.Next()
	raw.Send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":4}}`)
	servertest.Eventually(t, "the cancellation", func() bool { return strings.Contains(raw.Stderr.String(), "cancelled") })
}

func TestEachKindOfError(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := start(t, revision, mcp.ClientOptions{})
		for _, code := range []fault.Code{fault.InvalidArgument, fault.NotFound, fault.Denied, fault.Conflict, fault.TooLarge, fault.Timeout, fault.Unavailable, fault.Internal} {
			servertest.Contains(t, s.Fails(code, "return_error", args{"kind": code}), "asked for")
		}
		servertest.Contains(t, s.Fails(fault.Internal, "return_error", args{"kind": "panic"}), "hit a bug")
		_, err := s.Try(t.Context(), "return_error", args{"kind": "protocol"})
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != jsonrpc.CodeInternalError {
			t.Errorf("a protocol error came as %v", err)
		}
	})
}

func TestResultOfAChosenSize(t *testing.T) {
	s := servertest.Start(t, pkg)
	for _, size := range []int{0, 2, 3, 100, 101, 1 << 20} {
		if text := s.Text("return_bytes", args{"size": fmt.Sprint(size)}); len(text) != size || size >= 3 && !strings.HasSuffix(text, "END") {
			t.Errorf("asked for %d, got %d: %.200q", size, len(text), text)
		}
	}
	text := s.Text("return_bytes", args{"size": 50_000})
	if at := strings.Index(text, "\n41000 "); at+1 != 41000 {
		t.Errorf("the line of offset 41000 is at %d", at+1)
	}
	for _, size := range []any{nil, -1, 1.5, "many", "NaN", maxBytes + 1} {
		s.Fails(fault.InvalidArgument, "return_bytes", args{"size": size})
	}
}

func TestEachContentType(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := start(t, revision, mcp.ClientOptions{})
		all := s.Call("return_content", nil)
		if len(all.Content) != 5 || all.StructuredContent == nil {
			t.Fatalf("got %d blocks and %v", len(all.Content), all.StructuredContent)
		}
		if picture, err := png.Decode(bytes.NewReader(all.Content[1].(*mcp.ImageContent).Data)); err != nil || picture.Bounds().Dx() != 64 {
			t.Errorf("the image: %v", err)
		}
		wav := all.Content[2].(*mcp.AudioContent).Data
		if int(binary.LittleEndian.Uint32(wav[4:])) != len(wav)-8 || string(wav[36:40]) != "data" || int(binary.LittleEndian.Uint32(wav[40:])) != len(wav)-44 {
			t.Errorf("the WAV header is %q", wav[:44])
		}
		if all.Content[3].(*mcp.EmbeddedResource).Resource.Text != "hello" || all.Content[4].(*mcp.ResourceLink).URI != helloURI {
			t.Error("the resource or the link is wrong")
		}
		if one := s.Call("return_content", args{"type": "image"}); len(one.Content) != 2 || one.StructuredContent != nil {
			t.Errorf("the image came with %d blocks", len(one.Content))
		}
	})
	oldest := start(t, "2024-11-05", mcp.ClientOptions{}).Call("return_content", nil)
	if len(oldest.Content) != 3 || oldest.StructuredContent != nil {
		t.Errorf("the oldest revision got %d blocks", len(oldest.Content))
	}
	servertest.Contains(t, oldest.Text, "audio: not sent", "link: not sent")
}

func TestToolListChanges(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		var changes atomic.Int32
		s := start(t, revision, mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changes.Add(1) }})
		// The client opens its stream of changes in the background.
		servertest.Eventually(t, "a notification", func() bool {
			s.Text("change_tool_list", nil)
			s.Text("confirm_change", nil)
			s.Text("change_tool_list", nil)
			return changes.Load() > 0
		})
		if slices.Contains(s.ToolNames(), "confirm_change") {
			t.Error("the tool was not removed")
		}
	})
}

func TestProbeHost(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		servertest.Contains(t, start(t, revision, mcp.ClientOptions{}).Text("probe_host", nil), "elicitation: not declared", "sampling: not declared")

		var mu sync.Mutex
		var samplingErr error
		s := servertest.Host{Revision: revision, Roots: []string{"file:///work"}, Options: mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"word": "kiwi"}}, nil
			},
			CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) { //nolint:staticcheck // hosts still offer it
				mu.Lock()
				defer mu.Unlock()
				return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "pong"}}, samplingErr //nolint:staticcheck // as above
			},
		}}.Start(t, servertest.Command(t, pkg))
		const want = `roots: worked: ["file:///work"]` + "\n" + `elicitation: worked: the user chose accept {"word":"kiwi"}` + "\n" + `sampling: worked: the model said "pong"`
		if got := s.Text("probe_host", nil); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}

		mu.Lock()
		samplingErr = errors.New("no model")
		mu.Unlock()
		servertest.Lacks(t, s.Text("probe_host", args{"feature": "roots"}), "sampling")
		if revision == servertest.Handshake {
			servertest.Contains(t, s.Text("probe_host", nil), "roots: worked", "sampling: failed", "no model")
		}
	})
}
