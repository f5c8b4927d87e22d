package bench

import (
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const everything = "@modelcontextprotocol/server-everything"

func BenchmarkEcho(b *testing.B) {
	us := start(b, "mcp-echo", ours(b, "echo"))
	them := start(b, "server-everything", peer(b, everything, "dist/index.js"))
	for _, c := range []struct {
		title, message string
		n              int
	}{
		{"echo, a short message", "hello", 10_000},
		{"echo, 256 KiB", strings.Repeat("sixteen letters ", 16<<10), 200},
	} {
		args := servertest.Args{"message": c.message}
		compare(b, c.title, c.n, 2, us.calling("echo", args, c.message), them.calling("echo", args, c.message))
	}
}
