//go:build !windows

package safepath

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// syncsVolumes says whether one call can flush a whole copied tree.
const syncsVolumes = true

func isLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

// renameNew renames without replacing.
func renameNew(from, to spot) error {
	fromDir, err := handleOf(from.dir)
	if err != nil {
		return err
	}
	defer fromDir.close() //nolint:errcheck // only read
	toDir, err := handleOf(to.dir)
	if err != nil {
		return err
	}
	defer toDir.close() //nolint:errcheck // only read
	err = renameExclusive(int(fromDir), from.name, int(toDir), to.name)
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	// Network file systems cannot refuse by themselves.
	if _, err := to.dir.Lstat(to.name); err == nil {
		return unix.EEXIST
	}
	return unix.Renameat(int(fromDir), from.name, int(toDir), to.name)
}

func isOtherDevice(err error) bool { return errors.Is(err, unix.EXDEV) }

// isReplaceable reports whether a new file could take this one's place unnoticed.
func isReplaceable(file *os.File) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(file.Fd()), &stat) == nil && stat.Nlink == 1 && !hasFlags(&stat)
}

// CopyAttributes gives a file another's owner, mode and extended attributes,
// which hold its access list. It does all that it can before reporting an error.
func CopyAttributes(from, to *os.File, info fs.FileInfo) error {
	stat, mode := info.Sys().(*syscall.Stat_t), info.Mode()
	ownerErr := to.Chown(int(stat.Uid), int(stat.Gid))
	if ownerErr != nil {
		mode &^= fs.ModeSetuid | fs.ModeSetgid
	}
	return errors.Join(ownerErr, copyXattrs(int(from.Fd()), int(to.Fd())), to.Chmod(mode))
}

func copyXattrs(from, to int) (err error) {
	wanted := xattrNames(from)
	for _, name := range xattrNames(to) { // inherited from the folder
		if !slices.Contains(wanted, name) {
			err = errors.Join(err, unix.Fremovexattr(to, name))
		}
	}
	for _, name := range wanted {
		value, readErr := xattr(from, name)
		if present, absent := xattr(to, name); readErr == nil && (absent != nil || !bytes.Equal(present, value)) {
			readErr = unix.Fsetxattr(to, name, value, 0)
		}
		err = errors.Join(err, readErr)
	}
	return err
}

func xattrNames(fd int) []string {
	list, _ := readSized(func(into []byte) (int, error) { return unix.Flistxattr(fd, into) }) // not all file systems have them
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
}

func xattr(fd int, name string) ([]byte, error) {
	return readSized(func(into []byte) (int, error) { return unix.Fgetxattr(fd, name, into) })
}

// readSized makes a call that tells its result's size when given no room.
func readSized(read func(into []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	size, err = read(data)
	return data[:max(size, 0)], err
}
