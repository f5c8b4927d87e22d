//go:build slow

// Package outside checks the servers with programs that others wrote;
// `make test-outside` runs it.
package outside

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/test/tour"
)

func TestConformanceSuite(t *testing.T) {
	server := servertest.Listen(t, servertest.Command(t, "test/fixture", "--no-auth"))
	suite := tour.NodeModules(t, "conformance")
	for revision, want := range map[string]int{servertest.Handshake: 30, servertest.Modern: 37} {
		cmd := exec.Command(filepath.Join(suite, ".bin", "conformance"), "server", "--url", server.URL+"/mcp", "--requirements", revision)
		cmd.Dir, cmd.Env = t.TempDir(), servertest.Env(t.TempDir())
		out, err := cmd.CombinedOutput()

		// The summary also lists scenarios that are not required, and names them again at its end.
		passed := map[string]bool{}
		for _, line := range regexp.MustCompile(`(?m)^✓ (\S+): \d+ passed, 0 failed`).FindAllSubmatch(out, -1) {
			passed[string(line[1])] = true
		}
		for _, line := range regexp.MustCompile(`(?m)^  [✓✗] (\S+) \(`).FindAllSubmatch(out, -1) {
			delete(passed, string(line[1]))
		}
		if err != nil || len(passed) != want {
			t.Errorf("%s: %d of %d required scenarios passed, %v\n%s", revision, len(passed), want, err, out[max(0, len(out)-6000):])
		}
	}
}
