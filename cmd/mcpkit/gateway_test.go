package main_test

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// A gatewayEntry is one server of a gateway's config.
type gatewayEntry struct {
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Timeout   string            `json:"timeout,omitempty"`
	PerCaller bool              `json:"perCaller,omitempty"`
}

type gatewayServers map[string]gatewayEntry

func fixtureEntry(t *testing.T, args ...string) gatewayEntry {
	return gatewayEntry{Command: servertest.Binary(t, "test/fixture"), Args: args}
}

func gatewayCommand(t *testing.T, servers gatewayServers, flags ...string) *exec.Cmd {
	t.Helper()
	config, err := json.Marshal(map[string]gatewayServers{"mcpServers": servers})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(servertest.Tree(t, map[string]string{"servers.json": string(config)}), "servers.json")
	return servertest.Command(t, "cmd/mcpkit", append([]string{"gateway", "--config", path}, flags...)...)
}

type fixtureRecord struct {
	Caller string
	PID    int
}

func recordOf(s *servertest.Session, server string) (record fixtureRecord) {
	s.Record(server+"__show_record", nil, &record)
	return record
}

func killProcess(t *testing.T, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	if err != nil || process.Kill() != nil {
		t.Fatalf("cannot kill %d: %v", pid, err)
	}
}

func TestGatewayServesStdioAndHTTPServersAsOne(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "gateway"})
	remote := servertest.Listen(t, servertest.Command(t, "test/fixture", "--token-file", tokens, "--units", "imperial"))
	servertest.BothEras(t, func(t *testing.T, revision string) {
		cmd := gatewayCommand(t, gatewayServers{
			"near":   fixtureEntry(t),
			"remote": {URL: remote.URL + "/mcp", Headers: map[string]string{"Authorization": "Bearer ${TEAM_TOKEN}"}},
			"absent": {Command: filepath.Join(t.TempDir(), "nothing")},
			"an overlong server.name__with odd parts": fixtureEntry(t),
		})
		cmd.Env = append(cmd.Env, "TEAM_TOKEN="+secrets["gateway"])
		s := servertest.Host{Revision: revision}.Start(t, cmd)
		names := s.ToolNames()
		for _, name := range names {
			if len(name) > 52 || strings.Count(name, "__") != 1 || strings.ContainsAny(name, ". ") {
				t.Errorf("hosts would refuse %q", name)
			}
		}
		if own := len(servertest.Start(t, "test/fixture").ToolNames()); len(names) != 3*own {
			t.Errorf("%d tools from three servers of %d", len(names), own)
		}
		servertest.Contains(t, s.Text("remote__show_settings", nil), "imperial")
		servertest.Contains(t, s.Fails(fault.NotFound, "near__fail", servertest.Args{"n": 0}), "no such thing")
		servertest.Eventually(t, "the absent one is reported", func() bool {
			return strings.Contains(s.Stderr.String(), `msg="the server is down" server=absent`)
		})

		for uri, want := range map[string]string{"fixture://units": "metric", "note://a/b": "note://a/b"} {
			read, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			if err != nil || read.Contents[0].Text+string(read.Contents[0].Blob) != want {
				t.Errorf("%s: %v, %v", uri, read, err)
			}
		}
		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "remote__greet", Arguments: map[string]string{"name": "you"}})
		if err != nil || prompt.Messages[0].Content.(*mcp.TextContent).Text != "Greet you 2 times" {
			t.Errorf("got %v, %v", prompt, err)
		}
	})
}

func TestGatewayLeavesResultsUnaltered(t *testing.T) {
	const result = `{"content":[{"type":"text","text":"t","annotations":{"priority":0.5},"new":9007199254740993}],` +
		`"structuredContent":{"n":9007199254740993,"x":1.10},"isError":true,"_meta":{"k":12345678901234567890}}`
	direct := servertest.StartRaw(t, servertest.Command(t, "test/fixture"))
	through := servertest.StartRaw(t, gatewayCommand(t, gatewayServers{"a": fixtureEntry(t)}))
	for tool, arguments := range map[string]string{
		"return_verbatim": result, "show_raw": `{"n":9007199254740993,"s":"5"}`, "fail": `{"n":-32001}`, "test_multiple_content_types": "{}",
	} {
		want := direct.Ask(servertest.CallLine(1, tool, arguments))
		if got := through.Ask(servertest.CallLine(1, "a__"+tool, arguments)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	servertest.Contains(t, direct.Ask(servertest.CallLine(1, "return_verbatim", result)), result)

	listener := servertest.Listen(t, gatewayCommand(t, gatewayServers{"a": fixtureEntry(t)}, "--no-auth"))
	_, reply := listener.Post(t, "", "a__return_verbatim", result)
	servertest.Contains(t, reply, `"new":9007199254740993`, `{"n":9007199254740993,"x":1.10}`, `"k":12345678901234567890`, `"isError":true`)
}

func TestGatewayPassesProgressAndCancellation(t *testing.T) {
	server := servertest.StartRaw(t, gatewayCommand(t, gatewayServers{"a": fixtureEntry(t)}))
	const progress = `"_meta":{"progressToken":"p"}`
	servertest.Contains(t, server.Ask(servertest.CallLine(1, "a__count_to", `{"n":2}`, progress)), `"progress":1`, `"progressToken":"p"`)
	servertest.Contains(t, server.Next(), `"progress":2`)
	servertest.Contains(t, server.Next(), "counted")

	servertest.Contains(t, server.Ask(servertest.CallLine(2, "a__sleep_ms", `{"n":60000}`, progress)), "asleep")
	server.Send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
	servertest.Eventually(t, "the server's handler stops", func() bool {
		return strings.Contains(server.Ask(servertest.CallLine(3, "a__show_counts", "{}")), "cancelled=1")
	})
}

func TestGatewayPassesChangesAcrossARestart(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		var events servertest.Output
		s := servertest.Host{Revision: revision, Options: mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { fmt.Fprint(&events, "tools;") },
			ResourceUpdatedHandler: func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { fmt.Fprint(&events, "note;") },
		}}.Start(t, gatewayCommand(t, gatewayServers{"a": fixtureEntry(t)}))
		added := 0
		servertest.Eventually(t, "the tools change", func() bool {
			added++
			s.Text("a__add_tool", servertest.Args{"name": fmt.Sprint("added", added)})
			return strings.Contains(events.String(), "tools;")
		})
		servertest.Eventually(t, "the tool is listed", func() bool { return slices.Contains(s.ToolNames(), fmt.Sprint("a__added", added)) })

		if err := s.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "note://a"}); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			servertest.Eventually(t, "it is watched", func() bool { return strings.Contains(s.Call("a__show_counts", nil).Text, "watchers=1") })
			before := strings.Count(events.String(), "note;")
			s.Text("a__touch", servertest.Args{"name": "note://a"})
			servertest.Eventually(t, "the note changes", func() bool { return strings.Count(events.String(), "note;") > before })
			killProcess(t, recordOf(s, "a").PID)
		}
	})
}

func TestGatewayRestartsACrashedServerAndRepeatsNothing(t *testing.T) {
	slow := fixtureEntry(t)
	slow.Timeout = "2s"
	trail := filepath.Join(t.TempDir(), "audit")
	var victim fixtureRecord
	host := servertest.Host{Options: mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { killProcess(t, victim.PID) },
	}}
	s := host.Start(t, gatewayCommand(t, gatewayServers{"a": fixtureEntry(t, "--audit-log", trail), "b": slow}))
	victim = recordOf(s, "a")
	other := recordOf(s, "b")

	params := &mcp.CallToolParams{Name: "a__sleep_ms", Arguments: servertest.Args{"n": 20_000}}
	params.SetProgressToken("p")
	result, err := s.CallTool(t.Context(), params)
	if err != nil || !result.IsError {
		t.Fatalf("got %v, %v", result, err)
	}
	servertest.Contains(t, result.Content[0].(*mcp.TextContent).Text, "unavailable: ", "may have taken effect")
	if recordOf(s, "b") != other || recordOf(s, "a") == victim {
		t.Error("the wrong server was restarted")
	}
	servertest.Contains(t, s.Fails(fault.Timeout, "b__sleep_ms", servertest.Args{"n": 20_000}), "the server b")

	_ = s.Close()
	if lines, _ := os.ReadFile(trail); strings.Contains(string(lines), "sleep_ms") || !strings.Contains(string(lines), "show_record") {
		t.Errorf("the call was repeated, or the trail is empty:\n%s", lines)
	}
}

func TestGatewayStopsItsServers(t *testing.T) {
	stopped := filepath.Join(t.TempDir(), "stopped")
	server := servertest.StartRaw(t, gatewayCommand(t, gatewayServers{"a": fixtureEntry(t, "--on-stop", stopped)}))
	server.Send(servertest.CallLine(1, "a__sleep_ms", `{"n":50}`))
	_ = server.Stdin.Close()
	servertest.Contains(t, server.Next(), "awake")
	code := server.ExitCode()
	if _, err := os.Stat(stopped); err != nil || code != 0 {
		t.Errorf("exit status %d: %v", code, err)
	}
}

func TestGatewayCallersListsProcessesAndMetrics(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "first"}, tokenfile.Token{Name: "second", Tools: []string{"own__*", "shared__show_record"}})
	own := fixtureEntry(t, "--units", "imperial")
	own.PerCaller = true
	listener := servertest.Listen(t, gatewayCommand(t, gatewayServers{"own": own, "shared": fixtureEntry(t), "a": fixtureEntry(t)}, "--token-file", tokens))
	first, second := servertest.Host{}.Dial(t, listener, secrets["first"]), servertest.Host{}.Dial(t, listener, secrets["second"])
	if a, b := recordOf(first, "own"), recordOf(second, "own"); a.PID == b.PID || a.Caller != "first" || b.Caller != "second" || a != recordOf(first, "own") {
		t.Errorf("the callers' own processes are %v and %v", a, b)
	}
	if recordOf(first, "shared") != recordOf(second, "shared") {
		t.Error("the shared server is not shared")
	}
	if _, err := second.Try(t.Context(), "shared__show_counts", nil); err == nil {
		t.Error("a call outside the list worked")
	}
	if read, err := second.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "fixture://units"}); err != nil || read.Contents[0].Text != "imperial" {
		t.Errorf("the resource came from the wrong server: %v, %v", read, err)
	}
	if templates, err := second.ListResourceTemplates(t.Context(), nil); err != nil || len(templates.ResourceTemplates) != 2 || templates.ResourceTemplates[0].Name[:5] != "own__" {
		t.Errorf("the second caller sees %v, %v", templates, err)
	}
	first.Fails(fault.NotFound, "shared__fail", servertest.Args{"n": 0})

	for secret, wants := range map[string][]string{
		"":                {"401"},
		secrets["second"]: {"403"},
		secrets["first"]: {
			`mcpkit_tool_calls_total{tool="own__show_record"} 3`, `mcpkit_tool_errors_total{tool="own__show_record"} 0`,
			`mcpkit_tool_errors_total{tool="shared__fail"} 1`, `mcpkit_tool_duration_seconds_count{tool="shared__fail"} 1`,
			`mcpkit_server_up{server="shared"} 1`,
		},
	} {
		response, err := listener.Client(secret).Get(listener.URL + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		servertest.Contains(t, response.Status+string(body), wants...)
	}
}

func TestGatewayKeepsItsFilesAndCallersUndoApart(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "first"}, tokenfile.Token{Name: "second"})
	files := gatewayEntry{Command: servertest.Binary(t, "servers/filesystem"), Args: []string{filepath.Dir(tokens), "${CONFIG_DIR}"}, PerCaller: true}
	cmd := gatewayCommand(t, gatewayServers{"files": files}, "--token-file", tokens)
	config := cmd.Args[3]
	cmd.Env = append(cmd.Env, "CONFIG_DIR="+filepath.Dir(config))
	listener := servertest.Listen(t, cmd)
	first, second := servertest.Host{}.Dial(t, listener, secrets["first"]), servertest.Host{}.Dial(t, listener, secrets["second"])
	for _, path := range []string{tokens, config} {
		first.Fails(fault.Denied, "files__read_text_file", servertest.Args{"path": path})
		first.Fails(fault.Denied, "files__write_file", servertest.Args{"path": path, "content": "", "append": true})
	}
	first.Text("files__write_file", servertest.Args{"path": "mine.txt", "content": "x"})
	servertest.Contains(t, first.Text("files__list_changes", nil), "mine.txt")
	servertest.Lacks(t, second.Text("files__list_changes", nil), "mine.txt")
}

func TestGatewayGivesAServerNoOthersSecrets(t *testing.T) {
	cmd := gatewayCommand(t, gatewayServers{"echo": {Command: servertest.Binary(t, "servers/echo")}})
	cmd.Env = append(cmd.Env, "TRACKER_TOKEN=private")
	session := servertest.Host{}.Start(t, cmd).Text("echo__inspect_session", nil)
	servertest.Contains(t, session, "HOME")
	servertest.Lacks(t, session, "TRACKER_TOKEN")
}

func TestGatewayReconnectsToAServerThatLostItsSession(t *testing.T) {
	var lost atomic.Bool
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     jsontext.Value
			Method string
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
			w.WriteHeader(map[bool]int{true: http.StatusAccepted, false: http.StatusMethodNotAllowed}[r.Method == http.MethodPost])
			return
		}
		w.Header().Set("Content-Type", "application/json")
		result := map[string]string{
			"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}`,
			"tools/list": `{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}`,
			"tools/call": `{"content":[{"type":"text","text":"done"}]}`,
		}[request.Method]
		if lost.CompareAndSwap(request.Method == "initialize", false); lost.Load() || result == "" {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32000,"message":"No valid session ID"}}`, request.ID)
			return
		}
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)
	}))
	t.Cleanup(remote.Close)
	s := servertest.Host{}.Start(t, gatewayCommand(t, gatewayServers{"old": {URL: remote.URL}}))
	s.Text("old__t", nil)
	lost.Store(true)
	if _, err := s.Try(t.Context(), "old__t", nil); err == nil {
		t.Error("the call was repeated")
	}
	servertest.Contains(t, s.Text("old__t", nil), "done")
}

func TestGatewayWithholdsALateServerThatAFlagMisnames(t *testing.T) {
	late := filepath.Join(t.TempDir(), filepath.Base(servertest.Binary(t, "test/fixture")))
	s := servertest.Host{}.Start(t, gatewayCommand(t, gatewayServers{"a": {Command: late}, "b": {Command: late}}, "--confirm=a__panick", "--confirm=b__panic"))
	if err := os.Symlink(servertest.Binary(t, "test/fixture"), late); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	servertest.Eventually(t, "both have started", func() bool { return strings.Count(s.Stderr.String(), "the server is up") == 2 })
	servertest.Lacks(t, strings.Join(s.ToolNames(), " "), "a__")
	s.Fails(fault.Denied, "b__panic", nil)
}

func TestLazyGateway(t *testing.T) {
	servers := gatewayServers{}
	for i := range 6 {
		servers[fmt.Sprint("s", i)] = fixtureEntry(t, "--write")
	}
	raw := servertest.StartRaw(t, gatewayCommand(t, servers, "--lazy"))
	if list := raw.Ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`); len(list) > 2000 {
		t.Errorf("tools/list has %d bytes", len(list))
	}
	if all := raw.Ask(servertest.CallLine(1, "search_tools", "{}")); strings.Count(all, "__") < 200 {
		t.Errorf("the library is small: %s", all)
	}
	servertest.Contains(t, raw.Ask(servertest.CallLine(1, "call_tool", `{"name":"s3__show_raw","arguments":{"n":9007199254740993}}`)), "9007199254740993")
	servertest.Contains(t, raw.Ask(servertest.CallLine(1, "s3__show_raw", "{}")), `"error"`)

	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "all"}, tokenfile.Token{Name: "reader", Tools: []string{"s0__*"}, ReadOnly: true})
	listener := servertest.Listen(t, gatewayCommand(t, gatewayServers{"s0": servers["s0"], "s1": servers["s1"]}, "--lazy", "--confirm", "--token-file", tokens))
	servertest.BothEras(t, func(t *testing.T, revision string) {
		reader := servertest.Host{Revision: revision}.Dial(t, listener, secrets["reader"])
		if names := reader.ToolNames(); !slices.Equal(names, []string{"call_tool", "search_tools"}) {
			t.Errorf("the tools are %v", names)
		}
		found := reader.Text("search_tools", servertest.Args{"query": "show typed notes"})
		if !strings.HasPrefix(found, "s0__show_typed: For tests.\n{") {
			t.Errorf("got %s", found)
		}
		servertest.Lacks(t, found+reader.Text("search_tools", nil)+reader.Text("search_tools", servertest.Args{"query": "zzz"}), "s1", "write_note")
		servertest.Contains(t, reader.Text("call_tool", servertest.Args{"name": "s0__show_typed", "arguments": `{"name":"x"}`}), `"name":"x"`)
		for _, name := range []string{"s0__write_note", "s1__show_typed", "call_tool"} {
			reader.Fails(fault.NotFound, "call_tool", servertest.Args{"name": name, "arguments": `{"name":"x"}`})
		}
		reader.Fails(fault.InvalidArgument, "call_tool", servertest.Args{"name": "s0__show_raw", "arguments": `{"a":1},"name":"write_note"`})

		write := servertest.Args{"name": "s1__write_note", "arguments": servertest.Args{"name": "x"}}
		servertest.Host{Revision: revision}.Dial(t, listener, secrets["all"]).Fails(fault.Denied, "call_tool", write)
		approving := servertest.Host{Revision: revision, Options: mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept"}, nil
			},
		}}
		servertest.Contains(t, approving.Dial(t, listener, secrets["all"]).Text("call_tool", write), "note ")
	})
}

func TestGatewayConfigMistakes(t *testing.T) {
	for config, want := range map[string]string{
		`{"mcpServers":{"a":{"command":"x","disabled":"true"}}}`: "not true or false",
		`{"mcpServers":{}}`: "no server",
		`{"mcpServers":{"a":{"command":"x","per_caller":true}}}`:       "write perCaller",
		`{"mcpServers":{"a":{"command":"x","timeout":"soon"}}}`:        "not a duration",
		`{"mcpServers":{"a.b":{"command":"x"},"a b":{"command":"x"}}}`: "rename one",
	} {
		path := filepath.Join(servertest.Tree(t, map[string]string{"f.json": config}), "f.json")
		servertest.Contains(t, servertest.Refused(t, servertest.Command(t, "cmd/mcpkit", "gateway", "--config", path)), want)
	}
	misspelt := gatewayCommand(t, gatewayServers{"a": fixtureEntry(t)}, "--log-level=error", "--confirm=a__panick")
	servertest.Contains(t, servertest.Refused(t, misspelt), "Did you mean a__panic?")

	cmd := gatewayCommand(t, gatewayServers{"self": {Command: servertest.Binary(t, "cmd/mcpkit"), Args: []string{"gateway", "--config", "${CONFIG}"}}})
	cmd.Env = append(cmd.Env, "CONFIG="+cmd.Args[3])
	server := servertest.StartRaw(t, cmd)
	servertest.Eventually(t, "the loop is refused", func() bool { return strings.Contains(server.Stderr.String(), "lists the gateway that serves it") })
}
