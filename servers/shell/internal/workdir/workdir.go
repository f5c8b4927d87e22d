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

// A Dir is a working folder inside the roots.
type Dir struct {
	Guard *safepath.Guard
	// Path is absolute, with its links resolved.
	Path string
	// listings, if set, keeps the folders that were listed, by the name that they were asked for.
	listings map[string]listing
}

type listing struct {
	// folder is closed, and still says how its entries are protected.
	folder  *safepath.Dir
	entries []safepath.Entry
}

// Remembering returns the folder for the check of one pipeline, in which what a
// glob has listed need not be looked at again. It is not safe for concurrent use.
func (d Dir) Remembering() Dir {
	d.listings = map[string]listing{}
	return d
}

// At returns a checked folder as a working folder. It keeps the protection of the names that led there.
func At(path safepath.Path) Dir { return Dir{Guard: path.Guard(), Path: path.Real} }

// IsDir reports whether a checked path is a folder.
func IsDir(path safepath.Path) bool { return path.Info != nil && path.Info.IsDir() }

// Join returns the absolute form of name. It does not clean it: ".." after a
// link is the parent of the link's target.
func (d Dir) Join(name string) string {
	if name == "" || name == "." { // the guard is quicker on a clean path
		return d.Path
	}
	if filepath.VolumeName(name) != "" || os.IsPathSeparator(name[0]) {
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
	return At(path), IsDir(path), err
}

// IsDir reports whether name is a folder that may be read.
func (d Dir) IsDir(name string) bool {
	_, exists, _ := d.Enter(name)
	return exists
}

// List returns a folder's entries in byte order.
func (d Dir) List(name string) ([]safepath.Entry, error) {
	path, err := d.Resolve(name, safepath.Read)
	switch {
	case err != nil:
		return nil, err
	case path.Info == nil:
		return nil, fs.ErrNotExist
	case !path.Info.IsDir():
		return nil, syscall.ENOTDIR
	}
	folder, err := path.Enter()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.Entries()
	if err == nil && d.listings != nil {
		d.listings[d.Join(name)] = listing{folder, entries}
	}
	return entries, err
}

// CheckAll is [Dir.CheckRead] or [Dir.CheckName] for each name, and yields those that fail.
// A remembered listing settles the plain files in it.
func (d Dir) CheckAll(names []string, namesOnly bool) iter.Seq2[string, error] {
	check := d.CheckRead
	if namesOnly {
		check = d.CheckName
	}
	return func(yield func(string, error) bool) {
		var known listing
		previous := "\x00"
		for _, name := range names {
			parent, base := filepath.Split(name)
			if parent != previous {
				known, previous = d.listings[strings.TrimRight(d.Join(filepath.FromSlash(parent)), string(filepath.Separator))], parent
			}
			at, found := slices.BinarySearchFunc(known.entries, safepath.Entry{Name: base}, safepath.Entry.Compare)
			if found && known.entries[at].Type.IsRegular() && known.folder.Protection(base) != safepath.Secret {
				continue
			}
			if err := check(name); err != nil && !yield(name, err) {
				return
			}
		}
	}
}
