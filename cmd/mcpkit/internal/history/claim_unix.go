//go:build !windows

package history

import (
	"errors"
	"os"
	"syscall"
)

// claim locks a file until it is closed, and is false if another has done so.
func claim(file *os.File) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
