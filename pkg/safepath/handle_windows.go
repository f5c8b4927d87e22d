package safepath

import (
	"io/fs"
	"os"
)

// A handle is an open folder.
type handle struct{ root *os.Root }

func handleOf(root *os.Root) (handle, error) {
	own, err := root.OpenRoot(".")
	return handle{own}, err
}

func (h handle) close() error { return h.root.Close() }

func (h handle) file() (*os.File, error) { return h.root.Open(".") }

func (h handle) enter(name string) (handle, error) {
	root, err := openDirIn(h.root, name)
	return handle{root}, err
}

func (h handle) stamp(name string) (Stamp, error) {
	info, err := h.root.Lstat(name)
	if err != nil {
		return Stamp{}, err
	}
	return stampOf(info), nil
}

func (h handle) open(name string) (File, Stamp, error) {
	file, info, err := openIn(h.root, name, os.O_RDONLY, 0)
	if err != nil {
		return nil, Stamp{}, err
	}
	return file, stampOf(info), nil
}

func stampOf(info fs.FileInfo) Stamp {
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

func typeOf(e fs.DirEntry) fs.FileMode {
	if info, err := e.Info(); err == nil && isLink(info) {
		return fs.ModeSymlink
	}
	return entryType(e.Type())
}
