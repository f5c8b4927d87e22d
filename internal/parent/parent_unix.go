//go:build !windows

package parent

import (
	"os"
	"time"
)

// waitFor polls, because macOS has no parent-death signal and Linux sends it
// when the spawning thread ends, even though the host lives on.
func waitFor(pid int) bool {
	for os.Getppid() == pid {
		time.Sleep(500 * time.Millisecond)
	}
	return true
}
