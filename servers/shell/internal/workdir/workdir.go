// Package workdir checks names as a child process will understand them:
// relative to its working folder, with no special meaning for "~". Start at [Dir].
package workdir

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// Null is the name of the empty device in a command line, on every system.
const Null = "/dev/null"

// worthListing is how many names in one folder cost more to check than its listing.
const worthListing = 16

// A Dir is a working folder inside the roots.
type Dir struct {
	Guard *safepath.Guard
	// Path is absolute, with its links resolved.
	Path string
}

// At returns a checked folder as a working folder. It keeps the protection of the names that led there.
func At(path safepath.Path) Dir { return Dir{path.Guard(), path.Real} }

// Join returns the absolute form of name. It does not clean it: ".." after a
// link is the parent of the link's target.
func (d Dir) Join(name string) string {
	if filepath.VolumeName(name) != "" || name != "" && os.IsPathSeparator(name[0]) {
		return name
	}
	return d.Path + string(filepath.Separator) + name
}

// Resolve checks a name for one kind of access. It need not exist.
func (d Dir) Resolve(name string, access safepath.Access) (safepath.Path, error) {
	path := d.Join(name)
	if !filepath.IsAbs(path) {
		// Windows and the tools of Git for Windows read /d/x as different files.
		return safepath.Path{}, fault.Denied.Errorf("%s has no drive, or no folder after it", name).Hint("Use a relative path, or one such as C:/work/x")
	}
	resolved, err := d.Guard.Resolve(path, access)
	if err != nil && path != name {
		err = fault.CodeOf(err).Errorf("%s", strings.Replace(err.Error(), path, name, 1))
	}
	return resolved, err
}

// CheckRead checks a name that a program will open. The program itself reports
// one that is missing.
func (d Dir) CheckRead(name string) error {
	if name == Null || name == "/dev/stdin" {
		return nil
	}
	if _, err := d.Resolve(name, safepath.Read); !errors.Is(err, fault.NotFound) {
		return err
	}
	return nil
}

// CheckName checks a name that a program will list or describe, and not read. It
// may be protected, unless it is a link, which could lead anywhere.
func (d Dir) CheckName(name string) error {
	err := d.CheckRead(name)
	if !errors.Is(err, fault.Denied) {
		return err
	}
	name = strings.TrimRight(filepath.ToSlash(name), "/")
	parent, base := filepath.Split(name)
	if base == "" || base == "." || base == ".." || !filepath.IsLocal(base) || d.CheckName(parent) != nil {
		return err
	}
	if info, absent := os.Lstat(d.Join(name)); absent == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return err
	}
	return nil
}

// Forbids checks a word that may or may not be a path, and reports only a denial.
func (d Dir) Forbids(word string) error {
	if err := d.CheckRead(word); errors.Is(err, fault.Denied) {
		return err
	}
	return nil
}

// Enter returns the folder with this name, and whether there is one now.
func (d Dir) Enter(name string) (dir Dir, exists bool, err error) {
	path, err := d.Resolve(name, safepath.Read)
	return At(path), path.Info != nil && path.Info.IsDir(), err
}

// IsDir reports whether name is a folder that may be read.
func (d Dir) IsDir(name string) bool {
	_, exists, _ := d.Enter(name)
	return exists
}

// List returns a checked folder's entries in byte order. The folder is closed
// again, and still says how they are protected.
func List(path safepath.Path) (*safepath.Dir, []safepath.Entry, error) {
	switch {
	case path.Info == nil:
		return nil, nil, fs.ErrNotExist
	case !path.Info.IsDir():
		return nil, nil, syscall.ENOTDIR
	}
	folder, err := path.Enter()
	if err != nil {
		return nil, nil, err
	}
	defer folder.Close()
	entries, err := folder.Entries()
	return folder, entries, err
}

// CheckAll is [Dir.CheckRead] or [Dir.CheckName] for each name, and yields those that fail.
// Where a glob gave many names in one folder, one listing settles its plain files.
func (d Dir) CheckAll(names []string, namesOnly bool) iter.Seq2[string, error] {
	check := d.CheckRead
	if namesOnly {
		check = d.CheckName
	}
	return func(yield func(string, error) bool) {
		var listed string
		var folder *safepath.Dir
		var entries []safepath.Entry
		for i, name := range names {
			parent, base := filepath.Split(name)
			if (folder == nil || parent != listed) && i+worthListing < len(names) && filepath.Dir(names[i+worthListing]) == filepath.Dir(name) {
				path, _ := d.Resolve(parent+".", safepath.Read) // on a failure, each name is checked alone
				folder, entries, _ = List(path)
				listed = parent
			}
			at, found := slices.BinarySearchFunc(entries, safepath.Entry{Name: base}, safepath.Entry.Compare)
			if found && parent == listed && entries[at].Type == 0 && folder.Protection(base) != safepath.Secret {
				continue
			}
			if err := check(name); err != nil && !yield(name, err) {
				return
			}
		}
	}
}
