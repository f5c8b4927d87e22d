package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// An fsTree is a tree to search, with patterns whose results fit one page.
type fsTree struct {
	title, root string
	// n is how often each search runs, and pause how long the index gets to be built.
	n     int
	pause time.Duration
	glob  string
	// first has a literal, one in any case, a regex with a literal and a regex
	// with none; later has the first three kinds.
	first, later []string
}

var fsKinds = []struct {
	title             string
	regex, ignoreCase bool
	firstTarget       float64
}{
	{"a literal", false, false, 1},
	{"a literal in any case", false, true, 1},
	{"a regex with a literal", true, false, 1},
	{"a regex with none", true, false, 0},
}

func fsGoSource(b *testing.B) string {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	fsCheck(b, err)
	source, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	fsCheck(b, err)
	return source
}

// fsCopies returns a new folder that holds a copy of each of these.
func fsCopies(b *testing.B, folders ...string) string {
	root := servertest.Tree(b, nil)
	for i, folder := range folders {
		fsCheck(b, os.CopyFS(filepath.Join(root, fmt.Sprint("copy", i)), os.DirFS(folder)))
	}
	fsCheck(b, exec.Command("sync").Run())
	return root
}

func fsGoTree(title, root string, n int, pause time.Duration) fsTree {
	return fsTree{
		title: title, root: root, n: n, pause: pause, glob: "*pool*.go",
		first: []string{
			"ErrFinalToken", "errnegativeadvance", `func \(\w+ \*Scanner\) Split\(`,
			`[A-Z][a-z]{4}[A-Z][a-z]{4}[0-9]{4}[A-Z][a-z]{9}|^[a-z]{4} [A-Z][a-z]{4}[A-Z][a-z]{3} [a-z]{4}[(][a-z]{4} \W\W[a-z]{4}, [a-z]{2}[A-Z]{3}`,
		},
		later: []string{"ErrBadReadCount", "maxconsecutiveemptyreads", `func \w+RequestWithContext\(`},
	}
}

func BenchmarkFilesystemSearchGo(b *testing.B) {
	fsGoTree("Go's source", fsGoSource(b), 20, 3*time.Second).search(b)
}

func BenchmarkFilesystemSearchTenfold(b *testing.B) {
	root := fsCopies(b, slices.Repeat([]string{fsGoSource(b)}, 10)...)
	fsGoTree("ten times Go's source", root, 5, 12*time.Second).search(b)
}

// The peers' own packages are deep, with many small files, source maps and minified lines.
func BenchmarkFilesystemSearchNode(b *testing.B) {
	var folders []string
	for _, pkg := range []string{fsOfficial, "@bytebase/dbhub", "mcp-server-commands", "open-meteo-mcp-server"} {
		modules, _, _ := strings.Cut(peerFile(b, pkg, "package.json"), pkg+"/package.json")
		folders = append(folders, modules)
	}
	fsTree{
		title: "node_modules", root: fsCopies(b, folders...), n: 6, pause: 2 * time.Second, glob: "*stdio*.js",
		first: []string{"unstable_scheduleCallback", "x-forwarded-proto", `function \w+Redirects?\(`, `[0-9a-f]{8}\W[0-9a-f]{4}\W[1-3][0-9a-f]{3}\W[89ab][0-9a-f]{3}\W[0-9a-f]{12}`},
		later: []string{"request entity too large", "proxy-authenticate", `class \w+ClientTransport \{`},
	}.search(b)
}

// fsPlaces returns the paths in a result, each with its line number if it has one.
func fsPlaces(root, text string) (places []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if fields := strings.SplitN(line, ":", 3); strings.HasPrefix(line, root) {
			places = append(places, strings.Join(fields[:min(len(fields), 2)], ":"))
		}
	}
	slices.Sort(places)
	return places
}

// agreeing returns a side that must find just what the program does.
func (t fsTree) agreeing(b *testing.B, our, program side) side {
	all, _ := program.run()
	want := fsPlaces(t.root, string(all))
	our.check = func(reply []byte) {
		if got := fsPlaces(t.root, textOf(b, reply)); len(want) == 0 || !slices.Equal(got, want) {
			b.Fatalf("%s found %q, and %s %q", our.name, got, program.name, want)
		}
	}
	return our
}

func (t fsTree) search(b *testing.B) {
	rgPath, fdPath := servertest.Program(b, "rg"), servertest.Program(b, "fdfind", "fd")
	us, them := fsPair(b, t.root)
	fd := running(b, "fd", func() *exec.Cmd {
		return exec.Command(fdPath, "--hidden", "--case-sensitive", "--glob", t.glob, t.root)
	})
	byName := func(s *server) side {
		return t.agreeing(b, s.calling("search_files", servertest.Args{"path": t.root, "pattern": "**/" + t.glob}), fd)
	}
	compare(b, "search_files, "+t.title, max(2, t.n/4), 20, byName(us), byName(them))
	them.stop()
	compare(b, "search_files beside fd, "+t.title, t.n, 1, byName(us), fd)

	sides := func(kind int, pattern string) (args servertest.Args, rg side) {
		k, flags := fsKinds[kind], []string{"--hidden", "--line-number", "--no-heading", pattern, t.root}
		if !k.regex {
			flags = append(flags, "--fixed-strings")
		}
		if k.ignoreCase {
			flags = append(flags, "--ignore-case")
		}
		return servertest.Args{"path": t.root, "pattern": pattern, "regex": k.regex, "ignore_case": k.ignoreCase},
			running(b, "ripgrep", func() *exec.Cmd { return exec.Command(rgPath, flags...) })
	}
	for kind, pattern := range t.first {
		args, rg := sides(kind, pattern)
		first := side{name: us.name, run: func() ([]byte, time.Duration) {
			fresh := fsOurs(b, t.root)
			defer fresh.stop()
			return fresh.calling("search_content", args).run()
		}}
		compare(b, "search_content, first search, "+fsKinds[kind].title+", "+t.title, t.n, fsKinds[kind].firstTarget, t.agreeing(b, first, rg), rg)
	}
	us.calling("search_content", servertest.Args{"path": t.root, "pattern": "a first search"}).run()
	time.Sleep(t.pause) // a model's turn
	for kind, pattern := range t.later {
		args, rg := sides(kind, pattern)
		compare(b, "search_content, later search, "+fsKinds[kind].title+", "+t.title, t.n, 2, t.agreeing(b, us.calling("search_content", args), rg), rg)
	}
}
