package safepath

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// Mkdir makes one folder.
func (p Path) Mkdir() error {
	return p.at(Write, func(s spot) error { return s.dir.Mkdir(s.name, 0o777) })
}

// Remove removes a file, a link or an empty folder.
func (p Path) Remove() error {
	return p.at(Write, func(s spot) error { return s.dir.Remove(s.name) })
}

// Create makes a new file, which appears whole or not at all.
func (p Path) Create(content io.Reader) error {
	return p.Publish(0o666, false, func(file *os.File) error {
		_, err := io.Copy(file, content)
		return err
	})
}

// Publish has fill write a new file that no tool can reach, flushes that to
// disk and renames it to p. The file's Name is its path, and fill must not close
// it. If replace is set, it takes the place of a file that [Path.CheckChangeable]
// allows, and keeps nothing of that; see [Path.Replace].
func (p Path) Publish(perm fs.FileMode, replace bool, fill func(*os.File) error) error {
	if replace {
		if err := p.CheckChangeable(); err != nil {
			return err
		}
	}
	return p.at(Write, func(s spot) error {
		return s.stage(perm, fill, func(staged spot) error {
			if replace {
				return s.dir.Rename(staged.name, s.name)
			}
			return renameNew(staged, s)
		})
	})
}

// stage fills and flushes a file beside s, and removes it unless rename succeeds.
func (s spot) stage(perm fs.FileMode, fill func(*os.File) error, rename func(staged spot) error) error {
	staged := s.staging()
	file, err := s.dir.OpenFile(staged.name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = flush(file)
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = rename(staged)
	}
	if err != nil {
		_ = s.dir.Remove(staged.name)
	}
	return err
}

// OpenToChange opens an existing file for reading and writing. It refuses one
// that is marked read-only, even for root, and one that has changed since
// the path was resolved.
func (p Path) OpenToChange(flag int) (*os.File, fs.FileInfo, error) {
	if err := p.CheckChangeable(); err != nil {
		return nil, nil, err
	}
	file, info, err := p.OpenFile(os.O_RDWR|flag, 0)
	if err == nil && flag&os.O_APPEND == 0 && p.Info != nil && !IsUnchanged(p.Info, info) {
		_ = file.Close()
		return nil, nil, p.changedMeanwhile()
	}
	return file, info, err
}

// CheckChangeable refuses what [Path.OpenToChange] would by its Info alone.
func (p Path) CheckChangeable() error {
	switch {
	case p.Info == nil:
		return nil
	case !isRegular(p.Info):
		return notRegular(p.Real, p.Info)
	case p.Info.Mode()&0o222 == 0:
		return fault.Denied.Errorf("%s is marked read-only", p.Real).Hint("Its owner must make it writable first")
	}
	return nil
}

// IsUnchanged reports whether two looks saw one file, with the same size and mtime.
func IsUnchanged(before, now fs.FileInfo) bool {
	return before.Size() == now.Size() && before.ModTime().Equal(now.ModTime()) && os.SameFile(before, now)
}

func (p Path) changedMeanwhile() error {
	return fault.Conflict.Errorf("another program changed %s during the call", p.Real).Hint("Read it and call again")
}

// errInPlace says that only writing into a file keeps all else about it.
var errInPlace = errors.New("the file must be written in place")

// Replace gives an existing file new content, and keeps its hard links, owner,
// mode and extended attributes. Where it can, it renames a finished file over
// the old one. Otherwise it writes in place, which a crash can leave half done,
// and so first calls beforeInPlace.
func (p Path) Replace(content *io.SectionReader, beforeInPlace func() error) error {
	file, info, err := p.OpenToChange(0)
	if err != nil {
		return err
	}
	defer file.Close()
	err = errInPlace
	if isReplaceable(file) {
		err = p.at(Write, func(s spot) error { return p.swap(s, file, info, content) })
	}
	if !errors.Is(err, errInPlace) {
		return err
	}
	if err := beforeInPlace(); err != nil {
		return err
	}
	return explain(p.Real, overwrite(file, info.Size(), content))
}

func (p Path) swap(s spot, old *os.File, info fs.FileInfo, content *io.SectionReader) error {
	err := s.stage(0o600, func(file *os.File) error {
		if _, err := io.Copy(file, io.NewSectionReader(content, 0, content.Size())); err != nil {
			return err
		}
		if CopyAttributes(old, file, info) != nil {
			return errInPlace
		}
		return nil
	}, func(staged spot) error {
		if now, err := s.dir.Lstat(s.name); err != nil || !IsUnchanged(info, now) {
			return p.changedMeanwhile()
		}
		return s.dir.Rename(staged.name, s.name)
	})
	// The folder is read-only, or the file is a mount point.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EBUSY) || isOtherDevice(err) {
		return errInPlace
	}
	return err
}

// overwrite grows the file first, so that a full disk leaves the old content whole.
func overwrite(file *os.File, oldSize int64, content *io.SectionReader) error {
	write := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(file, from), io.NewSectionReader(content, from, to-from))
		return err
	}
	shared := min(oldSize, content.Size())
	if err := write(shared, content.Size()); err != nil {
		return errors.Join(err, file.Truncate(oldSize))
	}
	if err := write(0, shared); err != nil {
		return err
	}
	if err := file.Truncate(content.Size()); err != nil {
		return err
	}
	return file.Sync()
}
