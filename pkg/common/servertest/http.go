package servertest

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// A Listener is a server on HTTP, which ends with the test.
type Listener struct {
	*Raw
	// URL has no path, as in http://127.0.0.1:4000.
	URL string
	// Transport, if set, replaces the default one, as a test of TLS needs.
	Transport http.RoundTripper
}

// Listen runs cmd, usually from [Command], with --http on a free loopback port.
func Listen(t testing.TB, cmd *exec.Cmd) *Listener {
	t.Helper()
	cmd.Args = append(cmd.Args, "--http", "0")
	l := &Listener{Raw: StartRaw(t, cmd)}
	announcement := regexp.MustCompile(`msg=listening url=(\S+)/mcp`)
	Eventually(t, "the server listens", func() bool {
		select {
		case <-l.exited:
			t.Fatalf("the server exited: %s", l.Stderr)
		default:
		}
		if match := announcement.FindStringSubmatch(l.Stderr.String()); match != nil {
			l.URL = match[1]
		}
		return l.URL != ""
	})
	return l
}

// Client returns an HTTP client that sends a bearer's secret, unless that is "".
func (l *Listener) Client(secret string) *http.Client {
	return &http.Client{Transport: bearer{secret, l.Transport}}
}

// Dial connects over Streamable HTTP.
func (h Host) Dial(t testing.TB, l *Listener, secret string) *Session {
	t.Helper()
	return h.Connect(t, &mcp.StreamableClientTransport{Endpoint: l.URL + "/mcp", HTTPClient: l.Client(secret), MaxRetries: -1})
}

// Post calls a tool in revision 2026-07-28, and returns the reply as it came.
// The status is 0 if none did. It never fails the test.
func (l *Listener) Post(t testing.TB, secret, tool, arguments string) (status int, reply string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, l.URL+"/mcp", strings.NewReader(CallLine(1, tool, arguments, ModernMeta)))
	if err != nil {
		return 0, err.Error()
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {Modern}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {tool},
	}
	response, err := l.Client(secret).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // a cut reply fails the caller's check
	return response.StatusCode, string(body)
}

type bearer struct {
	secret string
	next   http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if b.secret != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+b.secret)
	}
	if b.next == nil {
		return http.DefaultTransport.RoundTrip(r)
	}
	return b.next.RoundTrip(r)
}

// TokenFile writes a file with these tokens, and returns its path and their
// secrets by name.
func TokenFile(t testing.TB, tokens ...tokenfile.Token) (path string, secrets map[string]string) {
	t.Helper()
	path, secrets = filepath.Join(t.TempDir(), "tokens.yaml"), map[string]string{}
	var data []byte
	var err error
	for _, token := range tokens {
		if data, secrets[token.Name], err = tokenfile.Add(path, data, token); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path, secrets
}
