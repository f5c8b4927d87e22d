package safepath

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func (h handle) file() (*os.File, error) {
	fd, err := h.enter(".")
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "."), nil
}

func typeOf(e fs.DirEntry) fs.FileMode { return entryType(e.Type()) }

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}

// flush orders a file's data before the rename that follows. A full flush takes
// tens of milliseconds here.
func flush(file *os.File) error {
	if _, err := unix.FcntlInt(file.Fd(), unix.F_BARRIERFSYNC, 0); err == nil {
		return nil
	}
	return file.Sync()
}

func syncVolume(*os.File) error { return unix.Sync() }

// hasFlags reports whether a file has BSD flags, which a new file would lack.
func hasFlags(stat *unix.Stat_t) bool { return stat.Flags != 0 }

// Times returns when an existing path was made and last read, or zero if unknown.
func (p Path) Times() (created, accessed time.Time) {
	stat := p.Info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Birthtimespec.Unix()), time.Unix(stat.Atimespec.Unix())
}
