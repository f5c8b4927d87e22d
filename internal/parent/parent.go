// Package parent notices that the process that started this one has ended,
// which a host can do without closing the server's stdin.
package parent

import "os"

// OnExit calls exited, on another goroutine, once the parent has ended.
func OnExit(exited func()) {
	pid := os.Getppid()
	go func() {
		if waitFor(pid) {
			exited()
		}
	}()
}
