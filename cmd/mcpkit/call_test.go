package main_test

import (
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

func TestCallAtAURL(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "ci"})
	server := servertest.Listen(t, servertest.Command(t, "servers/echo", "--token-file", tokens, "private-argument"))
	call := func(args ...string) (string, error) {
		cmd := servertest.Command(t, "cmd/mcpkit", append([]string{"call", "inspect_session"}, args...)...)
		cmd.Env = append(cmd.Env, "TOKEN="+secrets["ci"])
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for _, path := range []string{"/mcp", "/sse"} {
		out, err := call("--url", server.URL+path, "--header", "Authorization: Bearer ${TOKEN}")
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		servertest.Contains(t, out, "client: mcpkit", "arguments: not shown")
		servertest.Lacks(t, out, "private-argument")
	}
	out, err := call("--url", server.URL+"/mcp")
	if servertest.Contains(t, out, "Authorization header (HTTP 401)"); err == nil {
		t.Error("a call without a token succeeded")
	}
}
