//go:build !windows

package safepath

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A handle is an open folder. It is a bare descriptor because os.Root and
// os.File add several system calls to each open, which doubles a search's time.
type handle int

func handleOf(root *os.Root) (handle, error) {
	dir, err := root.OpenFile(".", os.O_RDONLY|openWithoutWaiting, 0)
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	fd, err := unix.FcntlInt(dir.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	return handle(fd), err
}

func (h handle) close() error { return unix.Close(int(h)) }

func (h handle) openat(name string, flag int) (int, error) {
	return retry(func() (int, error) {
		return unix.Openat(int(h), name, flag|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC|openWithoutWaiting, 0)
	})
}

func (h handle) enter(name string) (handle, error) {
	fd, err := h.openat(name, unix.O_DIRECTORY)
	return handle(fd), err
}

func (h handle) lstat(name string, stat *unix.Stat_t) error {
	_, err := retry(func() (int, error) { return 0, unix.Fstatat(int(h), name, stat, unix.AT_SYMLINK_NOFOLLOW) })
	return err
}

func (h handle) stamp(name string) (Stamp, error) {
	var stat unix.Stat_t
	err := h.lstat(name, &stat)
	return stampOf(&stat), err
}

func (h handle) open(name string) (File, Stamp, error) { return regularFile(h.openat(name, 0)) }

// regularFile takes the result of an open, and closes what is no regular file.
func regularFile(fd int, err error) (File, Stamp, error) {
	if err != nil {
		return nil, Stamp{}, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errSwapped
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, Stamp{}, err
	}
	return descriptor(fd), stampOf(&stat), nil
}

func stampOf(stat *unix.Stat_t) Stamp {
	device := uint64(stat.Dev) //nolint:unconvert,nolintlint // needed on macOS alone
	return Stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Device: device, Inode: stat.Ino}
}

type descriptor int

func (d descriptor) Fd() uintptr  { return uintptr(d) }
func (d descriptor) Close() error { return unix.Close(int(d)) }

func (d descriptor) ReadAt(p []byte, offset int64) (total int, err error) {
	for total < len(p) {
		n, err := retry(func() (int, error) { return unix.Pread(int(d), p[total:], offset+int64(total)) })
		if err != nil {
			return total, err
		}
		if n == 0 {
			return total, io.EOF
		}
		total += n
	}
	return total, nil
}

// retry repeats a call that a signal interrupted.
func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
