package safepath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// openAttempts allows for an editor that saves by rename while a file is opened.
const openAttempts = 3

// Name returns the path's last name.
func (p Path) Name() string { return filepath.Base(p.Real) }

// IsRoot reports whether the path is one of the roots.
func (p Path) IsRoot() bool {
	steps, _ := p.Root.stepsTo(p.Real)
	return len(steps) == 0
}

// Open opens a regular file for reading.
func (p Path) Open() (*os.File, fs.FileInfo, error) { return p.OpenFile(os.O_RDONLY, 0) }

// Open is [Guard.Resolve] for reading and then [Path.Open], in fewer system calls.
func (g *Guard) Open(name string) (p Path, file File, size int64, err error) {
	if absolute, err := g.absolute(name); err == nil {
		if p, ok := g.asWritten(absolute, Read); ok && isRegular(p.Info) {
			if file, stamp, err := readDirect(absolute); err == nil {
				return p, file, stamp.Size, nil
			}
		}
	}
	if p, err = g.Resolve(name, Read); err != nil {
		return Path{}, nil, 0, err
	}
	file, info, err := p.Open()
	if err != nil {
		return Path{}, nil, 0, err
	}
	return p, file, info.Size(), nil
}

// OpenFile opens a regular file with the flags of [os.OpenFile]. It refuses
// anything else, such as a FIFO, without waiting.
func (p Path) OpenFile(flag int, perm fs.FileMode) (_ *os.File, _ fs.FileInfo, err error) {
	if p.access != Write && flag != os.O_RDONLY {
		return nil, nil, fault.Internal.Errorf("%s was not checked for writing", p.Real)
	}
	if p.Info != nil && !isRegular(p.Info) {
		return nil, nil, notRegular(p.Real, p.Info)
	}
	defer func() { err = p.orMissing(err) }()
	if p.Info != nil && flag&(os.O_CREATE|os.O_TRUNC) == 0 {
		if file, info := openFileDirect(p.Real, flag); file != nil {
			return file, info, nil
		}
	}
	parent, err := p.OpenParent()
	if err != nil {
		return nil, nil, err
	}
	defer parent.Close()
	file, info, err := openIn(parent, p.Name(), flag, perm)
	if err != nil {
		return nil, nil, explain(p.Real, err)
	}
	return file, info, nil
}

// OpenDir opens a folder. What is done through the handle is not checked
// against the protected names; see [Path.Child].
func (p Path) OpenDir() (*os.Root, error) {
	if p.Info != nil && !p.Info.IsDir() {
		return nil, fault.InvalidArgument.Errorf("%s is not a folder", p.Real)
	}
	dir, err := p.descend(p.steps)
	return dir, p.orMissing(err)
}

// OpenParent opens the folder that holds the path, for work on [Path.Name].
func (p Path) OpenParent() (*os.Root, error) {
	if len(p.steps) == 0 {
		if p.Info == nil {
			return nil, p.unavailable()
		}
		return nil, fault.Denied.Errorf("%s is an allowed folder itself", p.Real).Hint("Name something inside it")
	}
	return p.descend(p.steps[:len(p.steps)-1])
}

// Child checks one entry of the folder p without following it. It touches no
// file, and leaves Info nil.
func (p Path) Child(name string, access Access) (Path, error) {
	if err := checkEntryName(name); err != nil {
		return Path{}, err
	}
	child, _ := p.guard.place(filepath.Join(p.Real, name))
	child.access = access
	return child, child.check(child.Real, access)
}

func checkEntryName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, notInNames) {
		return fault.InvalidArgument.Errorf("%q is not the name of an entry", name)
	}
	return nil
}

func (p Path) descend(steps []string) (*os.Root, error) {
	dir, err := os.OpenRoot(p.base)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, p.unavailable()
	}
	if err == nil {
		err = confirmDir(dir, func() (fs.FileInfo, error) { return os.Lstat(p.base) })
	}
	for i := 0; err == nil && i < len(steps); i++ {
		parent := dir
		dir, err = openDirIn(parent, steps[i])
		_ = parent.Close()
	}
	if err != nil {
		return nil, explain(p.Real, err)
	}
	return dir, nil
}

// openDirIn opens a folder in parent, and never through a link.
func openDirIn(parent *os.Root, name string) (*os.Root, error) {
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, blameSwap(err)
	}
	return dir, confirmDir(dir, func() (fs.FileInfo, error) { return parent.Lstat(name) })
}

var errSwapped = fault.Conflict.Errorf("the path changed while it was being opened").Hint("Call again")

// confirmDir closes dir unless its name still is that folder and not a link.
// os.Root follows links that stay inside it, which could lead to a protected name.
func confirmDir(dir *os.Root, lstat func() (fs.FileInfo, error)) error {
	opened, err := dir.Stat(".")
	if err == nil {
		err = confirm(opened, lstat)
	}
	if err != nil {
		_ = dir.Close()
	}
	return err
}

func confirm(opened fs.FileInfo, lstat func() (fs.FileInfo, error)) error {
	if named, err := lstat(); err != nil || !os.SameFile(opened, named) {
		return errSwapped
	}
	return nil
}

// blameSwap recognises os.Root's refusal of a link, the one failure of an open
// that does not come from the system.
func blameSwap(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); !ok || errno == syscall.ELOOP {
		return errSwapped
	}
	return err
}

// openIn opens a regular file in dir, and changes nothing through a link.
func openIn(dir *os.Root, name string, flag int, perm fs.FileMode) (file *os.File, info fs.FileInfo, err error) {
	for range openAttempts {
		if file, err = openOrCreate(dir, name, flag&^os.O_TRUNC, perm); err != nil {
			return nil, nil, blameSwap(err)
		}
		if info, err = file.Stat(); err == nil {
			err = confirm(info, func() (fs.FileInfo, error) { return dir.Lstat(name) })
		}
		if err == nil && !isRegular(info) {
			err = notRegular(name, info)
		}
		if err == nil && flag&os.O_TRUNC != 0 {
			err = file.Truncate(0)
		}
		if err == nil {
			return file, info, nil
		}
		_ = file.Close()
		if !errors.Is(err, errSwapped) {
			break
		}
	}
	return nil, nil, err
}

// openOrCreate creates only with O_EXCL, which never follows a link.
func openOrCreate(dir *os.Root, name string, flag int, perm fs.FileMode) (*os.File, error) {
	if flag&os.O_CREATE != 0 {
		file, err := dir.OpenFile(name, flag|os.O_EXCL, perm)
		if flag&os.O_EXCL != 0 || !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
	return dir.OpenFile(name, flag&^os.O_CREATE|openWithoutWaiting, 0)
}

// isRegular includes Windows' cloud placeholders, which Go calls irregular.
func isRegular(info fs.FileInfo) bool { return info.Mode().Type()&^fs.ModeIrregular == 0 }

func notRegular(name string, info fs.FileInfo) error {
	if info.IsDir() {
		return fault.InvalidArgument.Errorf("%s is a folder, not a file", name)
	}
	return fault.InvalidArgument.Errorf("%s is not a regular file, but a device, pipe, socket or link", name)
}
