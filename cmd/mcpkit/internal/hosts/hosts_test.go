package hosts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func named(t *testing.T, name string) Host {
	t.Helper()
	host, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return host
}

// systemAt returns a system in which ~ stands for home.
func systemAt(os, home string, env ...string) System {
	s := System{OS: os, Dir: filepath.Join(home, "project")}
	for _, variable := range append([]string{map[bool]string{false: "HOME=~", true: "UserProfile=~"}[os == Windows]}, env...) {
		s.Env = append(s.Env, strings.Replace(variable, "~", home, 1))
	}
	return s
}

func wantUserConfig(t *testing.T, s System, host, want string) {
	t.Helper()
	if c, err := s.UserConfig(named(t, host)); err != nil || c.Path != filepath.Join(s.Home(), want) {
		t.Errorf("%s on %s: got %s, %v; want %s", host, s.OS, c.Path, err, want)
	}
}

func TestUserConfigOnEachSystem(t *testing.T) {
	home := t.TempDir()
	for host, paths := range map[string][]string{
		"claude-desktop": {".config/Claude/claude_desktop_config.json", "Library/Application Support/Claude/claude_desktop_config.json", "roam/Claude/claude_desktop_config.json"},
		"vscode":         {".config/Code/User/mcp.json", "Library/Application Support/Code/User/mcp.json", "roam/Code/User/mcp.json"},
		"zed":            {".config/zed/settings.json", ".config/zed/settings.json", "roam/Zed/settings.json"},
		"claude-code":    {".claude.json"},
		"cursor":         {".cursor/mcp.json"},
		"windsurf":       {".codeium/windsurf/mcp_config.json"},
		"codex":          {".codex/config.toml"},
		"gemini":         {".gemini/settings.json"},
	} {
		for i, os := range []string{"linux", MacOS, Windows} {
			wantUserConfig(t, systemAt(os, home, "APPDATA=~/roam"), host, paths[i%len(paths)])
		}
	}
	moved := []string{"XDG_CONFIG_HOME=~/xdg", "CODEX_HOME=~/cx", "CLAUDE_CONFIG_DIR=~/cc"}
	wantUserConfig(t, systemAt("linux", home, moved...), "zed", "xdg/zed/settings.json")
	wantUserConfig(t, systemAt(MacOS, home, moved...), "zed", ".config/zed/settings.json")
	wantUserConfig(t, systemAt(MacOS, home, moved...), "codex", "cx/config.toml")
	wantUserConfig(t, systemAt(MacOS, home, moved...), "claude-code", "cc/.claude.json")
	if c, err := (System{OS: "linux"}).UserConfig(named(t, "cursor")); err == nil {
		t.Errorf("without a home, the config is %s", c.Path)
	}
}

func TestClaudeDesktopAsAnMSIXPackage(t *testing.T) {
	const ordinary = "AppData/Roaming/Claude/claude_desktop_config.json"
	const folder, packaged = "AppData/Local/Packages/Claude_a/", "AppData/Local/Packages/Claude_a/LocalCache/Roaming/Claude/claude_desktop_config.json"
	second := strings.Replace(packaged, "_a", "_b", 1)
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{folder: ""}, packaged},
		{map[string]string{packaged: "", ordinary: ""}, packaged},
		{map[string]string{folder: "", ordinary: ""}, ordinary},
		{map[string]string{folder: "", second: ""}, second},
	} {
		wantUserConfig(t, systemAt(Windows, servertest.Tree(t, c.files)), ClaudeDesktop, c.want)
	}
	_, err := systemAt(Windows, servertest.Tree(t, map[string]string{packaged: "", second: ""})).UserConfig(named(t, ClaudeDesktop))
	if err == nil {
		t.Fatal("two packages were not refused")
	}
	servertest.Contains(t, err.Error(), "Claude_a", "Claude_b")
}

func TestANamedFileIsMatchedToItsHost(t *testing.T) {
	s := systemAt("linux", servertest.Tree(t, map[string]string{
		".cursor/mcp.json": "", "project/z.json": `{"context_servers": {}}`, "project/u.json": `{"mcpServers": {}, "servers": {}}`,
	}))
	for path, want := range map[string]Config{
		"../.cursor/mcp.json":          {Host: Host{Name: "cursor"}},
		"a/.cursor/mcp.json":           {Host: Host{Name: "cursor"}, Project: filepath.Join(s.Dir, "a")},
		".mcp.json":                    {Host: Host{Name: ClaudeCode}, Project: s.Dir},
		"x/claude_desktop_config.json": {Host: Host{Name: ClaudeDesktop}},
		"any.toml":                     {Host: Host{Name: "codex"}},
		"z.json":                       {Host: Host{Name: "zed"}},
		"u.json":                       {},
		"mcp.json":                     {},
	} {
		if got := s.ConfigAt(path, All()); got.Host.Name != want.Host.Name || got.Project != want.Project {
			t.Errorf("%s is taken as %q's, for %q", path, got.Host.Name, got.Project)
		}
	}
}

func TestEachHostExpandsItsOwnVariables(t *testing.T) {
	const written = "~/ ${AB} $AB ${env:AB} ${NO:-d} ${workspaceFolder}"
	for host, want := range map[string]string{
		ClaudeDesktop: written,
		ClaudeCode:    "~/ v $AB ${env:AB} d ${workspaceFolder}",
		Gemini:        "~/ v v ${env:AB} d ${workspaceFolder}",
		"windsurf":    "~/ ${AB} $AB v ${NO:-d} ${workspaceFolder}",
		"vscode":      "/h/ ${AB} $AB v ${NO:-d} /p",
	} {
		c := Config{Host: named(t, host), System: systemAt("linux", "/h", "AB=v"), Project: "/p"}
		if got, _ := c.Expand(written); got != want {
			t.Errorf("%s passes %q", host, got)
		}
	}
}
