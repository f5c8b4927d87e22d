package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// stagedName is of a form that safepath keeps from every tool.
const stagedName = ".mcpkit-config-*.tmp"

var (
	errInPlace = errors.New("the file must be written in place")
	errDamaged = errors.New("the file may be half written")
)

// A change gives a file new content, if it still holds the old.
type change struct {
	path         string
	old, content []byte
}

func (c change) checkUnchanged() error {
	if now, _ := hostconfig.ReadBytes(c.path); !bytes.Equal(now, c.old) {
		return errChanged
	}
	return nil
}

// replace changes a file that exists, and closes it.
func (c change) replace(file *os.File, info fs.FileInfo) error {
	if !hasHardLinks(file, info) {
		err := c.swap(func(staged *os.File) error {
			defer file.Close() // Windows renames nothing onto an open file
			if safepath.CopyAttributes(file, staged, info) != nil {
				return errInPlace
			}
			return nil
		})
		// The folder is read-only, or the file is a mount point.
		if !errors.Is(err, errInPlace) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) && !errors.Is(err, syscall.EBUSY) {
			return err
		}
	}
	if err := c.checkUnchanged(); err != nil {
		return err
	}
	err := writeInPlace(c.path, c.content)
	if err != nil && writeInPlace(c.path, c.old) != nil {
		return fmt.Errorf("%w, and %w", err, errDamaged)
	}
	return err
}

// swap renames a finished copy onto the file.
func (c change) swap(prepare func(staged *os.File) error) error {
	dir := filepath.Dir(c.path)
	killed, _ := fs.Glob(os.DirFS(dir), stagedName) // what earlier runs left, with its secrets
	for _, name := range killed {
		_ = os.Remove(filepath.Join(dir, name))
	}
	staged, err := os.CreateTemp(dir, stagedName)
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name()) //nolint:errcheck // gone once it is renamed
	defer staged.Close()
	if err := prepare(staged); err != nil {
		return err
	}
	if err := fill(staged, c.content); err != nil {
		return err
	}
	if err := c.checkUnchanged(); err != nil {
		return err
	}
	defer syncDir(dir)
	return os.Rename(staged.Name(), c.path)
}

// writeInPlace does not truncate first, so the old content always fits back.
func writeInPlace(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return fill(file, content)
}

// fill makes content all of a file, through to the disk, and closes it.
func fill(file *os.File, content []byte) error {
	_, err := file.Write(content)
	if err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// syncDir makes a folder's new names last, on the systems that can.
func syncDir(dir string) {
	if file, err := os.Open(dir); err == nil {
		_, _ = file.Sync(), file.Close()
	}
}
