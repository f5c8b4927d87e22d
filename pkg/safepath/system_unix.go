//go:build !windows

package safepath

import (
	"path/filepath"
	"syscall"
)

// openWithoutWaiting keeps a FIFO or a terminal from blocking an open.
const openWithoutWaiting = syscall.O_NONBLOCK | syscall.O_NOCTTY

// notInNames are the characters that no entry's name holds.
const notInNames = "/\x00"

// makeAbsolute does not clean the path: ".." after a link is the target's parent.
func makeAbsolute(dir, name string) (string, error) {
	if filepath.IsAbs(name) {
		return name, nil
	}
	return dir + "/" + name, nil
}

func longName(path string) string { return path }
