package safepath_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

func folders(t *testing.T) (top string, at func(name string) safepath.Path) {
	top = servertest.Tree(t, map[string]string{
		"repo/.git/HEAD": "c", "repo/.git/hooks/x": "x", "repo/.env": hidden, "repo/.vscode/tasks.json": "t", "repo/main.go": "m",
		".docker/config.json": hidden, "plain/config.json": "", "plain/tasks.json": "", "nested/autostart/x": "", "hr/pay/x": hidden,
		"absolute/x": hidden, "own/log": "", "holder/ro/x": "", "project/": "", "linked/": "",
	})
	link(t, top, "pointer", "plain")
	link(t, top, "linked/gh", "../plain")
	guard := newGuard(t, safepath.Config{
		Writable: []string{top}, ReadOnly: []string{top + "/holder/ro"}, OwnFiles: []string{top + "/own/log"},
		DenyPaths: []string{"hr/pay", top + "/absolute/x"},
	})
	return top, func(name string) safepath.Path {
		p, err := guard.ResolveLink(name, safepath.Write)
		must(t, err)
		return p
	}
}

func TestAMoveKeepsEveryProtectionAndGainsNone(t *testing.T) {
	_, at := folders(t)
	for _, c := range [][2]string{
		{".docker", "open"}, {"hr", "open"}, {"absolute", "open"}, {"repo/.vscode", "open"}, // would lose one
		{"plain", "project/.vscode"}, {"plain", "project/.docker"}, {"nested", ".config"}, {"repo/.vscode", "project/.vscode"}, // would land on one
		{"pointer", "project/.vscode"}, {"linked", ".config"}, // would do so through a link
		{"own", "open"}, {"holder", "open"}, {".", "open"},
	} {
		if err := at(c[0]).Move(t.Context(), at(c[1])); !errors.Is(err, fault.Denied) {
			t.Errorf("%s to %s: %v", c[0], c[1], err)
		}
	}
	must(t, at("repo").Move(t.Context(), at("project/moved")))
	must(t, at("pointer").Move(t.Context(), at("renamed")))
	if err := at("plain").Move(t.Context(), at("linked")); fault.CodeOf(err) != fault.Conflict {
		t.Errorf("onto a folder: %v", err)
	}
	if err := at("plain").Move(t.Context(), at("plain/in")); !errors.Is(err, fault.InvalidArgument) {
		t.Errorf("into itself: %v", err)
	}
}

func TestACopyLeavesOutSecrets(t *testing.T) {
	top, at := folders(t)
	var announced string
	ready := func(digest string) error { announced = digest; return nil }
	leftOut, err := at("repo").Copy(t.Context(), at("copy"), ready)
	must(t, err)
	if want := []string{filepath.Join(top, "repo", ".env")}; !slices.Equal(leftOut, want) {
		t.Errorf("left out %q", leftOut)
	}
	must(t, os.Remove(top+"/repo/.env"))
	original, err := at("repo").Digest(t.Context())
	must(t, err)
	if copied, err := at("copy").Digest(t.Context()); copied != original || announced != original {
		t.Errorf("the copy differs: %v", err)
	}
	for _, name := range []string{".docker", "hr", "absolute"} {
		if leftOut, err := at(name).Copy(t.Context(), at("copy-"+name), ready); len(leftOut) != 1 {
			t.Errorf("%s: left out %q, %v", name, leftOut, err)
		}
	}
	if _, err := at("plain").Copy(t.Context(), at("project/.vscode"), ready); !errors.Is(err, fault.Denied) {
		t.Errorf("onto a run-later name: %v", err)
	}
}

func TestAFolderIsRemovedWholeUnlessItHoldsARootOrAnOwnFile(t *testing.T) {
	_, at := folders(t)
	for _, name := range []string{"own", "holder", "."} {
		if _, err := at(name).Measure(t.Context()); !errors.Is(err, fault.Denied) || !errors.Is(at(name).RemoveAll(), fault.Denied) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if usage, err := at("repo").Measure(t.Context()); usage != (safepath.Usage{Entries: 9, Bytes: 10}) {
		t.Errorf("got %+v, %v", usage, err)
	}
	before, err := at("repo").Digest(t.Context())
	must(t, err)
	private := filepath.Join(t.TempDir(), "kept")
	must(t, at("repo").Stash(t.Context(), private))
	if at("repo").Info != nil {
		t.Fatal("it is still there")
	}
	must(t, at("repo").Unstash(t.Context(), private))
	if after, err := at("repo").Digest(t.Context()); after != before {
		t.Errorf("it came back changed: %v", err)
	}
}

func TestPublish(t *testing.T) {
	top, at := folders(t)
	write := func(text string, err error) func(*os.File) error {
		return func(file *os.File) error { return errors.Join(os.WriteFile(file.Name(), []byte(text), 0), err) }
	}
	must(t, at("project/f").Publish(0o600, false, write("one", nil)))
	if at("project/f").Publish(0o600, false, write("two", nil)) == nil || at("project/f").Publish(0o600, true, write("two", os.ErrClosed)) == nil {
		t.Error("a file was replaced unasked, or by a failed one")
	}
	must(t, at("project/f").Publish(0o600, true, write("three", nil)))
	entries, _ := os.ReadDir(top + "/project")
	if got, _ := os.ReadFile(top + "/project/f"); string(got) != "three" || len(entries) != 1 {
		t.Errorf("got %q among %v", got, entries)
	}
}

// An operator's glob with a slash makes each move look at every entry.
func TestAMoveIsJudgedAlikeWithoutLookingInside(t *testing.T) {
	words := strings.Fields(".git info exclude .config gh hosts.yml .local share keyrings .vscode tasks.json .env a b x.bak")
	random, files := rand.New(rand.NewPCG(3, 3)), map[string]string{}
	var paths [][]string
	for range 150 {
		path := make([]string, 4)
		for i := range path {
			path[i] = words[random.IntN(len(words))]
		}
		files[filepath.Join(path...)+"/"], paths = "", append(paths, path)
	}
	for _, path := range [][]string{{"a", "share", "keyrings"}, {"a", ".config", "gh", "hosts.yml"}, {"a", "b", "tasks.json"}} {
		files[filepath.Join(path...)+"/"], paths = "", append(paths, slices.Repeat([][]string{path}, 30)...)
	}
	top, refused := servertest.Tree(t, files), 0
	// move puts back what it has moved.
	move := func(guard *safepath.Guard, from, to string) (isAllowed, isMoved bool) {
		src, srcErr := guard.ResolveLink(from, safepath.Write)
		dst, dstErr := guard.ResolveLink(to, safepath.Write)
		if srcErr != nil || dstErr != nil {
			return false, false
		}
		err := src.Move(t.Context(), dst)
		if err == nil {
			must(t, os.Rename(dst.Real, src.Real))
		}
		return !errors.Is(err, fault.Denied), err == nil
	}
	quick := newGuard(t, safepath.Config{Writable: []string{top}, DenyPaths: []string{"*.bak"}})
	thorough := newGuard(t, safepath.Config{Writable: []string{top}, DenyPaths: []string{"*.bak", "no/such"}})
	moved := 0
	for range 2000 {
		source := paths[random.IntN(len(paths))]
		from, to := filepath.Join(source[:1+random.IntN(3)]...), filepath.Join(paths[random.IntN(len(paths))][0], words[random.IntN(len(words))])
		wantAllowed, wantMoved := move(thorough, from, to)
		if isAllowed, isMoved := move(quick, from, to); isAllowed != wantAllowed || isMoved != wantMoved {
			t.Fatalf("%s to %s: allowed %t, moved %t", from, to, isAllowed, isMoved)
		}
		if wantMoved {
			moved++
		} else if !wantAllowed {
			refused++
		}
	}
	if moved < 100 || refused < 100 {
		t.Errorf("only %d moved and %d refused", moved, refused)
	}
}

func TestAMoveInARootInsideGitKeepsItsSecrets(t *testing.T) {
	top := servertest.Tree(t, map[string]string{".git/modules/a/config": hidden})
	guard := newGuard(t, safepath.Config{Writable: []string{filepath.Join(top, ".git")}})
	src, err := guard.ResolveLink("modules", safepath.Write)
	must(t, err)
	dst, err := guard.ResolveLink("open", safepath.Write)
	must(t, err)
	if err := src.Move(t.Context(), dst); !errors.Is(err, fault.Denied) {
		t.Errorf("got %v", err)
	}
}
