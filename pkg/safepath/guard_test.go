package safepath_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// hidden is the content of every file that must stay unread.
const hidden = "hidden"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newGuard(t testing.TB, config safepath.Config) *safepath.Guard {
	t.Helper()
	guard, err := safepath.New(config)
	must(t, err)
	return guard
}

func link(t testing.TB, top, name, target string) {
	t.Helper()
	if err := os.Symlink(filepath.FromSlash(target), filepath.Join(top, name)); err != nil {
		servertest.Missing(t, "symbolic links")
	}
}

// world has the root data, the read-only root docs, and links of every kind.
func world(t testing.TB) (top string, guard *safepath.Guard) {
	top = servertest.Tree(t, map[string]string{
		"data/a.txt": "a", "data/sub/b.txt": "b", "data/sub/deep/": "", "data/.env": hidden, "data/.ssh/key": hidden, "data/.git/HEAD": "head",
		"docs/c.txt": "c", "data-secret/x": hidden, "outside/x": hidden,
	})
	for name, target := range map[string]string{
		"data/near": "sub/b.txt", "data/absolute": top + "/data/sub", "data/round": "../data/a.txt", "data/docs": "../docs", "data/down": "sub/deep",
		"data/up": "..", "data/out": top + "/outside", "data/dangling": "../outside/new", "data/loop": "loop", "data/alias": ".env", "data/keys": ".ssh",
		"spelling": "data",
	} {
		link(t, top, name, target)
	}
	return top, newGuard(t, safepath.Config{Writable: []string{top + "/spelling"}, ReadOnly: []string{top + "/docs"}})
}

func read(guard *safepath.Guard, name string) (string, error) {
	_, file, _, err := guard.Open(name)
	return readAll(file, err)
}

func readPath(p safepath.Path) (string, error) {
	file, _, err := p.Open()
	return readAll(file, err)
}

func readAll(file safepath.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
	return string(content), err
}

func TestPathsThatStayInsideWork(t *testing.T) {
	top, guard := world(t)
	cases := map[string]string{
		"a.txt": "a", "./sub//b.txt": "b", "sub/../a.txt": "a", top + "/data/a.txt": "a", top + "/spelling/a.txt": "a",
		"near": "b", "absolute/b.txt": "b", "round": "a", "docs/c.txt": "c", "up/data/a.txt": "a", ".git/HEAD": "head",
	}
	if runtime.GOOS != "windows" {
		cases["down/../b.txt"] = "b"
	}
	for name, want := range cases {
		if got, err := read(guard, name); got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAProtectedNameHoldsWhereItsFolderIsALink(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"dotfiles/config/gh/hosts.yml": hidden, "dotfiles/config/notes": "n", "dotfiles/code/": ""})
	link(t, top, ".config", "dotfiles/config")
	link(t, top, ".vscode", "dotfiles/code")
	link(t, top, "second", ".config/gh")
	guard := newGuard(t, safepath.Config{Writable: []string{top}})
	for name, access := range map[string]safepath.Access{
		".config/gh/hosts.yml": safepath.Read, "second/hosts.yml": safepath.Read, ".vscode/tasks.json": safepath.Write, ".config/autostart/x": safepath.Write,
	} {
		if _, err := guard.Resolve(name, access); !errors.Is(err, fault.Denied) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_, err := guard.Resolve(".config/notes", safepath.Write)
	must(t, err)
}

func TestPathsThatLeaveFail(t *testing.T) {
	top, guard := world(t)
	for name, want := range map[string]fault.Code{
		"..": fault.Denied, "../outside/x": fault.Denied, "sub/../../outside/x": fault.Denied, "missing/../../outside/x": fault.Denied,
		top + "/data-secret/x": fault.Denied, top + "/outside/missing": fault.Denied, top + "/outside/x/y": fault.Denied,
		"out/x": fault.Denied, "up/outside/x": fault.Denied, "dangling": fault.Denied, "alias": fault.Denied, "keys/key": fault.Denied,
		"a.txt\x00.png": fault.InvalidArgument, "": fault.InvalidArgument, "loop": fault.InvalidArgument, strings.Repeat("a", 40_000): fault.InvalidArgument,
		strings.Repeat("a/", 257): fault.InvalidArgument,
	} {
		for _, access := range []safepath.Access{safepath.Read, safepath.Write} {
			if _, err := guard.Resolve(name, access); !errors.Is(err, want) {
				t.Errorf("%.50q: got %v, want %s", name, err, want)
			}
		}
	}
}

func TestLinksThatDependOnTheProcessFail(t *testing.T) {
	top, guard := world(t)
	if _, err := guard.Resolve("/proc/self/root"+top+"/data/a.txt", safepath.Read); err == nil {
		t.Error("a path through /proc was allowed")
	}
}

func TestTheInnerRootDecides(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"ro/rw/": ""})
	guard := newGuard(t, safepath.Config{Writable: []string{top, top + "/ro/rw"}, ReadOnly: []string{top + "/ro"}})
	for name, isWritable := range map[string]bool{"x": true, "ro": false, "ro/x": false, "ro/rw/x": true, "rox": true} {
		if _, err := guard.Resolve(name, safepath.Write); (err == nil) != isWritable {
			t.Errorf("%s: %v", name, err)
		}
	}
	p, err := guard.Resolve("x", safepath.Read)
	must(t, err)
	if p.Create(strings.NewReader("")) == nil {
		t.Error("a path that was checked for reading was written")
	}
}

func TestProtectedNames(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"log": ""})
	t.Setenv("XDG_STATE_HOME", top+"/state")
	guard := newGuard(t, safepath.Config{
		Writable: []string{top}, OwnFiles: []string{top + "/log"}, Private: []string{top + "/tokens"},
		DenyPaths: []string{"*.bak", "hr/pay", top + "/vault"}, AllowPaths: []string{"test.pem", "old.bak", "mcpkit"},
	})
	for want, names := range map[safepath.Protection][]string{
		safepath.Secret: {
			".env", "a/.ENV", ".env.local", "prod.env", ".ssh", ".ssh/id_rsa.pub", "id_ed25519", "k.PEM", ".docker/config.json", ".git/.env",
			".e\u200cnv", ".\u017f\u017fh/x", "x.bak", "old.bak", "a/HR/pay/2024", "vault/x", "tokens", "state/mcpkit/journal/1.json", ".mcpkit-1.tmp",
			".GIT/config", "a/.git/config.worktree", ".git/worktrees/w/config.worktree", ".git/modules/a/b/config", ".git/worktrees/w/modules/a/config",
		},
		safepath.RunLater:    {".git", "a/.git/hooks/pre-commit", ".GIT/HEAD", ".git/refs/heads/config", ".bashrc", ".vscode/tasks.json", ".mcp.json", "log"},
		safepath.Unprotected: {".env.example", "id_rsa.pub", "environment", ".gitignore", ".git/info/exclude", "config.json", "modules/a/config", "test.pem", "pay", "a/vault", "state/x"},
	} {
		for _, name := range names {
			_, readErr := guard.Resolve(name, safepath.Read)
			_, writeErr := guard.Resolve(name, safepath.Write)
			if errors.Is(readErr, fault.Denied) != (want == safepath.Secret) || errors.Is(writeErr, fault.Denied) != (want != safepath.Unprotected) {
				t.Errorf("%s: reading %v, writing %v, want protection %d", name, readErr, writeErr, want)
			}
		}
	}
}

func TestAnAbsoluteDenialHoldsAboveARoot(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"vault/in/x": hidden})
	guard := newGuard(t, safepath.Config{Writable: []string{top + "/vault/in"}, DenyPaths: []string{top + "/vault"}})
	if _, err := read(guard, "x"); !errors.Is(err, fault.Denied) {
		t.Errorf("got %v", err)
	}
}

func TestLooseNames(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"cafe\u0301": "nfd", "9.41\u202fAM": "narrow", "a\u00a0b": "one", "a\u202fb": "two"})
	guard := newGuard(t, safepath.Config{Writable: []string{top}, LooseNames: true})
	for name, want := range map[string]string{"caf\u00e9": "nfd", "9.41 AM": "narrow", "a b": ""} {
		if got, err := read(guard, name); got != want {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
	if _, err := read(guard.Strict(), "9.41 AM"); !errors.Is(err, fault.NotFound) {
		t.Errorf("a strict guard: %v", err)
	}
}

func TestASwapAfterTheCheckFails(t *testing.T) {
	for _, c := range []struct{ path, swapped, target string }{
		{"sub/x", "sub", "../outside"}, {"sub/key", "sub", ".ssh"}, {"a.txt", "a.txt", ".env"}, {"a.txt", "a.txt", "../outside/x"},
	} {
		top, guard := world(t)
		p, err := guard.Resolve(c.path, safepath.Write)
		must(t, err)
		must(t, os.RemoveAll(filepath.Join(top, "data", c.swapped)))
		link(t, top, "data/"+c.swapped, c.target)
		if got, err := readPath(p); err == nil {
			t.Errorf("%v: read %q", c, got)
		}
		if file, _, err := p.OpenFile(os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
			t.Errorf("%v: opened %s", c, file.Name())
		}
		if p.Replace(io.NewSectionReader(strings.NewReader("new"), 0, 3), func() error { return nil }) == nil || p.Create(strings.NewReader("new")) == nil {
			t.Errorf("%v: written", c)
		}
		if got, _ := os.ReadFile(filepath.Join(top, "data", c.path)); string(got) != hidden {
			t.Errorf("%v: the target now holds %q", c, got)
		}
	}
}

func TestAFolderThatKeepsBeingSwappedNeverLeaks(t *testing.T) {
	top, guard := world(t)
	must(t, os.WriteFile(top+"/data/sub/x", []byte("inside"), 0o600))
	var swapper sync.WaitGroup
	stop := make(chan struct{})
	swapper.Go(func() {
		for i := 0; ; i++ {
			select {
			case <-stop:
				return
			default:
				from := top + "/data/" + []string{"sub", "out"}[i%2]
				_ = os.Rename(from, top+"/data/swap")
				runtime.Gosched()
				_ = os.Rename(top+"/data/swap", from)
			}
		}
	})
	defer swapper.Wait()
	defer close(stop)
	for reads, successes := 0, 0; reads < 5000 || successes == 0; reads++ {
		if got, err := read(guard, "swap/x"); got == hidden {
			t.Fatal("read a file outside the root")
		} else if err == nil {
			successes++
		}
	}
}

// checkConfined holds the guard's answer against the system's own reading of a path.
func checkConfined(t *testing.T, top string, guard *safepath.Guard, name string) {
	got, err := read(guard, name)
	if p, resolveErr := guard.Resolve(name, safepath.Read); resolveErr == nil {
		if again, _ := readPath(p); again != got {
			t.Fatalf("%q: Open gives %q, and Resolve %q", name, got, again)
		}
	}
	if got == hidden {
		t.Fatalf("%q reached a hidden file", name)
	}
	if p, err := guard.Resolve(name, safepath.Write); err == nil && !safepath.Holds(filepath.Join(top, "data"), p.Real) {
		t.Fatalf("%q may be written at %s", name, p.Real)
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, "~") || strings.Contains(name, ".ssh") || strings.Contains(name, "keys") || err != nil && !strings.HasPrefix(filepath.Clean(name), "sub") {
		return
	}
	if real, statErr := filepath.EvalSymlinks(top + "/data/" + name); statErr == nil && safepath.Holds(top, real) {
		if want, readErr := os.ReadFile(real); readErr == nil && string(want) != hidden && got != string(want) {
			t.Fatalf("%q: got %q, %v; the system reads %q", name, got, err, want)
		}
	}
}

func TestNoPathReachesOutside(t *testing.T) {
	top, guard := world(t)
	words := strings.Fields(". .. .. .. data data-secret outside docs sub deep near absolute round down up out dangling alias keys key x x a.txt b.txt c.txt .env missing")
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		parts := make([]string, 1+random.IntN(5))
		for i := range parts {
			parts[i] = words[random.IntN(len(words))]
		}
		checkConfined(t, top, guard, strings.Join(parts, "/"))
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"a.txt", "../outside/x", "up/data/.env", "down/../../alias", "~/x", "a\x00", `sub\..\..`, ".ENV", "out/../data/a.txt"} {
		f.Add(seed)
	}
	top, guard := world(f)
	f.Fuzz(func(t *testing.T, name string) { checkConfined(t, top, guard, name) })
}

func TestAWalkJudgesAsResolveDoes(t *testing.T) {
	words := strings.Fields(".git hooks info exclude .config git .ssh a b hr pay .env .env.example x.pem inner state mcpkit")
	random, files := rand.New(rand.NewPCG(2, 2)), map[string]string{".ssh/inner/": ""}
	for range 300 {
		files[fmt.Sprintf("%s/%s/%s/", words[random.IntN(len(words))], words[random.IntN(len(words))], words[random.IntN(len(words))])] = ""
	}
	top := servertest.Tree(t, files)
	t.Setenv("XDG_STATE_HOME", top+"/state")
	guard := newGuard(t, safepath.Config{Writable: []string{top, top + "/.ssh/inner"}, DenyPaths: []string{"hr/pay"}, AllowPaths: []string{"a/.ssh"}})
	seen := 0
	var visit func(dir *safepath.Dir)
	visit = func(dir *safepath.Dir) {
		defer dir.Close()
		entries, err := dir.Entries()
		must(t, err)
		for _, e := range entries {
			seen++
			p, resolveErr := guard.Resolve(dir.Join(e.Name), safepath.Read)
			sub, err := dir.Enter(e.Name)
			if (err == nil) != (resolveErr == nil) || err == nil && p.Protection() != dir.Protection(e.Name) {
				t.Fatalf("%s: the walk says %v, and Resolve %v", dir.Join(e.Name), err, resolveErr)
			}
			if err == nil {
				visit(sub)
			}
		}
	}
	p, err := guard.Resolve(".", safepath.Read)
	must(t, err)
	dir, err := p.Enter()
	must(t, err)
	if visit(dir); seen < 200 {
		t.Errorf("saw only %d entries", seen)
	}
}

func TestADirOpensOnlyItsOwnPlainEntries(t *testing.T) {
	_, guard := world(t)
	p, err := guard.Resolve(".", safepath.Read)
	must(t, err)
	dir, err := p.Enter()
	must(t, err)
	defer dir.Close()
	for _, name := range []string{"..", "../outside/x", "out", "alias", "keys", ".env", ".ssh", "", "sub/b.txt"} {
		_, _, openErr := dir.Open(name)
		if _, enterErr := dir.Enter(name); openErr == nil || enterErr == nil {
			t.Errorf("%q: opening %v, entering %v", name, openErr, enterErr)
		}
	}
}
