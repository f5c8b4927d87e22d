package safepath

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// opensDirectly says that the system can open a whole path and refuse any link
// in it. On any failure, as in a kernel before 5.6, the long way is taken and
// words the error.
const opensDirectly = true

func openDirect(real string, flag int) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, real, &unix.OpenHow{Flags: uint64(flag | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// isDirect reports whether a path exists and has no link in it.
func isDirect(path string) bool {
	fd, err := openDirect(path, unix.O_PATH)
	return err == nil && unix.Close(fd) == nil
}

func openFileDirect(real string, flag int) (*os.File, fs.FileInfo) {
	fd, err := openDirect(real, flag|openWithoutWaiting)
	if err != nil {
		return nil, nil
	}
	// While it is non-blocking, Go would try to add it to the poller, at more cost.
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flag)
	file := os.NewFile(uintptr(fd), real)
	info, err := file.Stat()
	if err != nil || !isRegular(info) {
		_ = file.Close()
		return nil, nil
	}
	return file, info
}

func readDirect(real string) (File, Stamp, error) {
	return regularFile(openDirect(real, openWithoutWaiting))
}

func enterDirect(real string) (handle, bool) {
	fd, err := openDirect(real, unix.O_DIRECTORY)
	return handle(fd), err == nil
}
