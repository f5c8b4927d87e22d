// Package tour gives the tests that span all servers a way to start each one,
// and calls that show it doing its job. Start at [Each].
package tour

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// A Stop is one server with something to work on.
type Stop struct {
	Name string
	// Paths are its positional arguments, and Flags the rest.
	Paths, Flags []string
	// BaseURL is the mock that Flags point the weather server at.
	BaseURL string
	// Calls can be repeated in order without end. The first is the server's
	// main job, and needs no flag but the weather's --base-url.
	Calls []Call
}

// A Call is one whose text, be it a result's or an error's, holds Want.
type Call struct {
	Tool string
	Args servertest.Args
	Want string
}

// JSON returns the call's arguments.
func (c Call) JSON() string {
	if c.Args == nil {
		return "{}"
	}
	encoded, _ := json.Marshal(c.Args) // all are plain values
	return string(encoded)
}

// Command returns the command that starts the server, with further flags.
func (s Stop) Command(t testing.TB, flags ...string) *exec.Cmd {
	t.Helper()
	return servertest.Command(t, "servers/"+s.Name, slices.Concat(s.Paths, s.Flags, flags)...)
}

// Each runs test for each of the five servers.
func Each(t *testing.T, test func(*testing.T, Stop)) {
	t.Helper()
	for _, name := range []string{"echo", "filesystem", "shell", "sqlite", "weather"} {
		t.Run(name, func(t *testing.T) { test(t, StopAt(t, name)) })
	}
}

// NodeModules returns the folder in which test/tools/install.sh put a package.
func NodeModules(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(os.Getenv("MCPKIT_TOOLS"), name, "node_modules")
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("%v; run this through its make target", err)
	}
	return dir
}
