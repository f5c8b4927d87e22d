package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// TestAgainstTheOfficialServer needs the peers that test/tools/install.sh puts in $MCPKIT_TOOLS.
func TestAgainstTheOfficialServer(t *testing.T) {
	t.Parallel()
	script := filepath.Join(os.Getenv("MCPKIT_TOOLS"), "server-filesystem/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	if _, err := os.Stat(script); err != nil {
		servertest.Missing(t, "the official server in $MCPKIT_TOOLS")
	}
	tree := files{"a.txt": "one\ntwo\nthree", ".dot": "", "Z": "", "src/b.py": "if x:\n    y()\n", "src/lib/c.py": "é\n", "cafe\u0301": "nfd"}
	us := serve(t, tree)
	them := &fixture{t: t, root: servertest.Tree(t, tree)}
	cmd := exec.Command(servertest.Program(t, "node"), script, them.root)
	cmd.Env = servertest.Env(t.TempDir())
	them.Session = servertest.Host{Revision: servertest.Handshake}.Start(t, cmd)

	arguments := func(f *fixture) (all []string) {
		for tool, err := range f.Tools(t.Context(), nil) {
			must(t, err)
			properties, _ := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
			for name := range properties {
				all = append(all, tool.Name+" "+name)
			}
		}
		return all
	}
	ours := arguments(us)
	for _, argument := range arguments(them) {
		if !strings.HasPrefix(argument, "read_file ") && !slices.Contains(ours, argument) {
			t.Errorf("we lack %s", argument)
		}
	}
	type call struct {
		tool string
		a    args
	}
	for _, c := range []call{
		{"list_allowed_directories", args{}},
		{"read_text_file", args{"path": "src/b.py"}},
		{"read_text_file", args{"path": "caf\u00e9"}},
		{"read_text_file", args{"path": "a.txt", "head": 2}},
		{"read_text_file", args{"path": "a.txt", "tail": 2}},
		{"read_multiple_files", args{"paths": []string{"a.txt", "src/b.py"}}},
		{"list_directory", args{"path": "."}},
		{"search_files", args{"path": ".", "pattern": "**/*.py"}},
		{"search_files", args{"path": ".", "pattern": "src/**/*.py", "excludePatterns": []string{"**/lib/**"}}},
		{"search_files", args{"path": ".", "pattern": "*.none"}},
	} {
		equal(t, strings.ReplaceAll(us.Text(c.tool, c.a), us.root, ""), strings.ReplaceAll(them.Text(c.tool, c.a), them.root, ""))
	}
	for _, c := range []call{
		{"create_directory", args{"path": "new/deep"}},
		{"create_directory", args{"path": "src"}},
		{"write_file", args{"path": "new/file", "content": "x\n"}},
		{"edit_file", edits("src/b.py", "y()", "z()")},
		{"edit_file", with(edits("a.txt", "one", "1"), "dryRun", true)},
		{"edit_file", edits("a.txt", "absent", "1")},
		{"move_file", args{"source": "src/lib", "destination": "new/lib"}},
		{"move_file", args{"source": "Z", "destination": "a.txt"}},
		{"read_text_file", args{"path": "../x"}},
		{"read_text_file", args{"path": "a.txt", "head": 1, "tail": 1}},
	} {
		equal(t, us.Call(c.tool, c.a).IsError, them.Call(c.tool, c.a).IsError)
		equal(t, snapshot(t, us.root), snapshot(t, them.root))
	}
}
