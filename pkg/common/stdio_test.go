package common_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const (
	ping         = `{"jsonrpc":"2.0","id":"ping","method":"ping"}`
	pong         = `{"jsonrpc":"2.0","id":"ping","result":{}}`
	withProgress = `"_meta":{"progressToken":9007199254740993}`
)

// expectQuiet fails if the server has sent anything unread, or no longer answers.
func expectQuiet(t *testing.T, server *servertest.Raw) {
	t.Helper()
	if got := server.Ask(ping); got != pong {
		t.Fatalf("want only a pong, got %.300s", got)
	}
}

func TestEveryRevisionIsServed(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, fixture))
		if got := s.InitializeResult().ProtocolVersion; got != revision {
			t.Errorf("asked for %s, got %s", revision, got)
		}
		servertest.Contains(t, s.Text("show_typed", args{"name": revision}), revision)
	}
}

func TestModernCallsAreCheckedAndDecorated(t *testing.T) {
	server := startRaw(t)
	call := servertest.CallLine(1, "show_raw", "{}", servertest.ModernMeta)
	servertest.Contains(t, server.Ask(call), `"resultType":"complete"`, `"io.modelcontextprotocol/serverInfo":{"name":"mcp-fixture"`)
	servertest.Contains(t, server.Ask(strings.Replace(call, "2026-07-28", "2099-01-01", 1)), `"code":-32022`)
	servertest.Contains(t, server.Ask(strings.Replace(call, "clientCapabilities", "other", 1)), `"code":-32602`)
	servertest.Lacks(t, server.Ask(servertest.CallLine(1, "show_raw", "{}")), "resultType")
}

func TestMalformedMessagesGetAnError(t *testing.T) {
	server := startRaw(t)
	for line, want := range map[string]string{
		`{"jsonrpc":"2.0","id":1,`: `"id":null,"error":{"code":-32700`,
		`hello`:                    `"code":-32700`,
		`42`:                       `"code":-32600`,
		`[]`:                       `"code":-32600`,
		`{"jsonrpc":"2.0","params":[1],"method":"tools/call","id":7}`:        `"id":7,"error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":7}`:                                           `"id":7,"error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":7,"method":5}`:                                `"id":7,"error":{"code":-32600`,
		`{"jsonrpc":"1.0","id":7,"method":"tools/call"}`:                     `"id":7,"error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":null,"method":"ping"}`:                        `"code":-32600`,
		`{"jsonrpc":"2.0","id":true,"method":"ping"}`:                        `"code":-32600`,
		`{"jsonrpc":"2.0","id":7,"method":"nothing"}`:                        `"id":7,"error":{"code":-32601`,
		`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":5}}`: `"id":7,"error":{"code":-32602`,
		strings.Repeat("[", 10_000):                                          `"code":-32700`,
	} {
		servertest.Contains(t, server.Ask(line), want)
		expectQuiet(t, server)
	}
}

func TestIDsReturnUnchanged(t *testing.T) {
	server := startRaw(t)
	for _, id := range []string{`0`, `""`, `-1`, `123456789012345678901234567890`, `"é"`} {
		for _, rest := range []string{`"method":"ping"`, `"method":"tools/call","params":{"name":"show_raw"}`} {
			servertest.Contains(t, server.Ask(`{"jsonrpc":"2.0","id":`+id+`,`+rest+`}`), `"id":`+id+`,"result"`)
		}
	}
}

func TestByteOrderMarkBlankLinesAndCRLFAreAccepted(t *testing.T) {
	server := startRaw(t)
	if got := server.Ask("\uFEFF" + ping + "\r"); got != pong {
		t.Errorf("got %s", got)
	}
	server.Send("", " \r")
	expectQuiet(t, server)
}

func TestBatch(t *testing.T) {
	server := startRaw(t)
	reply := server.Ask("[" + servertest.CallLine(1, "sleep_ms", `{"n":5}`) + `,{"jsonrpc":"2.0","method":"notifications/initialized"},` + ping + "]")
	if want := `[{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"awake"}]}},` + pong + "]"; reply != want {
		t.Errorf("got %s", reply)
	}
}

func TestOversizedLineIsRefusedAtFlatMemory(t *testing.T) {
	t.Parallel()
	server := startRaw(t)
	megabyte := strings.Repeat("x", 1<<20)
	for _, ends := range [][2]string{
		{`{"jsonrpc":"2.0","id":41,"method":"tools/call","params":{"name":"show_raw","arguments":{"id":9,"s":"`, `"}}}`},
		{`{"method":"tools/call","params":{"name":"show_raw","arguments":{"id":9,"s":"`, `"}},"jsonrpc":"2.0","id":41}`},
	} {
		_, _ = io.WriteString(server.Stdin, ends[0])
		for range 100 {
			_, _ = io.WriteString(server.Stdin, megabyte) // Ask reports a broken pipe
		}
		servertest.Contains(t, server.Ask(ends[1]), `"id":41,"error"`, "too_large", "16 MiB")
		expectQuiet(t, server)
	}
	if !servertest.HasRaceDetector() {
		if peak := servertest.PeakMemory(t, server.Cmd.Process.Pid); peak > 64<<20 {
			t.Errorf("peak memory %d MiB", peak>>20)
		}
	}
}

func TestMessageOfTooManyPartsIsRefused(t *testing.T) {
	t.Parallel()
	server := startRaw(t)
	pingWith := func(value string) string { // seven values and three levels are around it
		return server.Ask(`{"jsonrpc":"2.0","id":41,"method":"ping","params":{"_meta":{"a":` + value + `}}}`)
	}
	list := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for _, allowed := range []string{list(250_000 - 7), nested(10_000 - 3), `"` + strings.Repeat("[{,", 300_000) + `"`} {
		servertest.Contains(t, pingWith(allowed), `"id":41,"result"`)
	}
	servertest.Contains(t, pingWith(list(250_000-6)), `"id":41,"error"`, "250,000 JSON values")
	servertest.Contains(t, pingWith(nested(10_000-2)), `"id":41,"error"`, "10,000 levels")
	servertest.Contains(t, server.Ask(list(10_001)), "10000 messages")
	servertest.Contains(t, server.Ask(`{"jsonrpc":"2.0","id":41,"method":"resources/read","params":{"uri":"`+strings.Repeat("a", 40_000)+`"}}`),
		`"id":41,"error"`, "too_large", "32 KiB")
}

func TestBurstOfCallsIsAllAnswered(t *testing.T) {
	server := startRaw(t)
	const calls = 2000
	for id := range calls {
		server.Send(servertest.CallLine(id, "sleep_ms", `{"n":20}`))
	}
	answered := map[string]bool{}
	for range calls {
		reply := server.Next()
		servertest.Contains(t, reply, "awake")
		answered[reply] = true
	}
	if len(answered) != calls {
		t.Errorf("%d different replies", len(answered))
	}
	expectQuiet(t, server)
}

func TestProgressIsOrderedThrottledAndBeforeTheResult(t *testing.T) {
	server := startRaw(t)
	for range 50 {
		var reports []string
		for line := server.Ask(servertest.CallLine(1, "count_to", `{"n":1000}`, withProgress)); !strings.Contains(line, "counted"); line = server.Next() {
			reports = append(reports, line)
		}
		if len(reports) < 2 || len(reports) > 500 {
			t.Fatalf("%d reports", len(reports))
		}
		servertest.Contains(t, reports[0], `"progress":1,`, `"progressToken":9007199254740993`)
		servertest.Contains(t, reports[len(reports)-1], `"progress":1000,`)
	}
	servertest.Contains(t, server.Ask(servertest.CallLine(1, "count_to", `{"n":5}`)), "counted")
}

func TestCancelledCallStopsAndGetsNoReply(t *testing.T) {
	server := startRaw(t)
	slow := servertest.CallLine(1, "sleep_ms", `{"n":60000}`, withProgress)
	servertest.Contains(t, server.Ask(slow), "asleep")
	expectQuiet(t, server)
	servertest.Contains(t, server.Ask(slow), `"id":null`, "already in use")
	server.Send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	servertest.Eventually(t, "the handler stops", func() bool {
		return strings.Contains(server.Ask(servertest.CallLine(2, "show_counts", "{}")), "cancelled=1")
	})
	_ = server.Stdin.Close()
	if rest := server.Next(); rest != "" {
		t.Errorf("got %s", rest)
	}
}

func TestEOFLetsOpenCallsFinish(t *testing.T) {
	server := startRaw(t)
	server.Send(listen(9, `{"toolsListChanged":true}`), servertest.CallLine(1, "sleep_ms", `{"n":100}`))
	_, _ = io.WriteString(server.Stdin, servertest.CallLine(2, "sleep_ms", `{"n":2}`)) // no final newline
	_ = server.Stdin.Close()
	var out strings.Builder
	for line := server.Next(); line != ""; line = server.Next() {
		out.WriteString(line)
	}
	if code := server.ExitCode(); code != 0 || strings.Count(out.String(), "awake") != 2 {
		t.Errorf("exit status %d: %s", code, &out)
	}
}

func TestStrayPrintGoesToStderr(t *testing.T) {
	server := startRaw(t)
	servertest.Contains(t, server.Ask(servertest.CallLine(1, "show_settings", "{}")), "metric")
	servertest.Eventually(t, "it is on stderr", func() bool { return strings.Contains(server.Stderr.String(), "a stray print") })
}

func TestUnreadStderrStallsNothing(t *testing.T) {
	unread, stderr, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Close()
	defer stderr.Close()
	cmd := servertest.Command(t, fixture)
	cmd.Stderr = stderr
	server := servertest.StartRaw(t, cmd)
	for id := range 4000 { // 2 MiB of audit lines
		server.Ask(servertest.CallLine(id, "show_typed", fmt.Sprintf(`{"name":"%0500d"}`, id)))
	}
	_ = server.Stdin.Close()
	if code := server.ExitCode(); code != 0 {
		t.Errorf("exit status %d", code)
	}
}
