// Package rewrite changes a file that belongs to another program without losing
// anything. Start at [File].
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// maxLinks is how many symbolic links are followed to a file that is not there yet.
const maxLinks = 40

// A File is one that may not exist yet.
type File struct {
	Path string
	// Mode is for a new file.
	Mode fs.FileMode
	// Backups is a folder for the user alone, which gets the old content.
	Backups string
	// Read returns the content at a path.
	Read func(path string) ([]byte, error)
}

// Update replaces the content with what edit makes of it, and returns the path
// of the backup if there was a file. Updates with the same Backups take turns.
//
// The file keeps its mode, owner and links. It is replaced in one step, unless
// that would break a hard link or a mount or change its owner.
func (f File) Update(edit func(old []byte) ([]byte, error)) (backup string, err error) {
	if err := os.MkdirAll(f.Backups, 0o700); err != nil {
		return "", err
	}
	turn := flock.New(filepath.Join(f.Backups, ".lock"))
	if err := turn.Lock(); err != nil {
		return "", err
	}
	defer turn.Close()
	old, err := f.Read(f.Path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return "", err
	}
	content, err := edit(old)
	if err != nil || bytes.Equal(content, old) {
		return "", err
	}
	path := followLinks(f.Path)
	if isNew {
		if err := os.MkdirAll(filepath.Dir(path), f.Mode|f.Mode&0o444>>2); err != nil { // who may read may enter
			return "", err
		}
		return "", f.replace(path, nil, content, func(staged *os.File) error { return staged.Chmod(f.Mode) })
	}
	return f.overwrite(path, old, content)
}

var (
	errChanged = errors.New("another program changed it meanwhile; quit the host and try again")
	errInPlace = errors.New("the file must be written in place")
)

func (f File) overwrite(path string, old, content []byte) (backup string, err error) {
	identity, err := identityOf(path)
	if err != nil {
		return "", err
	}
	if backup, err = f.backUp(old); err != nil {
		return "", fmt.Errorf("cannot back up %s: %w", f.Path, err)
	}
	err = f.replace(path, old, content, identity.giveTo)
	if errors.Is(err, errInPlace) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) {
		err = writeInPlace(path, old, content)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s, whose backup is %s: %w", f.Path, backup, err)
	}
	return backup, nil
}

// replace renames a finished copy onto path, if that still holds old.
func (f File) replace(path string, old, content []byte, prepare func(*os.File) error) error {
	staged, err := os.CreateTemp(filepath.Dir(path), ".mcpkit-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name()) //nolint:errcheck // gone once it is renamed
	if err := errors.Join(prepare(staged), fill(staged, content)); err != nil {
		return err
	}
	if now, _ := f.Read(path); !bytes.Equal(now, old) {
		return errChanged
	}
	return os.Rename(staged.Name(), path)
}

// writeInPlace does not truncate first, so the old content always fits back.
func writeInPlace(path string, old, content []byte) error {
	write := func(data []byte) error {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := fill(file, data); err != nil {
			return err
		}
		return os.Truncate(path, int64(len(data)))
	}
	err := write(content)
	if err != nil {
		_ = write(old) // and there is the backup
	}
	return err
}

func (f File) backUp(content []byte) (string, error) {
	name := filepath.Base(f.Path)
	file, err := os.CreateTemp(f.Backups, time.Now().Format("2006-01-02-150405")+"-*-"+name)
	if err != nil {
		return "", err
	}
	return file.Name(), fill(file, content)
}

// fill writes content through to the disk, and closes the file.
func fill(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// followLinks returns the file at the end of any links, which need not exist.
func followLinks(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// An identity is what a file has beside its content.
type identity struct {
	mode         fs.FileMode
	linked       bool
	owner, group int
}

// identityOf refuses a file that the user may not write or has made read-only,
// which a rename would replace all the same.
func identityOf(path string) (identity, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	var info fs.FileInfo
	if err == nil {
		defer file.Close()
		info, err = file.Stat()
	}
	if errors.Is(err, fs.ErrPermission) || err == nil && info.Mode()&0o222 == 0 {
		return identity{}, fmt.Errorf("%s is read-only; make it writable, or change it where it is managed", path)
	} else if err != nil {
		return identity{}, err
	}
	return systemIdentity(file, info)
}

func (id identity) giveTo(file *os.File) error {
	if id.linked || id.owner >= 0 && file.Chown(id.owner, id.group) != nil {
		return errInPlace
	}
	return file.Chmod(id.mode)
}
