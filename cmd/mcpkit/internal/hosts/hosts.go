// Package hosts knows where each host keeps its servers and how it starts them.
// Start at [All]. The machine is a [System], so that any system's rules run on
// any other.
package hosts

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Host is a program that starts servers.
type Host struct {
	Name, Title string
	// Key is the top-level key that holds the servers.
	Key string
	// userDir gives the folder of userFile. projectFile is "" if there is none.
	userDir               func(System) string
	userFile, projectFile string
	// lookalikes are files under the home folder and the project that people
	// take for the config.
	lookalikes []string

	// Comments and TrailingCommas say what its JSON may hold.
	Comments, TrailingCommas bool
	// Type is the "type" of an entry with a command, where one is wanted.
	Type string
	// CommandsOnly says that an entry with a URL breaks the whole file.
	CommandsOnly bool
	// Extensions says that an entry without a command may configure one.
	Extensions bool

	// Desktop hosts are not started from a shell, and so lack its PATH and variables.
	Desktop bool
	// IgnoresCwd says that an entry cannot choose its working directory.
	IgnoresCwd bool
	variables  dialect
	tilde      bool

	// MaxNameLength bounds a server's name and a tool's together, if not 0.
	MaxNameLength int
	// StrictSchemas says that its models may reject all that [catalog.Unportable] lists.
	StrictSchemas bool

	// QuitFirst says that it may write its old config back while it runs.
	QuitFirst bool
	// Reload tells the user how a change takes effect.
	Reload string
}

// The hosts whose rules are told apart by name.
const (
	ClaudeDesktop = "claude-desktop"
	ClaudeCode    = "claude-code"
	Gemini        = "gemini"
)

// Gateway is the name of mcpkit's gateway, which is both a server and a host.
const Gateway = "gateway"

// All returns the hosts whose configs have a usual place.
func All() []Host {
	return []Host{{
		Name: ClaudeDesktop, Title: "Claude Desktop", Key: hostconfig.UsualKey,
		userDir: inAppData("Claude"), userFile: "claude_desktop_config.json",
		CommandsOnly: true, Desktop: true, IgnoresCwd: true, QuitFirst: true,
		Reload: "Start Claude Desktop again",
	}, {
		Name: ClaudeCode, Title: "Claude Code", Key: hostconfig.UsualKey,
		userDir: inHome("", "CLAUDE_CONFIG_DIR"), userFile: ".claude.json", projectFile: ".mcp.json",
		lookalikes: []string{".claude/settings.json", ".claude/settings.local.json", ".claude/mcp.json"},
		Type:       "stdio", IgnoresCwd: true, variables: braces, QuitFirst: true,
		Reload: "Start a new Claude Code session; it asks before it uses a project's servers",
	}, {
		Name: "cursor", Title: "Cursor", Key: hostconfig.UsualKey,
		userDir: inHome(".cursor", ""), userFile: "mcp.json", projectFile: ".cursor/mcp.json",
		Desktop: true, variables: editor, MaxNameLength: 60,
		Reload: "Restart Cursor",
	}, {
		Name: "vscode", Title: "VS Code", Key: "servers",
		userDir: inAppData("Code/User"), userFile: "mcp.json", projectFile: ".vscode/mcp.json",
		Comments: true, TrailingCommas: true, Type: "stdio", Desktop: true, variables: editor, tilde: true, MaxNameLength: 64,
		Reload: `Run "MCP: List Servers" in VS Code, or restart it`,
	}, {
		Name: "windsurf", Title: "Windsurf", Key: hostconfig.UsualKey,
		userDir: inHome(".codeium/windsurf", ""), userFile: "mcp_config.json",
		Desktop: true, variables: prefixed,
		Reload: "Restart Windsurf",
	}, {
		Name: "zed", Title: "Zed", Key: "context_servers",
		userDir: zedDir, userFile: "settings.json", projectFile: ".zed/settings.json",
		Comments: true, TrailingCommas: true, Extensions: true, Desktop: true, IgnoresCwd: true,
		Reload: "Restart Zed if it does not notice the change",
	}, {
		Name: "codex", Title: "Codex", Key: "mcp_servers",
		userDir: inHome(".codex", "CODEX_HOME"), userFile: "config.toml", projectFile: ".codex/config.toml",
		Reload: "Start a new Codex session; it reads a project's file only if you trust the project",
	}, {
		Name: Gemini, Title: "Gemini CLI", Key: hostconfig.UsualKey,
		userDir: inHome(".gemini", ""), userFile: "settings.json", projectFile: ".gemini/settings.json",
		Comments: true, variables: dollars, MaxNameLength: 63, StrictSchemas: true,
		Reload: "Start a new Gemini CLI session",
	}}
}

// unknown stands for the reader of a file that could be any host's, and so has
// the strictest rules.
func unknown() Host {
	return Host{Title: "a desktop host", Key: hostconfig.UsualKey, Desktop: true, StrictSchemas: true}
}

// known returns the hosts that a user can name.
func known() []Host {
	return append(All(), Host{
		Name: Gateway, Title: "mcpkit gateway", Key: hostconfig.UsualKey,
		Comments: true, TrailingCommas: true, variables: braces,
		Reload: "Restart the gateway",
	})
}

// Names lists the known hosts.
func Names() (names []string) {
	for _, host := range known() {
		names = append(names, host.Name)
	}
	return names
}

// Named returns a known host.
func Named(name string) (Host, error) {
	for _, host := range known() {
		if host.Name == name {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("there is no host %q. %sThe hosts are %s", name, fault.DidYouMean(name, Names()), strings.Join(Names(), ", "))
}

// inHome is a folder under the home folder, unless a variable names another.
func inHome(dir, variable string) func(System) string {
	return func(s System) string {
		if chosen := s.Getenv(variable); chosen != "" {
			return chosen
		}
		return filepath.Join(s.Home(), dir)
	}
}

func inAppData(dir string) func(System) string {
	return func(s System) string { return filepath.Join(s.appData(), dir) }
}

func zedDir(s System) string {
	switch s.OS {
	case Windows:
		return filepath.Join(s.appData(), "Zed")
	case MacOS:
		return filepath.Join(s.Home(), ".config", "zed")
	}
	return filepath.Join(s.appData(), "zed")
}
