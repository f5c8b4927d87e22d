// Package rewrite changes a file that belongs to another program without losing
// anything. Start at [File].
package rewrite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/history"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
)

const (
	// maxLinks is how many symbolic links are followed to a file that is not there yet.
	maxLinks = 40
	// maxTries is how often an edit is made of a file that keeps changing.
	maxTries = 4
	lockTime = time.Minute
)

var errChanged = errors.New("another program keeps changing it; quit the host and try again")

// A File is one that may not exist yet.
type File struct {
	Path string
	// Mode is for a new file.
	Mode fs.FileMode
	// Backups, if set, is the folder that gets the old content.
	Backups string
}

// Update replaces the content with what edit makes of it, and returns the path
// of any backup. Updates take turns, and edit is called again if the file has
// changed meanwhile.
//
// The file keeps its mode, owner, links and extended attributes. It is replaced
// in one step, unless a new file could not have all of those.
func (f File) Update(ctx context.Context, edit func(old []byte) ([]byte, error)) (backup string, err error) {
	path := followLinks(f.Path)
	turn := lockOf(filepath.Dir(path))
	defer turn.Close()
	ctx, stop := context.WithTimeoutCause(ctx, lockTime, errors.New("another program holds the lock on its folder"))
	defer stop()
	for try := 1; ; try++ {
		old, err := hostconfig.ReadBytes(f.Path)
		isNew := errors.Is(err, fs.ErrNotExist)
		if err != nil && !isNew {
			return "", err
		}
		content, err := edit(old)
		if err != nil || bytes.Equal(content, old) {
			return "", err
		}
		if err := os.MkdirAll(filepath.Dir(path), f.Mode|f.Mode&0o444>>2); err != nil { // who may read may enter
			return "", err
		}
		_, _ = turn.TryLockContext(ctx, 10*time.Millisecond) // not every file system has locks
		switch c := (change{path, old, content}); {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case isNew:
			err = c.swap(func(staged *os.File) error { return staged.Chmod(f.Mode) })
		default:
			backup, err = f.overwrite(c)
		}
		if err == nil {
			return backup, nil
		} else if !errors.Is(err, errChanged) || try == maxTries {
			return "", fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
}

// overwrite keeps the backup only if the file may have been touched.
func (f File) overwrite(c change) (backup string, err error) {
	file, info, err := openWritable(c.path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if backup, err = f.backUp(c.old); err != nil {
		return "", fmt.Errorf("it cannot be backed up: %w", err)
	}
	switch err = c.replace(file, info); {
	case backup == "" || err == nil:
	case errors.Is(err, errDamaged):
		err = fmt.Errorf("%w. Its backup is %s", err, backup)
	default:
		_ = os.Remove(backup) // one more does no harm
	}
	return backup, err
}

// openWritable refuses a file that the user may not write or has made read-only,
// which a rename would replace all the same.
func openWritable(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, errChanged
	}
	file, err := (*os.File)(nil), fs.ErrPermission
	if info.Mode()&0o222 != 0 {
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if errors.Is(err, fs.ErrPermission) {
		err = errors.New("it is read-only; make it writable, or change it where it is managed")
	}
	return file, info, err
}

func (f File) backUp(content []byte) (string, error) {
	if f.Backups == "" {
		return "", nil
	}
	file, err := history.Create(f.Backups, filepath.Base(f.Path))
	if err != nil {
		return "", err
	}
	if err := fill(file, content); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	syncDir(f.Backups)
	return file.Name(), nil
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
