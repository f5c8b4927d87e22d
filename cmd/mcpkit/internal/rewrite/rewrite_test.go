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
	return File{Path: filepath.Join(dir, name), Mode: 0o600, Backups: filepath.Join(t.TempDir(), "backups")}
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
	backup, err := fileIn(t, dir, "a").Update(t.Context(), becomes("new"))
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
	if backup, err := fileIn(t, dir, "link").Update(t.Context(), becomes("new")); err != nil || backup != "" {
		t.Fatal(backup, err)
	}
	holds(t, filepath.Join(dir, "dotfiles", "real"), "new")
}

func TestAChangeByAnotherProgramIsNotLost(t *testing.T) {
	for _, inPlace := range []bool{false, true} {
		for changes, want := range map[int]string{1: "old+theirs+ours", maxTries: "old" + strings.Repeat("+theirs", maxTries)} {
			f := fileIn(t, servertest.Tree(t, map[string]string{"a": "old"}), "a")
			if inPlace && os.Link(f.Path, f.Path+"2") != nil {
				t.Fatal("cannot make a hard link")
			}
			edits := 0
			_, err := f.Update(t.Context(), func(old []byte) (_ []byte, err error) {
				if edits++; edits <= changes {
					err = os.WriteFile(f.Path, []byte(string(old)+"+theirs"), 0o600)
				}
				return []byte(string(old) + "+ours"), err
			})
			backups, _ := os.ReadDir(f.Backups)
			if gaveUp := changes == maxTries; errors.Is(err, errChanged) != gaveUp || (len(backups) == 0) != gaveUp {
				t.Errorf("after %d changes: %v, with the backups %v", changes, err, backups)
			}
			holds(t, f.Path, want)
		}
	}
}

func TestWhatAKilledRunLeftIsRemoved(t *testing.T) {
	dir := servertest.Tree(t, map[string]string{"a": "old", ".mcpkit-config-1.tmp": "a key"})
	_, err := fileIn(t, dir, "a").Update(t.Context(), becomes("new"))
	if left, _ := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("the folder holds %v: %v", left, err)
	}
}

func TestUpdatesAtOnceAllCount(t *testing.T) {
	f := fileIn(t, t.TempDir(), "a")
	var updates sync.WaitGroup
	for range 8 {
		updates.Go(func() {
			if _, err := f.Update(t.Context(), func(old []byte) ([]byte, error) { return []byte(string(old) + "x"), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	updates.Wait()
	holds(t, f.Path, strings.Repeat("x", 8))
}
