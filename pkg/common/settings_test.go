package common_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestFlagsBeatVariablesWhichBeatDefaults(t *testing.T) {
	home := t.TempDir()
	for _, c := range []struct {
		flags, env, want []string
	}{
		{want: []string{"Units:metric", "Keep:336h0m0s", "Cap:1 GiB", "Write:false"}},
		{
			env:  []string{"MCP_FIXTURE_UNITS=imperial", "MCP_FIXTURE_WRITE=true", "MCP_FIXTURE_GLOB=*.{a,b}, c", `MCP_FIXTURE_DIRS=["x,y","z"]`},
			want: []string{"Units:imperial", "Write:true", "Globs:[*.{a,b} c]", "Dirs:[x,y z]"},
		},
		{
			flags: []string{"~/a", "--units=metric", "--write=false", "--glob", "x", "--keep", "90", "--cap", "2kb", "b"},
			env:   []string{"MCP_FIXTURE_UNITS=imperial", "MCP_FIXTURE_WRITE=true", "MCP_FIXTURE_GLOB=y"},
			want:  []string{"Dirs:[" + filepath.Join(home, "a") + " b]", "Units:metric", "Write:false", "Globs:[x]", "Keep:1m30s", "Cap:2 KiB"},
		},
		{
			flags: []string{"${user_config.dirs}", "--units="},
			env:   []string{"MCP_FIXTURE_WRITE=${user_config.write}", "MCP_FIXTURE_CAP="},
			want:  []string{"Dirs:[]", "Units:metric", "Write:false", "Cap:1 GiB"},
		},
	} {
		cmd := servertest.Command(t, fixture, c.flags...)
		cmd.Env = append(servertest.Env(home), c.env...)
		servertest.Contains(t, servertest.Host{}.Start(t, cmd).Text("show_settings", nil), c.want...)
	}
}

func TestBadSettingsNameTheFix(t *testing.T) {
	file := filepath.Join(servertest.Tree(t, map[string]string{"file": ""}), "file")
	for flags, want := range map[string]string{
		"--writ":                        "Did you mean --write?",
		"-write":                        "two dashes",
		"--units metric":                "its own item",
		"--units":                       "needs an argument",
		"--units=kelvin":                "metric, imperial",
		"--keep=soon":                   "such as 500ms",
		"--cap=0":                       "above 0",
		"--cap=-1":                      "such as 4096",
		"${HOME}/x":                     "did not expand",
		"--max-result-bytes=10":         "from 1 KiB",
		"--timeout=hang=0":              "--timeout",
		"--timeout=hung=1s":             "Did you mean hang?",
		"--confirm=write_not":           "Did you mean write_note?",
		"--disable-tool=nothing":        "The tools are",
		"--audit-log=" + file + "/more": "--audit-log",
	} {
		servertest.Contains(t, servertest.Refused(t, servertest.Command(t, fixture, flags)), "mcp-fixture: ", want)
	}
	cmd := servertest.Command(t, fixture)
	cmd.Env = append(cmd.Env, "MCP_FIXTURE_WRITE=maybe")
	servertest.Contains(t, servertest.Refused(t, cmd), "MCP_FIXTURE_WRITE", "true or false")
}

func TestHelpVersionAndDescribeShowNoGivenValue(t *testing.T) {
	for flag, wants := range map[string][]string{
		"--help":     {"Usage: mcp-fixture [flags] DIR...", "--units metric|imperial", "(default 14d)", "--confirm[=TOOL]"},
		"--version":  {"mcp-fixture 0."},
		"--describe": {`"env": "MCP_FIXTURE_API_KEY"`, `"name": "write_note"`, `"effect": "destroys"`, `"uri": "note://{+name}"`, `"name": "greet"`},
	} {
		out, err := servertest.Command(t, fixture, "--api-key", "hunter2", flag).Output()
		if err != nil {
			t.Fatalf("%s: %v", flag, err)
		}
		servertest.Contains(t, string(out), wants...)
		if strings.Contains(string(out), "hunter2") {
			t.Errorf("%s shows the key", flag)
		}
	}
}
