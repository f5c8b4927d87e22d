package database

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// scratchPrefix starts the name of a scratch folder, and takes its owner's process id.
const scratchPrefix = "mcp-sqlite-csv-%d-"

// A scratch is a private temporary folder, made on first use.
type scratch struct{ dir string }

// newFile makes an empty file, and returns its path without links.
func (s *scratch) newFile() (string, error) {
	if _, err := os.Stat(s.dir); err != nil {
		removeOrphans()
		if s.dir, err = os.MkdirTemp("", fmt.Sprintf(scratchPrefix, os.Getpid())); err != nil {
			return "", err
		}
	}
	file, err := os.CreateTemp(s.dir, "*.db")
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(file.Name())
}

func (s *scratch) remove() {
	_ = os.RemoveAll(s.dir) // or the next server does
}

// removeOrphans removes the folders of servers that were killed.
func removeOrphans() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		var pid, random int
		if _, err := fmt.Sscanf(entry.Name(), scratchPrefix+"%d\n", &pid, &random); err == nil && hasEnded(pid) {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // it may be another user's
		}
	}
}

func hasEnded(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return true // only Windows looks for it here
	}
	defer process.Release() //nolint:errcheck // only a handle is lost
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
