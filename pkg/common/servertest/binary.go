// Package servertest drives built servers as a host does. Start at [Start],
// which talks through the official Go SDK, or [StartRaw] for single lines.
package servertest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// builds holds, for each package, a function that builds it once.
var builds sync.Map

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	return root
}

// Binary builds a package of the module, such as "servers/echo" or
// "cmd/mcpkit", and returns the program's path. All programs land in one
// folder under their installed names, with the race detector if the test has it.
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	root := Root(t)
	build, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(root, pkg) }))
	path, err := build.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func build(root, pkg string) (string, error) {
	name := filepath.Base(pkg)
	if strings.HasPrefix(pkg, "servers/") {
		name = "mcp-" + name
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	// Test binaries run side by side, so each has a folder of its own.
	owner := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	cmd := exec.Command("go", "build", "-trimpath")
	if HasRaceDetector() {
		owner += "-race"
		cmd.Args = append(cmd.Args, "-race")
	} else {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	path := filepath.Join(root, "bin", ".test", owner, name)
	cmd.Dir, cmd.Args = root, append(cmd.Args, "-o", path, "./"+pkg)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return path, nil
}

// HasRaceDetector reports whether the test, and so each binary, has the race
// detector, which multiplies time and memory.
func HasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Command returns a command for a built package whose home, state and cache
// folders are new and empty. Append to its Env to add or replace variables.
func Command(t testing.TB, pkg string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t, pkg), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = Env(t.TempDir())
	return cmd
}

// Env returns a small environment in which everything personal is under home.
func Env(home string) []string {
	env := []string{"GORACE=atexit_sleep_ms=0"}
	for _, name := range []string{"HOME", "USERPROFILE"} {
		env = append(env, name+"="+home)
	}
	env = append(env, "APPDATA="+filepath.Join(home, "AppData", "Roaming"), "LOCALAPPDATA="+filepath.Join(home, "AppData", "Local"))
	for _, name := range []string{"PATH", "PATHEXT", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
