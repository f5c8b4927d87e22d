package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcpkit/mcpkit/internal/generated"
	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestNewServerBuildsPassesItsTestAndJoinsTheCatalog(t *testing.T) {
	root, checkout := servertest.Root(t), t.TempDir()
	for _, dir := range []string{"pkg", "internal"} {
		if err := os.CopyFS(filepath.Join(checkout, dir), os.DirFS(filepath.Join(root, dir))); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil || os.WriteFile(filepath.Join(checkout, name), content, 0o600) != nil {
			t.Fatalf("copying %s: %v", name, err)
		}
	}
	run := func(dir string, cmd *exec.Cmd, succeeds bool) string {
		t.Helper()
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return string(out)
	}
	scaffold := func(name string) *exec.Cmd { return servertest.Command(t, "cmd/mcpkit", "new", name) }

	run(filepath.Join(checkout, "pkg"), scaffold("team-wiki"), true)
	servertest.Contains(t, run(checkout, scaffold("team-wiki"), false), "already there")
	servertest.Contains(t, run(t.TempDir(), scaffold("other"), false), "not in a checkout")
	for _, name := range []string{"../x", "Wiki", "a_b", "mcp-x", "internal", "aux", "gateway"} {
		run(checkout, scaffold(name), false)
	}

	// The test builds the server, which the catalog then describes.
	run(checkout, exec.Command("go", "test", "-trimpath", "-vet=off", "./servers/team-wiki"), true)
	built, _ := filepath.Glob(filepath.Join(checkout, "bin", ".test", "*", "mcp-team-wiki*"))
	if len(built) != 1 {
		t.Fatalf("the test built %v", built)
	}
	files, err := generated.Files(checkout, func(string) string { return built[0] })
	if err != nil {
		t.Fatal(err)
	}
	servertest.Contains(t, string(files[filepath.Join(checkout, "catalog.yaml")]), "binary: mcp-team-wiki", "name: count_words")
	readme := string(files[filepath.Join(checkout, "servers", "team-wiki", "README.md")])
	servertest.Contains(t, readme, "# mcp-team-wiki", "### count_words")
	servertest.Lacks(t, readme, "starter")
}
