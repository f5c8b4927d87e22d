package safepath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// syncsVolumes says whether one call can flush a whole copied tree.
const syncsVolumes = false

func flush(file *os.File) error { return file.Sync() }

func syncVolume(*os.File) error { return nil }

// isLink includes junctions: folders that Go calls irregular and not folders.
func isLink(info fs.FileInfo) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return info.Mode()&fs.ModeSymlink != 0 || ok && !info.IsDir() && data.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0
}

// renameNew renames without replacing. Windows takes paths here, so unlike every
// other operation it could be led astray by a folder swapped at that instant.
func renameNew(from, to spot) error {
	fromPath, err := windows.UTF16PtrFromString(filepath.Join(from.dir.Name(), from.name))
	if err != nil {
		return err
	}
	toPath, err := windows.UTF16PtrFromString(filepath.Join(to.dir.Name(), to.name))
	if err != nil {
		return err
	}
	return windows.MoveFileEx(fromPath, toPath, 0)
}

func isOtherDevice(err error) bool { return errors.Is(err, windows.ERROR_NOT_SAME_DEVICE) }

// isReplaceable is false: a new file would lack the old one's access list and streams.
func isReplaceable(*os.File) bool { return false }

// CopyAttributes gives a file the mode of another, which info describes.
func CopyAttributes(_, to *os.File, info fs.FileInfo) error {
	if info.IsDir() {
		return nil
	}
	return to.Chmod(info.Mode())
}
