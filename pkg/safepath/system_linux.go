package safepath

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
}

func flush(file *os.File) error { return file.Sync() }

func syncVolume(on *os.File) error { return unix.Syncfs(int(on.Fd())) }

func hasFlags(*unix.Stat_t) bool { return false }

// Times returns when an existing path was made and last read, or zero if unknown.
func (p Path) Times() (created, accessed time.Time) {
	stat := p.Info.Sys().(*syscall.Stat_t)
	var extra unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, p.Real, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME|unix.STATX_INO, &extra)
	if err == nil && extra.Mask&unix.STATX_BTIME != 0 && extra.Ino == stat.Ino && extra.Btime.Sec != 0 {
		created = time.Unix(extra.Btime.Sec, int64(extra.Btime.Nsec))
	}
	return created, time.Unix(stat.Atim.Unix())
}
