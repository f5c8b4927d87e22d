package bench

import (
	"fmt"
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

// BenchmarkEchoTools has a peer only where server-everything has a tool of the same kind.
func BenchmarkEchoTools(b *testing.B) {
	type args = servertest.Args
	us := start(b, "mcp-echo", ours(b, "echo"))
	them := start(b, "server-everything", peer(b, everything, "dist/index.js"))
	compare(b, "return_content, an image", 2000, 2, us.calling("return_content", args{"type": "image"}, "square"), them.calling("get-tiny-image", args{}, "image"))
	compare(b, "inspect_session", 2000, 2, us.calling("inspect_session", args{}, "PATH"), them.calling("get-env", args{}, "PATH"))
	compare(b, "delay_reply, no time", 200, 0, us.calling("delay_reply", args{"seconds": 0, "steps": 1}, "Waited"))
	compare(b, "probe_host, nothing declared", 2000, 0, us.calling("probe_host", args{}, "not declared"))
	compare(b, "change_tool_list", 200, 0, us.calling("change_tool_list", args{}, "confirm_change"))
	failing := us.calling("return_error", args{"kind": "denied"})
	failing.check = func(reply []byte) { servertest.Contains(b, string(reply), "denied: ") }
	compare(b, "return_error", 2000, 0, failing)
	many := args{}
	for i := range 10_000 {
		many[fmt.Sprint("n", i)] = i
	}
	compare(b, "echo, 10,000 arguments", 100, 0, us.calling("echo", many, `"n9999":"integer"`))
	for _, size := range []int{1 << 10, 1 << 20, 10 << 20} {
		compare(b, fmt.Sprintf("return_bytes, %d KiB", size>>10), 40, 0, us.calling("return_bytes", args{"size": size}, "END"))
	}
}
