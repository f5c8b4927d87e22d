//go:build slow && linux

// Package wine runs the Windows binaries under Wine; `make test-wine` runs it.
package wine

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/test/tour"
)

type args = servertest.Args

var (
	prefix  = filepath.Join(os.Getenv("MCPKIT_TOOLS"), "wine")
	wineEnv = append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "XDG_STATE_HOME=")
	builds  sync.Map
)

// TestMain keeps one Wine server up, so that no test's pipes are inherited by it.
func TestMain(m *testing.M) {
	control := func(program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Env = wineEnv
		_ = cmd.Run() // the tests report a Wine that does not work
	}
	control("wineserver", "--persistent")
	control("wineboot")
	defer control("wineserver", "--kill")
	m.Run()
}

// program builds a package for Windows, and returns its path on this side.
func program(t *testing.T, pkg string) string {
	t.Helper()
	name := filepath.Base(pkg)
	if strings.HasPrefix(pkg, "servers/") {
		name = "mcp-" + name
	}
	path := filepath.Join(servertest.Root(t), "bin", ".test", "wine", name+".exe")
	if _, done := builds.LoadOrStore(pkg, true); !done {
		build := exec.Command("go", "build", "-trimpath", "-o", path, "./"+pkg)
		build.Dir, build.Env = servertest.Root(t), append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return path
}

// command runs a package under Wine.
func command(t *testing.T, pkg string, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(servertest.Program(t, "wine"), append([]string{program(t, pkg)}, arguments...)...)
	cmd.Dir, cmd.Env = t.TempDir(), wineEnv
	return cmd
}

func start(t *testing.T, server string, arguments ...string) *servertest.Session {
	t.Helper()
	return servertest.Host{}.Start(t, command(t, "servers/"+server, arguments...))
}

// onZ returns a path of this side as Windows programs see it.
func onZ(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func TestEachServerDoesItsJob(t *testing.T) {
	for _, name := range []string{"echo", "filesystem", "sqlite", "weather"} { // shell_test.go has the fifth
		t.Run(name, func(t *testing.T) {
			stop := tour.StopAt(t, name)
			for i, path := range stop.Paths {
				stop.Paths[i] = onZ(path)
			}
			s := start(t, name, append(stop.Paths, stop.Flags...)...)
			for _, call := range stop.Calls {
				servertest.Contains(t, s.Call(call.Tool, call.Args).Text, call.Want)
			}
		})
	}
}
