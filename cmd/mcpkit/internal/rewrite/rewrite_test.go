package rewrite

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func fileIn(t *testing.T, dir, name string) File {
	return File{Path: filepath.Join(dir, name), Mode: 0o600, Backups: filepath.Join(t.TempDir(), "backups"), Read: os.ReadFile}
}

func becomes(content string) func([]byte) ([]byte, error) {
	return func([]byte) ([]byte, error) { return []byte(content), nil }
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, want %q: %v", path, got, want, err)
	}
}

func TestAHardLinkSurvives(t *testing.T) {
	dir := servertest.Tree(t, map[string]string{"a": "a long old text"})
	if err := os.Link(filepath.Join(dir, "a"), filepath.Join(dir, "b")); err != nil {
		t.Fatal(err)
	}
	backup, err := fileIn(t, dir, "a").Update(becomes("new"))
	if err != nil {
		t.Fatal(err)
	}
	holds(t, filepath.Join(dir, "b"), "new")
	holds(t, backup, "a long old text")
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestALinkToNothingGetsItsTarget(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(filepath.Join("dotfiles", "real"), filepath.Join(dir, "link")); err != nil {
		t.Skip("this user may not make links:", err)
	}
	if backup, err := fileIn(t, dir, "link").Update(becomes("new")); err != nil || backup != "" {
		t.Fatal(backup, err)
	}
	holds(t, filepath.Join(dir, "dotfiles", "real"), "new")
}

func TestAChangeByAnotherProgramIsNotLost(t *testing.T) {
	f := fileIn(t, servertest.Tree(t, map[string]string{"a": "old"}), "a")
	_, err := f.Update(func([]byte) ([]byte, error) { return []byte("ours"), os.WriteFile(f.Path, []byte("theirs"), 0o600) })
	if !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
	holds(t, f.Path, "theirs")
}

func TestUpdatesAtOnceAllCount(t *testing.T) {
	f := fileIn(t, t.TempDir(), "a")
	var updates sync.WaitGroup
	for range 8 {
		updates.Go(func() {
			if _, err := f.Update(func(old []byte) ([]byte, error) { return []byte(string(old) + "x"), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	updates.Wait()
	holds(t, f.Path, strings.Repeat("x", 8))
}

func TestTheOwnerSurvives(t *testing.T) {
	f := fileIn(t, servertest.Tree(t, map[string]string{"a": "old"}), "a")
	_ = os.Chown(f.Path, 4321, 4321) // where that is allowed
	before, err := identityOf(f.Path)
	if err == nil {
		_, err = f.Update(becomes("new"))
	}
	if after, _ := identityOf(f.Path); err != nil || after != before {
		t.Errorf("%+v became %+v: %v", before, after, err)
	}
}
