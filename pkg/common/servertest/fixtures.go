package servertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Wait is how long a test waits for what should happen at once.
const Wait = 30 * time.Second

// Tree makes a folder with these files, by slash-separated name, and returns
// its real path. A name that ends in a slash is a folder.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		path := filepath.Join(root, filepath.FromSlash(name))
		if strings.HasSuffix(name, "/") {
			err = os.MkdirAll(path, 0o755)
		} else if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// Data returns the path of public test data under $MCPKIT_TESTDATA, or skips.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("MCPKIT_TESTDATA")
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); root == "" || err != nil {
		Missing(t, name+" under $MCPKIT_TESTDATA")
	}
	return path
}

// Program returns the path of the first of these programs on PATH, or skips.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "the program "+names[0])
	return ""
}

// Missing skips a test that needs what this machine lacks, or fails it if
// $MCPKIT_NO_SKIP is set.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("MCPKIT_NO_SKIP") != "" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// Eventually fails the test unless happened reports true within [Wait].
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Wait); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// Contains fails the test unless text holds each of wants.
func Contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("missing %q in:\n%.4000s", want, text)
		}
	}
}

// Lacks fails the test if text holds any of unwanted.
func Lacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			t.Errorf("found %q in:\n%.4000s", s, text)
		}
	}
}
