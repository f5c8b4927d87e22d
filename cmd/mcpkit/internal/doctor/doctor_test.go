package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// A scene is a home folder, for which @ stands in all its text.
type scene struct {
	name string
	// os is linux, and host is Claude Desktop, if not given.
	os, host string
	// config is the user's, or else entry is that of its one server.
	config, entry string
	// files under bin can be run, and bin is on the shell's PATH.
	files map[string]string
	// want are parts of the findings. With none, there must be no finding.
	want []string
}

func (s scene) check(t *testing.T, d Doctor) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the scenes need Unix's paths and modes")
	}
	home := servertest.Tree(t, map[string]string{"bin/": "", "notes/": "", "project/": ""})
	system := hosts.System{
		OS: s.os, Dir: filepath.Join(home, "project"),
		Env:         []string{"HOME=" + home, "USERPROFILE=" + home, "PATH=" + home + "/bin", "SHELL_TOKEN=hunter2-shell"},
		Quarantined: func(path string) bool { return s.os == hosts.MacOS && strings.Contains(path, "download") },
	}
	host, err := hosts.Named(cmp.Or(s.host, hosts.ClaudeDesktop))
	if err != nil {
		t.Fatal(err)
	}
	write := func(path, content string) {
		mode := map[bool]os.FileMode{false: 0o644, true: 0o755}[strings.HasPrefix(path, home+"/bin/")]
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(strings.ReplaceAll(content, "@/", home+"/")), mode) != nil {
			t.Fatal("cannot write", path)
		}
	}
	user, _ := system.UserConfig(host)
	write(user.Path, cmp.Or(s.config, fmt.Sprintf(`{%q: {"s": %s}}`, host.Key, cmp.Or(s.entry, `{"command": "@/bin/server"}`))))
	write(home+"/bin/server", "")
	for name, content := range s.files {
		write(filepath.Join(home, name), content)
	}
	configs, err := system.Existing(host)
	if err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	for _, report := range d.Check(t.Context(), configs...) {
		findings := report.Findings
		for _, server := range report.Servers {
			if findings = append(findings, server.Findings...); d.Launch && server.Tools == nil {
				fmt.Fprintln(&said, "no answer;", server.Skipped)
			}
		}
		for _, f := range findings {
			fmt.Fprintf(&said, "%s %d:%d %s. Fix: %s\n", f.Level, f.Line, f.Column, f.Problem, f.Fix)
		}
	}
	text := strings.ReplaceAll(said.String(), home, "@")
	if len(s.want) == 0 && text != "" {
		t.Errorf("nothing is wrong, but:\n%s", text)
	}
	servertest.Contains(t, text, s.want...)
	servertest.Lacks(t, text, "hunter2", "%!")
}

func checkAll(t *testing.T, d Doctor, scenes []scene) {
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) { s.check(t, d) })
	}
}

type files = map[string]string

func TestCommands(t *testing.T) {
	checkAll(t, Doctor{}, []scene{
		{name: "absolute"},
		{name: "bare, on the shell's PATH only", entry: `{"command": "server"}`, want: []string{`fault 1:0 server is on your shell's PATH`, `absolute path: "command": "@/bin/server"`}},
		{name: "bare, on macOS", os: hosts.MacOS, entry: `{"command": "server"}`, want: []string{`"@/bin/server"`}},
		{name: "bare, on the system's PATH", entry: `{"command": "sh"}`},
		{name: "bare, on its own PATH", entry: `{"command": "server", "env": {"PATH": "@/bin"}}`},
		{name: "bare, for a host in a terminal", host: hosts.ClaudeCode, entry: `{"command": "server"}`},
		{name: "bare, with PATHEXT", os: hosts.Windows, entry: `{"command": "tool"}`, files: files{"bin/tool.cmd": ""}},
		{name: "bare, without an extension on Windows", os: hosts.Windows, entry: `{"command": "server"}`, want: []string{"server is not on PATH"}},
		{name: "arguments inside", entry: `{"command": "server -x hunter2"}`, want: []string{`Make it "@/bin/server", and move each argument to "args"`}},
		{name: "arguments after a path with spaces", entry: `{"command": "@/bin/my tools/x run"}`, files: files{"bin/my tools/x": ""}, want: []string{`"@/bin/my tools/x", and move`}},
		{name: "a path with spaces", entry: `{"command": "@/bin/my tools/x"}`, files: files{"bin/my tools/x": ""}},
		{name: "a missing path with spaces", entry: `{"command": "@/my tools/x"}`, want: []string{"@/my tools/x does not exist"}},
		{name: "quoted", entry: `{"command": "'@/bin/server'"}`, want: []string{`quotes`, `Write "@/bin/server"`}},
		{name: "a folder", entry: `{"command": "@/notes"}`, want: []string{"is a folder"}},
		{name: "no execute bit", entry: `{"command": "@/it's"}`, files: files{"it's": ""}, want: []string{`Run: chmod +x '@/it'\''s'`}},
		{name: "no execute bit on Windows", os: hosts.Windows, entry: `{"command": "@/x.exe"}`, files: files{"x.exe": ""}},
		{name: "quarantined", os: hosts.MacOS, entry: `{"command": "@/bin/download"}`, files: files{"bin/download": ""}, want: []string{"xattr -d com.apple.quarantine ", "@/bin/download"}},
		{name: "an interpreter on the shell's PATH only", entry: `{"command": "@/bin/x"}`, files: files{"bin/x": "#!/usr/bin/env server\n"}, want: []string{`needs server`, `"PATH": "@/bin:/usr/`}},
		{name: "an interpreter that is gone", entry: `{"command": "@/bin/x"}`, files: files{"bin/x": "#!@/venv/python\n"}, want: []string{"@/venv/python, which is not installed"}},
		{name: "a script with CRLF", entry: `{"command": "@/bin/x"}`, files: files{"bin/x": "#!/bin/sh\r\n"}, want: []string{"Windows line endings"}},
	})
}

func TestWhatPathsAndVariablesWillMean(t *testing.T) {
	with := func(more string) string { return `{"command": "@/bin/server", ` + more + `}` }
	checkAll(t, Doctor{}, []scene{
		{name: "~ in the command", entry: `{"command": "~/bin/server"}`, want: []string{`~/bin/server means /~/bin/server. Fix: Write "@/bin/server"`}},
		{name: "~ in an argument", entry: with(`"args": ["--root=~/notes"]`), want: []string{`~/notes means /~/notes. Fix: Write "@/notes"`}},
		{name: "~ where the host expands it", host: "vscode", entry: `{"command": "~/bin/server", "args": ["~/notes"]}`},
		{name: "a relative command", entry: `{"command": "./bin/server"}`, want: []string{`where it means /bin/server`, `perhaps "@/bin/server"`}},
		{name: "relative arguments", entry: with(`"args": [".", "src/main.py"]`), want: []string{"fault 1:0 . is relative", "it means /src/main.py"}},
		{name: "relative, in a terminal", host: hosts.Gemini, entry: with(`"args": ["./x"]`), want: []string{"warning 1:0 ./x is relative"}},
		{name: "relative to cwd", host: "cursor", entry: with(`"args": ["./x"], "cwd": "@/notes"`)},
		{name: "relative to --directory", entry: with(`"args": ["--directory", "@/notes", "run", "main.py"]`)},
		{name: "a missing cwd", host: "cursor", entry: with(`"cwd": "@/gone"`), want: []string{"@/gone, which is not a folder"}},
		{name: "words and packages", entry: with(`"args": ["-y", "@scope/server", "notes", "a.b", "*.db", "--log", "@/new.log"]`)},
		{name: "a missing folder", entry: with(`"args": ["@/gone"]`), want: []string{"warning 1:0 @/gone does not exist"}},
		{name: "for a shell", entry: `{"command": "/bin/sh", "args": ["-c", "~/x ${HOME}"]}`},
		{name: "a flag with its value", entry: with(`"args": ["--token hunter2"]`), want: []string{"--token and what follows it are one argument"}},
		{name: "a path with a flag", entry: with(`"args": ["@/notes --key hunter2"]`), want: []string{"fault 1:0 @/notes and what follows it are one argument"}},
		{name: "a quoted path", entry: with(`"args": ["'@/notes'", "@/bin "]`), want: []string{`part of the path. Fix: Write "@/notes"`, `Write "@/bin"`}},
		{name: "a typographic dash", entry: with(`"args": ["—token=hunter2"]`), want: []string{"—token starts with a dash"}},
		{name: "a placeholder", entry: with(`"env": {"A": "<hunter2>", "B": "your-hunter2"}`), want: []string{"env.A looks like", "env.B looks like"}},
		{name: "a variable in an argument", entry: with(`"args": ["${HOME}/x"]`), want: []string{"in args, which is passed on as the text ${HOME}"}},
		{name: "a variable in env", entry: with(`"env": {"KEY": "${SHELL_TOKEN:-hunter2}"}`), want: []string{"in env.KEY, which is passed on as the text ${SHELL_TOKEN}."}},
		{name: "a variable on Windows", os: hosts.Windows, entry: `{"command": "%APPDATA%\\x.exe"}`, want: []string{"as the text %APPDATA%"}},
		{name: "another host's variable", host: "cursor", entry: with(`"env": {"K": "${HOME}"}`), want: []string{"Fix: Write ${env:HOME}"}},
		{name: "a variable that is not set", host: hosts.ClaudeCode, entry: with(`"env": {"K": "${NONE}"}`), want: []string{"warning 1:0 env.K uses NONE"}},
		{name: "a variable that is set", host: hosts.ClaudeCode, entry: `{"command": "${HOME}/bin/server"}`},
		{name: "a password with a dollar", entry: with(`"env": {"K": "a$HUNTER2"}`)},
		{name: "a password with a dollar in args", entry: with(`"args": ["--password", "a$HUNTER2", "db://me:a%ABc%21@db"]`)},
		{name: "a key's variable without braces", entry: with(`"env": {"K": "$API_KEY"}`), want: []string{"in env.K, which is passed on as the text $API_KEY"}},
		{name: "a variable that the program expands", entry: with(`"args": ["Authorization:${AUTH}"], "env": {"AUTH": "hunter2"}`)},
		{name: "valid escapes", os: hosts.Windows, entry: `{"command": "C:\tools\new\bin.exe"}`, want: []string{`backslashes in C:\tools\new\bin.exe were read as escapes`, "twice"}},
		{name: "an invalid escape", os: hosts.Windows, entry: `{"command": "C:\tools\new\x.exe"}`, want: []string{"fault 1:34 the single backslashes in this string were read as escapes"}},
	})
}

func TestFiles(t *testing.T) {
	const servers = `{"s": {"command": "@/bin/server"}}`
	const packaged = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	checkAll(t, Doctor{}, []scene{
		{name: "a byte-order mark", config: "\uFEFF{}", want: []string{"fault 1:1 the file starts with a byte-order mark", "Save it as UTF-8 without"}},
		{name: "a second object", config: "{}\n\n {\"mcpServers\": {}}", want: []string{"fault 3:2 a second JSON object follows the first. Fix: Move its servers"}},
		{name: "CRLF", config: "{\r\n\"mcpServers\": " + servers + "\r\n}\r\n"},
		{name: "empty", config: "\n", want: []string{"warning 1:1 the file is empty"}},
		{name: "comments and commas", config: "{\"a\": [1,\n 2,], // b\n}", want: []string{"fault 2:3 Claude Desktop does not accept a trailing comma", "fault 2:7 Claude Desktop reads strict JSON"}},
		{name: "comments and commas in an editor", host: "zed", config: `{/* a */ "context_servers": {"e": {"settings": {}},}, "agent_servers": ` + servers + "}"},
		{name: "a url for Claude Desktop", entry: `{"url": "https://example.test/?key=hunter2"}`, want: []string{"fault 1:0 this file takes commands only"}},
		{name: "a url for another host", host: "windsurf", entry: `{"serverUrl": "https://example.test/mcp"}`},
		{name: "mcpServers for VS Code", host: "vscode", config: `{"mcpServers": ` + servers + "}", want: []string{`from "mcpServers". Fix: Put them under "servers"`}},
		{name: "mcp.servers for Codex", host: "codex", config: "a = 1\n[mcp.servers.x]\ncommand = 'x'", want: []string{`fault 2:1 Codex does not read servers from "mcp.servers". Fix: Put them under [mcp_servers.NAME]`}},
		{name: "Codex", host: "codex", config: "[mcp_servers.x]\ncommand = 'server'\n\n[mcp_servers.a]\ncommand = 'gone'", want: []string{"fault 4:0 gone is not on PATH"}},
		{name: "Claude Code's settings", host: hosts.ClaudeCode, files: files{".claude/settings.json": `{"mcpServers": {"x": {}}}`}, want: []string{"fault 1:2 Claude Code does not read servers from this file. Fix: Move them to @/.claude.json"}},
		{name: "a project's settings", host: hosts.ClaudeCode, files: files{"project/.claude/settings.json": `{"mcpServers": {"x": {}}}`}, want: []string{"Move them to @/project/.mcp.json"}},
		{name: "settings without servers", host: hosts.ClaudeCode, files: files{".claude/settings.json": `{"model": "x"}`}},
		{name: "ordinary and MSIX", os: hosts.Windows, files: files{packaged: "{}"}, want: []string{"fault", "it reads @/" + packaged + ", and not this file"}},
		{name: "a misspelt key", config: `{"mcpSevers": ` + servers + "}", want: []string{`fault 1:2 Claude Desktop does not read servers from "mcpSevers"`}},
		{name: "Zed's agents alone", host: "zed", config: `{"agent_servers": ` + servers + "}"},
		{name: "saved as text", config: "{}", files: files{".config/Claude/claude_desktop_config.json.txt": `{"mcpServers": ` + servers + "}"}, want: []string{"fault", "Move them to @/.config/Claude/claude_desktop_config.json\n"}},
		{name: "a dot in a table's name", host: "codex", config: "[mcp_servers.my.files]\ncommand = 'x'", want: []string{"nested too deep"}},
		{name: "the type of a URL", host: "vscode", entry: `{"type": "http", "command": "@/bin/server"}`, want: []string{`fault 1:0 "type" is "http"`}},
		{name: "the type of a command", host: "cursor", entry: `{"type": "stdio", "url": "https://example.test"}`, want: []string{`warning 1:0 "type" is "stdio"`}},
		{name: "a server outside the key", config: `{"x": {"command": "a", "args": []}}`, want: []string{`"x" is outside "mcpServers"`}},
		{name: "the key inside itself", config: `{"mcpServers": {"mcpServers": {}}}`, want: []string{"inside itself"}},
		{name: "the key twice", config: `{"mcpServers": {}, "mcpServers": {}}`, want: []string{"appears twice"}},
		{name: "a name twice", config: `{"mcpServers": {"s": {}, "s": {}}}`, want: []string{`two servers are named "s"`}},
		{name: "misspelt keys", entry: `{"Command": "x"}`, want: []string{`Rename it to "command"`, `there is no "command"`}},
		{name: "args as text", entry: `{"command": "x", "args": "hunter2"}`, want: []string{"is not a list"}},
		{name: "a number", entry: `{"command": "@/bin/server", "args": [80]}`, want: []string{`"args" holds a number`}},
	})
}

// serving returns a server that runs first, and then offers tools.
func serving(first, tools string) files {
	return files{"bin/server": "#!/bin/sh\n" + first + `
read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}}'
read -r _; read -r _; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[` + tools + `]}}'
read -r _`}
}

func TestLaunch(t *testing.T) {
	const withKey = `{"command": "@/bin/server", "env": {"KEY": "hunter2"}}`
	tool := func(name, schema string) string {
		return fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object","properties":{%s}}}`, name, schema)
	}
	checkAll(t, Doctor{Launch: true, Timeout: servertest.Wait}, []scene{
		{name: "healthy", files: serving("echo log >&2", tool("a", ""))},
		{name: "a banner", entry: withKey, files: serving("echo Starting with $KEY", ""), want: []string{`fault 1:0 the server wrote a line on stdout that is not a message: "Starting with ***"`}},
		{name: "a banner without a line break", files: serving("printf Starting", ""), want: []string{`"Starting{`, "on the same line"}},
		{name: "an exit", entry: withKey, files: serving("echo bad key $KEY >&2; exit 3", ""), want: []string{"exit status 3", "bad key ***"}},
		{name: "as a desktop host", os: hosts.MacOS, files: serving("echo in $PWD with $PATH and [$SHELL_TOKEN]", ""), want: []string{"in / with /usr/bin:/bin:/usr/sbin:/sbin and []"}},
		{name: "as a host in a terminal", host: hosts.ClaudeCode, files: serving("echo in $PWD with $PATH and [$SHELL_TOKEN]", ""), want: []string{"in @/project with @/bin and [***]"}},
		{name: "a value that the host asks for", host: "vscode", entry: `{"command": "@/bin/server", "env": {"K": "${input:key}"}}`, want: []string{"only VS Code knows the value of ${input:key}"}},
		{
			name: "schemas", files: serving("", `{"name":"a","inputSchema":{"type":"object","properties":{},"oneOf":[]}},`+tool("b", `"x":{"type":"array"}`)+","+tool("c", `"x":{"$ref":"#"}`)),
			want: []string{`fault 1:0 the schema of the tool a has what some hosts reject: the keyword "oneOf"`, `fault 1:0 the schema of the tool b`, `"items" at /properties/x`, `warning 1:0 the schema of the tool c`},
		},
		{name: "schemas for Gemini", host: hosts.Gemini, files: serving("", tool("c", `"x":{"$ref":"#"}`)), want: []string{`fault 1:0 the schema of the tool c`, `"$ref"`}},
		{name: "an output schema", files: serving("", `{"name":"a","inputSchema":{"type":"object","properties":{}},"outputSchema":{"type":"array"}}`), want: []string{"the outputSchema of the tool a lacks"}},
		{name: "names", host: "cursor", files: serving("", tool("a.b", "")+","+tool(strings.Repeat("x", 60), "")), want: []string{`name "a.b" is not`, "over the 60 characters"}},
	})
	checkAll(t, Doctor{Launch: true, Timeout: 100 * time.Millisecond}, []scene{
		{name: "silence", files: serving("while read -r _; do :; done; exit", ""), want: []string{"no answer within 100ms"}},
	})
}

func TestLaunchReachesAURL(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "ci"})
	url := servertest.Listen(t, servertest.Command(t, "servers/echo", "--token-file", tokens)).URL
	entry := func(path, token string) string {
		return fmt.Sprintf(`{"url": "%s%s?key=hunter2", "headers": {"Authorization": "Bearer %s"}}`, url, path, token)
	}
	checkAll(t, Doctor{Launch: true, Timeout: servertest.Wait}, []scene{
		{name: "healthy", host: "cursor", entry: entry("/mcp", secrets["ci"])},
		{name: "a wrong token", host: "cursor", entry: entry("/mcp", "hunter2"), want: []string{"warning", "HTTP 401"}},
		{name: "a wrong path", host: "cursor", entry: entry("/other", secrets["ci"]), want: []string{"fault", "check its path"}},
	})
}
