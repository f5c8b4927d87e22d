//go:build slow && linux

package wine

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

var project = map[string]string{
	"data/Notes.txt": "inside", "data/.env": "KEY=private", "data/.git/hooks/": "", "data/docs/a.txt": "read only",
	"data/release.keystore": "private", "data/mcp_config.json": "{}",
	"data-secret/x.txt": "outside",
}

func read(path string) args { return args{"path": path} }

func TestEverySpellingOfAPathInsideWorks(t *testing.T) {
	root := onZ(servertest.Tree(t, project)) + `\data`
	s := start(t, "filesystem", root)
	for _, path := range []string{
		root + `\Notes.txt`, "z" + root[1:] + `\Notes.txt`, strings.ToUpper(root) + `\NOTES.TXT`,
		strings.ReplaceAll(root, `\`, "/") + "/Notes.txt", root[2:] + `\Notes.txt`, `docs\..\notes.txt`, "./docs/../Notes.txt",
	} {
		servertest.Contains(t, s.Text("read_text_file", read(path)), "inside")
	}
	for _, path := range []string{root + `-secret\x.txt`, `..\data-secret\x.txt`, `C:\windows\win.ini`, `\\?\` + root + `-secret\x.txt`, `\\.\Z:`, `\\.\pipe\x`} {
		s.Fails(fault.Denied, "read_text_file", read(path))
	}
	s.Fails(fault.InvalidArgument, "read_text_file", read("Z:Notes.txt"))
}

func TestUNCRoot(t *testing.T) {
	// Wine serves \\host\share from this folder, with no network.
	host := filepath.Join(prefix, "dosdevices", "unc", "wine-test")
	if err := os.MkdirAll(filepath.Dir(host), 0o755); err != nil {
		t.Fatal(err)
	}
	_ = os.Remove(host) // left by an earlier run
	if err := os.Symlink(servertest.Tree(t, project), host); err != nil {
		t.Fatal(err)
	}
	s := start(t, "filesystem", `\\wine-test\data`)
	servertest.Contains(t, s.Text("list_directory", read(`\\wine-test\data`)), "Notes.txt")
	servertest.Contains(t, s.Text("read_text_file", read(`//WINE-TEST/data/docs/a.txt`)), "read only")
	s.Text("write_file", args{"path": `\\wine-test\data\new\b.txt`, "content": "b"})
	servertest.Contains(t, s.Text("search_files", args{"path": ".", "pattern": "b.txt"}), `\\wine-test\data\new\b.txt`)
	s.Fails(fault.Denied, "read_text_file", read(`\\wine-test\data-secret\x.txt`))
	s.Fails(fault.Denied, "read_text_file", read(`\\wine-test\data\.env`))
}

// shortName returns the 8.3 name of an entry of dir.
func shortName(t *testing.T, dir, name string) string {
	t.Helper()
	cmd := exec.Command("wine", "cmd", "/c", "dir", "/x", "/a")
	cmd.Dir, cmd.Env = dir, wineEnv
	out, err := cmd.Output()
	match := regexp.MustCompile(`(\S+~\S+) +` + regexp.QuoteMeta(name) + `\s`).FindSubmatch(out)
	if err != nil || match == nil {
		t.Fatalf("%s has no short name: %s, %v", name, out, err)
	}
	return string(match[1])
}

func TestNoSpellingReachesAProtectedName(t *testing.T) {
	dir := filepath.Join(servertest.Tree(t, project), "data")
	s := start(t, "filesystem", onZ(dir), "--read-only-dir", onZ(dir)+`\docs`)
	for code, paths := range map[fault.Code][]string{
		fault.Denied:          {".env", ".ENV", shortName(t, dir, ".env"), shortName(t, dir, "release.keystore")},
		fault.InvalidArgument: {".env.", ".env ", ".env::$DATA", "Notes.txt:stream", "NUL", `docs\CON`, "COM1", "CONIN$", ".en?"},
	} {
		for _, path := range paths {
			servertest.Lacks(t, s.Fails(code, "read_text_file", read(path)), "private")
		}
	}
	for code, paths := range map[fault.Code][]string{
		fault.Denied:          {`.GIT\Hooks\pre-commit`, shortName(t, dir, ".git") + `\hooks\pre-commit`, shortName(t, dir, "mcp_config.json"), `DOCS\a.txt`},
		fault.InvalidArgument: {`.git.\hooks\pre-commit`, `.git::$INDEX_ALLOCATION\hooks\pre-commit`, `docs \a.txt`},
	} {
		for _, path := range paths {
			s.Fails(code, "write_file", args{"path": path, "content": "x"})
		}
	}
	if hooks, _ := os.ReadDir(filepath.Join(dir, ".git", "hooks")); len(hooks) > 0 {
		t.Error("a hook was written")
	}
}

func TestFileOpenElsewhereIsWrittenWholeOrNotAtAll(t *testing.T) {
	dir := servertest.Tree(t, nil)
	path := filepath.Join(dir, "held.log")
	start(t, "echo", "--log-file", onZ(path)).Text("echo", nil) // which keeps its log open
	old, err := os.ReadFile(path)
	if err != nil || len(old) == 0 {
		t.Fatal("nothing holds the file", err)
	}
	s := start(t, "filesystem", onZ(dir))
	servertest.Contains(t, s.Text("read_text_file", read("held.log")), "tool=echo")
	reply, want := s.Call("write_file", args{"path": "held.log", "content": "new"}), "new"
	if t.Log(reply.Text); reply.IsError {
		want = string(old)
	}
	if now, _ := os.ReadFile(path); string(now) != want {
		t.Errorf("after %q the file holds %q", reply.Text, now)
	}
}
