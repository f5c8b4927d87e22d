//go:build !windows

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltSelfCheck(t *testing.T) {
	const runIt = `while [ "$1" != -- ]; do shift; done; shift; exec "$@"`
	for name, c := range map[string]struct{ script, want string }{
		"confines":        {`[ "$1" = -D ] || exit 1; ` + runIt, "sandbox-exec"},
		"confines not":    {runIt, "a forbidden read worked"},
		"refuses all":     {"exit 65", "an allowed read did not work"},
		"pretends to run": {"exit 0", "an allowed read did not work"},
	} {
		program := filepath.Join(t.TempDir(), "sandbox-exec")
		if err := os.WriteFile(program, []byte("#!/bin/sh\n"+c.script), 0o755); err != nil {
			t.Fatal(err)
		}
		if report := checkSeatbelt(program); report.Enforced != (name == "confines") || !strings.HasSuffix(report.Mechanism, c.want) {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	real, _ := filepath.EvalSymlinks(t.TempDir())
	link := filepath.Join(t.TempDir(), "tmp")
	if err := os.Symlink(real, link); err != nil {
		t.Fatal(err)
	}
	const odd = `/a") (allow default`
	words := newSeatbelt("x", Grants{Read: []string{odd}, Write: []string{link}})
	profile := words[len(words)-2]
	if !slices.Equal(words[1:5], seatbelt{"-D", "P0=" + odd, "-D", "P1=" + real}) || strings.Contains(profile, "allow default") || strings.Contains(profile, "network") ||
		!strings.HasSuffix(profile, "(allow file-read* (subpath (param \"P0\")))\n(allow file-read* file-write* (subpath (param \"P1\")))\n") {
		t.Errorf("got %q", words)
	}
}
