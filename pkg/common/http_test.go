package common_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`

// A team is the fixture on HTTP with four callers.
type team struct {
	*servertest.Listener
	t       *testing.T
	file    string
	secrets map[string]string
}

func startTeam(t *testing.T, flags ...string) *team {
	t.Helper()
	file, secrets := servertest.TokenFile(t,
		tokenfile.Token{Name: "first"}, tokenfile.Token{Name: "second"},
		tokenfile.Token{Name: "reader", ReadOnly: true},
		tokenfile.Token{Name: "listed", Tools: []string{"show_r*", "units"}})
	return &team{servertest.Listen(t, servertest.Command(t, fixture, append(flags, "--write", "--token-file", file)...)), t, file, secrets}
}

// open starts a request as a caller. headers are names and values in turn.
func (tm *team) open(caller, method, path, body string, headers ...string) *http.Response {
	tm.t.Helper()
	request, err := http.NewRequestWithContext(tm.t.Context(), method, tm.URL+path, strings.NewReader(body))
	if err != nil {
		tm.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := tm.Client(tm.secrets[caller]).Do(request)
	if err != nil {
		tm.t.Fatal(err)
	}
	return response
}

// expect makes a request that must end with status, and returns its headers and body.
func (tm *team) expect(status int, caller, method, path, body string, headers ...string) (http.Header, string) {
	tm.t.Helper()
	response := tm.open(caller, method, path, body, headers...)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode != status {
		tm.t.Errorf("%s %s as %q %v: want %d, got %d: %.300s", method, path, caller, headers, status, response.StatusCode, text)
	}
	return response.Header, string(text)
}

// openSSE opens a caller's event stream, and returns it with the path for messages.
func (tm *team) openSSE(caller string) (stream io.Reader, endpoint string) {
	tm.t.Helper()
	response := tm.open(caller, "GET", "/sse", "") //nolint:bodyclose // it ends with the test's context
	return response.Body, regexp.MustCompile(`/message\S+`).FindString(readUntil(tm.t, response.Body, `/message\S+\s`))
}

func modernHeaders(method, name string) []string {
	return []string{"MCP-Protocol-Version", servertest.Modern, "Mcp-Method", method, "Mcp-Name", name}
}

func TestHTTPServesEveryRevisionAndSSE(t *testing.T) {
	tm := startTeam(t)
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		s := servertest.Host{Revision: revision}.Dial(t, tm.Listener, tm.secrets["first"])
		servertest.Contains(t, s.InitializeResult().ProtocolVersion, revision)
		servertest.Contains(t, s.Text("show_typed", args{"name": "a", "big": 9007199254740993}), "9007199254740993")
		s.Fails(fault.Internal, "panic", nil)
	}
	sse := servertest.Host{Revision: "2024-11-05"}.Connect(t, &mcp.SSEClientTransport{Endpoint: tm.URL + "/sse", HTTPClient: tm.Client(tm.secrets["second"])})
	servertest.Contains(t, sse.Text("show_record", nil), `"caller":"second"`)
	servertest.Eventually(t, "the audit names the caller", func() bool { return strings.Contains(tm.Stderr.String(), "tool=show_record caller=second") })
	servertest.Lacks(t, tm.Stderr.String(), tm.secrets["first"])
}

func TestHTTPAsksAndNotifiesInBothEras(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		tm := startTeam(t)
		servertest.Contains(t, answeringHost(revision).Dial(t, tm.Listener, tm.secrets["first"]).Text("ask_all", nil), allAnswers)
		var events servertest.Output
		checkChanges(t, watchingHost(revision, &events).Dial(t, tm.Listener, tm.secrets["first"]), &events)
	})
}

func TestHTTPNeedsAToken(t *testing.T) {
	tm := startTeam(t)
	tm.secrets["wrong"] = tm.secrets["first"] + "x"
	tm.secrets["hash"] = tokenfile.Hash(tm.secrets["first"])
	for _, caller := range []string{"", "wrong", "hash"} {
		for _, path := range []string{"/mcp", "/sse", "/message", "/other"} {
			header, _ := tm.expect(401, caller, "POST", path, initialize)
			servertest.Contains(t, header.Get("WWW-Authenticate"), "Bearer")
		}
	}
	tm.expect(200, "", "GET", "/healthz", "")
	tm.expect(404, "first", "GET", "/other", "")
}

func TestUnsafeHTTPSettingsAreRefused(t *testing.T) {
	file, _ := servertest.TokenFile(t, tokenfile.Token{Name: "first"})
	for flags, want := range map[string]string{
		"--http 0":                                "mcpkit token",
		"--http 0.0.0.0:0 --no-auth":              "loopback",
		"--http 0 --no-auth --behind-proxy":       "no proxy",
		"--http 0.0.0.0:0 --token-file " + file:   "--behind-proxy",
		"--http 0 --no-auth --tls-cert " + file:   "--tls-key",
		"--http 0 --token-file " + file + ".gone": "--token-file",
		"--http 0 --no-auth --allow-origin *":     "not an origin",
		"--http http://x:1/mcp --no-auth":         "not a port",
		"--token-file " + file:                    "need --http",
	} {
		servertest.Contains(t, servertest.Refused(t, servertest.Command(t, fixture, strings.Fields(flags)...)), want)
	}
	open := servertest.Listen(t, servertest.Command(t, fixture, "--no-auth"))
	servertest.Contains(t, open.URL, "http://127.0.0.1:")
	servertest.Contains(t, servertest.Host{}.Dial(t, open, "").Text("show_record", nil), `"caller":"anonymous"`)
}

func TestCallerNeitherSeesNorUsesWhatIsOutsideItsList(t *testing.T) {
	tm := startTeam(t)
	servertest.BothEras(t, func(t *testing.T, revision string) {
		reader := servertest.Host{Revision: revision}.Dial(t, tm.Listener, tm.secrets["reader"])
		_, err := reader.Try(t.Context(), "write_note", args{"name": "a"})
		if names := reader.ToolNames(); err == nil || slices.Contains(names, "write_note") || !slices.Contains(names, "show_typed") {
			t.Errorf("the reader has %v, and writing gave %v", names, err)
		}
		servertest.Contains(t, reader.Text("show_counts", nil), "notes=0")

		listed := servertest.Host{Revision: revision}.Dial(t, tm.Listener, tm.secrets["listed"])
		resources, _ := listed.ListResources(t.Context(), nil)
		templates, _ := listed.ListResourceTemplates(t.Context(), nil)
		prompts, _ := listed.ListPrompts(t.Context(), nil)
		got := fmt.Sprint(listed.ToolNames(), len(resources.Resources), len(templates.ResourceTemplates), len(prompts.Prompts))
		if got != "[show_raw show_record] 1 0 0" {
			t.Errorf("it sees %s", got)
		}
		_, toolErr := listed.Try(t.Context(), "show_counts", nil)
		_, resourceErr := listed.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "note://a"})
		_, promptErr := listed.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "test_simple_prompt"})
		if toolErr == nil || resourceErr == nil || promptErr == nil {
			t.Errorf("it could use one: %v; %v; %v", toolErr, resourceErr, promptErr)
		}
	})
	response := tm.open("listed", "POST", "/mcp", listen(1, `{"resourceSubscriptions":["note://a"]}`), modernHeaders("subscriptions/listen", "")...)
	defer response.Body.Close()
	servertest.Contains(t, readUntil(t, response.Body, `}`), "not_found")
}

// readUntil returns what a stream has sent once that matches pattern.
func readUntil(t *testing.T, stream io.Reader, pattern string) string {
	t.Helper()
	var seen []byte
	for chunk := make([]byte, 4096); !regexp.MustCompile(pattern).Match(seen); {
		n, err := stream.Read(chunk)
		if seen = append(seen, chunk[:n]...); err != nil && n == 0 {
			t.Fatalf("no %q in %q: %v", pattern, seen, err)
		}
	}
	return string(seen)
}

func TestCallerCannotReachAnothersSessionOrCall(t *testing.T) {
	tm := startTeam(t)
	header, _ := tm.expect(200, "first", "POST", "/mcp", initialize)
	session := []string{"Mcp-Session-Id", header.Get("Mcp-Session-Id")}
	for _, method := range []string{"POST", "GET", "DELETE"} {
		tm.expect(404, "second", method, "/mcp", ping, session...)
	}
	tm.expect(200, "first", "POST", "/mcp", ping, session...)
	tm.expect(404, "first", "POST", "/mcp", ping, "Mcp-Session-Id", "invented")

	_, endpoint := tm.openSSE("first")
	tm.expect(404, "second", "POST", endpoint, ping)
	tm.expect(202, "first", "POST", endpoint, ping)

	meta := strings.Replace(servertest.ModernMeta, "{", `{"progressToken":1,`, 1)
	call := tm.open("first", "POST", "/mcp", servertest.CallLine(7, "sleep_ms", `{"n":300}`, meta), modernHeaders("tools/call", "sleep_ms")...)
	defer call.Body.Close()
	tm.expect(202, "second", "POST", "/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7,`+servertest.ModernMeta+`}}`,
		modernHeaders("notifications/cancelled", "")...)
	servertest.Contains(t, readUntil(t, call.Body, `"result".*\n`), "awake")
}

func TestProgressPrecedesTheResultOverHTTP(t *testing.T) {
	tm := startTeam(t)
	stream, endpoint := tm.openSSE("first")
	tm.expect(202, "first", "POST", endpoint, initialize)
	readUntil(t, stream, "serverInfo")
	header, _ := tm.expect(200, "first", "POST", "/mcp", initialize)

	call := servertest.CallLine(1, "count_to", `{"n":2}`, withProgress)
	inOrder := regexp.MustCompile(`(?s)"progress":1.*"progress":2.*counted`)
	for range 100 {
		tm.expect(202, "first", "POST", endpoint, call)
		_, streamable := tm.expect(200, "first", "POST", "/mcp", call, "Mcp-Session-Id", header.Get("Mcp-Session-Id"))
		if sse := readUntil(t, stream, "counted"); !inOrder.MatchString(sse) || !inOrder.MatchString(streamable) {
			t.Fatalf("out of order:\n%s\n%s", sse, streamable)
		}
	}
}

func TestOldestSessionMakesRoom(t *testing.T) {
	t.Parallel()
	tm := startTeam(t, "--rate-limit", "0")
	var ids []string
	for range 1025 {
		header, _ := tm.expect(200, "first", "POST", "/mcp", initialize)
		ids = append(ids, header.Get("Mcp-Session-Id"))
	}
	servertest.Eventually(t, "the oldest has ended", func() bool {
		response := tm.open("first", "POST", "/mcp", ping, "Mcp-Session-Id", ids[0])
		defer response.Body.Close()
		return response.StatusCode == http.StatusNotFound
	})
	tm.expect(200, "first", "POST", "/mcp", ping, "Mcp-Session-Id", ids[1])
}

func TestTokenEditsApplyLive(t *testing.T) {
	t.Parallel()
	tm := startTeam(t)
	stream := tm.open("first", "GET", "/sse", "")
	defer stream.Body.Close()
	save := func(data []byte, err error) []byte {
		if err != nil || os.WriteFile(tm.file, data, 0o600) != nil {
			t.Fatal("cannot save the tokens", err)
		}
		return data
	}
	data := save(os.ReadFile(tm.file))
	data, secret, err := tokenfile.Add("", data, tokenfile.Token{Name: "new"})
	tm.secrets["new"] = secret
	save(data, err)
	tm.expect(200, "new", "POST", "/mcp", initialize)

	data = save(tokenfile.Remove("", data, "first"))
	tm.expect(401, "first", "POST", "/mcp", initialize)
	if _, err := io.ReadAll(stream.Body); err != nil {
		t.Errorf("the revoked caller's stream ended with %v", err)
	}

	save(append(slices.Clone(data), "oops: [\n"...), nil)
	tm.expect(503, "second", "POST", "/mcp", initialize)
	save(data, nil)
	tm.expect(200, "second", "POST", "/mcp", initialize)
}

func TestHostAndOriginChecks(t *testing.T) {
	tm := startTeam(t, "--allow-host", "mcp.example.com", "--allow-origin", "https://app.example.com/")
	for status, headers := range map[int][][]string{
		403: {{"Host", "rebound.example.com"}, {"Origin", "https://other.example.com"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}},
		200: {{"Host", "MCP.example.com:443"}, {"Host", "localhost"}, {"Origin", tm.URL}, {"Origin", "https://app.example.com"}},
	} {
		for _, header := range headers {
			tm.expect(status, "first", "POST", "/mcp", initialize, header...)
		}
	}
	tm.expect(403, "first", "GET", "/sse", "", "Origin", "https://other.example.com")
	header, _ := tm.expect(200, "", "OPTIONS", "/mcp", "", "Origin", "https://app.example.com")
	servertest.Contains(t, header.Get("Access-Control-Allow-Origin"), "https://app.example.com")
}

func TestHTTPLimits(t *testing.T) {
	tm := startTeam(t, "--rate-limit", "1")
	_, body := tm.expect(413, "first", "POST", "/mcp", strings.Repeat(" ", 16<<20+1), "Expect", "100-continue")
	servertest.Contains(t, body, "16 MiB")
	_, body = tm.expect(413, "second", "POST", "/mcp", "["+strings.Repeat("0,", 250_000)+"0]")
	servertest.Contains(t, body, "250,000 JSON values")
	tm.expect(431, "first", "POST", "/mcp", initialize, "X-Long", strings.Repeat("x", 64<<10))
	servertest.Eventually(t, "the rate limit is reached", func() bool {
		response := tm.open("first", "POST", "/mcp", initialize)
		defer response.Body.Close()
		return response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1"
	})
	tm.expect(200, "second", "POST", "/mcp", initialize)
}

func TestOpenBodiesCountAgainstTheirCallerAlone(t *testing.T) {
	t.Parallel()
	tm := startTeam(t, "--timeout", "2m")
	_, endpoint := tm.openSSE("first")
	slow := func(id int) string {
		return servertest.CallLine(id, "sleep_ms", `{"n":120000}`) + strings.Repeat(" ", 13<<20)
	}
	for id := range 4 {
		tm.expect(202, "first", "POST", endpoint, slow(id))
	}
	tm.expect(200, "second", "POST", "/mcp", initialize+strings.Repeat(" ", 13<<20))
	// The server may close the connection before the client has sent it all.
	if response, err := tm.Client(tm.secrets["first"]).Post(tm.URL+endpoint, "application/json", strings.NewReader(slow(4))); err == nil {
		defer response.Body.Close()
		servertest.Contains(t, response.Status, "429")
	}
}

func TestRevokingEndsCallsAndSubscriptions(t *testing.T) {
	t.Parallel()
	tm := startTeam(t)
	header, _ := tm.expect(200, "first", "POST", "/mcp", initialize)
	session := []string{"Mcp-Session-Id", header.Get("Mcp-Session-Id")}
	tm.expect(200, "first", "POST", "/mcp", `{"jsonrpc":"2.0","id":2,"method":"resources/subscribe","params":{"uri":"note://a"}}`, session...)
	observer := servertest.Host{}.Dial(t, tm.Listener, tm.secrets["second"])
	servertest.Contains(t, observer.Text("show_counts", nil), "watchers=1")

	data, _ := os.ReadFile(tm.file)
	data, _ = tokenfile.Remove("", data, "first")
	time.AfterFunc(500*time.Millisecond, func() { _ = os.WriteFile(tm.file, data, 0o600) })
	if status, reply := tm.Post(t, tm.secrets["first"], "sleep_ms", `{"n":25000}`); status != 503 && status != 401 {
		t.Errorf("got %d: %s", status, reply)
	}
	servertest.Eventually(t, "the watch ends", func() bool {
		_, counts := tm.Post(t, tm.secrets["second"], "show_counts", "{}")
		return strings.Contains(counts, "watchers=0")
	})
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	dir := servertest.Tree(t, map[string]string{
		"cert": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})),
		"key":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	tm := startTeam(t, "--tls-cert", filepath.Join(dir, "cert"), "--tls-key", filepath.Join(dir, "key"))
	tm.Transport = lender.Client().Transport
	servertest.Contains(t, tm.URL, "https://")
	servertest.Contains(t, servertest.Host{}.Dial(t, tm.Listener, tm.secrets["first"]).Text("show_record", nil), "first")
	tm.expect(200, "first", "POST", "/mcp", initialize, "Host", lender.Certificate().DNSNames[0])
}

func TestSIGTERMDrainsOpenCalls(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM to send")
	}
	t.Parallel()
	tm := startTeam(t)
	host := servertest.Host{Revision: servertest.Handshake, Options: mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) {
			_ = tm.Cmd.Process.Signal(syscall.SIGTERM)
		},
	}}
	params := &mcp.CallToolParams{Name: "sleep_ms", Arguments: args{"n": 500}}
	params.SetProgressToken("p")
	result, err := host.Dial(t, tm.Listener, tm.secrets["first"]).CallTool(t.Context(), params)
	if err != nil || result.IsError || tm.ExitCode() != 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}
