//go:build !windows

package rewrite

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// lockOf locks the folder itself, which holds for every user and leaves no file.
func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

func hasHardLinks(_ *os.File, info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
