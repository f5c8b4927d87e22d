package safepath

import (
	"os"

	"golang.org/x/sys/unix"
)

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
}

func syncVolume(on *os.File) error { return unix.Syncfs(int(on.Fd())) }

func hasFlags(*unix.Stat_t) bool { return false }
