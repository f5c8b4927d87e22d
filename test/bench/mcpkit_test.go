package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// mcpkitRow times a command in a home with these files. target is in ms, or 0 for none.
func mcpkitRow(b *testing.B, title string, target float64, files map[string]string, want string, args ...string) {
	home := servertest.Tree(b, files)
	m := compare(b, title, 40, 0, running(b, "mcpkit", func() *exec.Cmd {
		cmd := exec.Command(servertest.Binary(b, "cmd/mcpkit"), args...)
		cmd.Dir, cmd.Env = home, servertest.Env(home)
		return cmd
	}, want))
	atMost("ms", m[0].median.Seconds()*1000, target)
}

// mcpkitRepeat joins n copies of a format, each with its number.
func mcpkitRepeat(n int, separator, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

func BenchmarkList(b *testing.B) {
	mcpkitRow(b, "mcpkit list", 50, nil, "echo", "list")
	tools := mcpkitRepeat(10, "", "  - name: tool_%d\n    description: Does one thing.\n    parameters:\n    - {name: path, type: string, description: Where}\n")
	team := "servers:\n" + mcpkitRepeat(100, "", "- name: server-%d\n  description: One of many.\n  tools:\n"+tools)
	mcpkitRow(b, "mcpkit list, a catalog of 1,000 tools", 0, map[string]string{"team.yaml": team}, "server-99", "list", "--catalog", "team.yaml")
}

func BenchmarkDoctor(b *testing.B) {
	echo := servertest.Binary(b, "servers/echo")
	config := func(key string, n int) string {
		return fmt.Sprintf("%q: {\n%s}", key, mcpkitRepeat(n, ",\n", `"s%d": {"command": "`+echo+`", "args": ["/tmp"], "env": {"KEY": "a secret"}}`))
	}
	usual := "{" + config("mcpServers", 10) + "}"
	mcpkitRow(b, "mcpkit doctor, 8 hosts with 10 servers each", 50, map[string]string{
		".config/Claude/claude_desktop_config.json": usual, ".claude.json": usual, ".cursor/mcp.json": usual,
		".codeium/windsurf/mcp_config.json": usual, ".gemini/settings.json": usual,
		".config/Code/User/mcp.json": "{" + config("servers", 10) + "}",
		".config/zed/settings.json":  "{" + config("context_servers", 10) + "}",
		".codex/config.toml":         mcpkitRepeat(10, "\n", "[mcp_servers.s%d]\ncommand = '"+echo+"'\n"),
	}, "80 servers checked: 0 faults", "doctor")

	// Claude Code keeps each project's history in the same file.
	history := mcpkitRepeat(50, ",\n", `{"display": "a prompt of about the usual length, number %d", "pastedContents": {}}`)
	large := `{"projects": {` + mcpkitRepeat(250, ",\n", `"/gone/%d": {"history": [`+history+"]}") + "},\n" + config("mcpServers", 10) + "}"
	mcpkitRow(b, "mcpkit doctor, a ~/.claude.json of 1 MB", 50, map[string]string{".claude.json": large}, "10 servers checked", "doctor")
	for _, n := range []int{1000, 10_000} {
		mcpkitRow(b, fmt.Sprintf("mcpkit doctor, %d servers", n), 0, map[string]string{".cursor/mcp.json": "{" + config("mcpServers", n) + "}"}, fmt.Sprint(n, " servers checked"), "doctor")
	}
}

func BenchmarkTap(b *testing.B) {
	log := filepath.Join(b.TempDir(), "tap.log")
	tapped := start(b, "through the tap", servertest.Command(b, "cmd/mcpkit", "tap", "--log", log, "--", servertest.Binary(b, "servers/echo")))
	direct := start(b, "mcp-echo", ours(b, "echo"))
	for _, c := range []struct {
		title, message string
		n              int
		target         float64
	}{
		{"a short message", "hello", 10_000, 100},
		{"16 KiB", strings.Repeat("sixteen letters ", 1<<10), 2000, 100},
		{"1 MiB", strings.Repeat("sixteen letters ", 64<<10), 100, 0},
	} {
		args := servertest.Args{"message": c.message}
		m := compare(b, "echo through mcpkit tap, "+c.title, c.n, 0, tapped.calling("echo", args, c.message), direct.calling("echo", args, c.message))
		atMost("us added", float64((m[0].median - m[1].median).Microseconds()), c.target)
	}
}
