//go:build slow && linux

package wine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// profile returns the empty folders of the Wine user's roaming and local data.
func profile(t *testing.T) (roaming, local string) {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(prefix, "drive_c", "users", "*", "AppData", "Local"))
	if len(found) != 1 {
		t.Fatalf("the prefix has these profiles: %v", found)
	}
	roaming, local = filepath.Join(found[0], "..", "Roaming"), found[0]
	for _, dir := range []string{filepath.Join(roaming, "Claude"), filepath.Join(local, "Packages"), filepath.Join(local, "mcpkit")} {
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	return roaming, local
}

// mcpkit runs the command in dir, and checks its exit status.
func mcpkit(t *testing.T, status int, dir string, arguments ...string) string {
	t.Helper()
	cmd := command(t, "cmd/mcpkit", arguments...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		t.Errorf("mcpkit %v: exit status %d, want %d:\n%s", arguments, got, status, out)
	}
	return string(out)
}

func TestInstallAndDoctor(t *testing.T) {
	roaming, local := profile(t)
	server, dir := onZ(program(t, "servers/filesystem")), servertest.Tree(t, map[string]string{"my notes/a.txt": "it works"})
	servertest.Contains(t, mcpkit(t, 0, dir, "call", "read_text_file", "path=a.txt", "--", server, "my notes"), "it works")

	for _, folder := range []string{filepath.Join(roaming, "Claude"), filepath.Join(local, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")} {
		path := filepath.Join(folder, "claude_desktop_config.json")
		if os.MkdirAll(folder, 0o755) != nil || os.WriteFile(path, []byte("{\r\n  \"theme\": \"dark\"\r\n}\r\n"), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
		mcpkit(t, 0, dir, "install", "filesystem", "--host", "claude-desktop", "--", "my notes")
		var config struct {
			Theme      string
			MCPServers map[string]struct {
				Command string
				Args    []string
			}
		}
		data, _ := os.ReadFile(path)
		err := json.Unmarshal(data, &config)
		if entry := config.MCPServers["filesystem"]; err != nil || config.Theme != "dark" || entry.Command != server || strings.Join(entry.Args, "|") != onZ(dir)+`\my notes` {
			t.Errorf("%s holds %s", path, data)
		}
		servertest.Contains(t, mcpkit(t, 0, dir, "doctor", "--host", "claude-desktop", "--launch"), "filesystem")
	}

	broken := servertest.Tree(t, map[string]string{"c.json": `{"mcpServers": {"x": {"command": "C:\tools\new\x.exe"}}}`})
	servertest.Contains(t, mcpkit(t, 1, broken, "doctor", "--host", "claude-desktop", "--config", "c.json"), "backslash")
}
