package safepath

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// A Dir is an open folder for a walk. It opens its entries with one system
// call each, follows no link and refuses secrets. It is safe for concurrent use,
// but can be listed only once.
type Dir struct {
	at     position
	handle handle
}

// An Entry is a name in a folder.
type Entry struct {
	Name string
	// Type is 0 for a regular file, [fs.ModeDir], [fs.ModeSymlink] or [fs.ModeIrregular].
	Type fs.FileMode
}

// IsDir reports whether the entry is a folder, and not a link to one.
func (e Entry) IsDir() bool { return e.Type == fs.ModeDir }

// Compare orders entries by the bytes of their names.
func (e Entry) Compare(other Entry) int { return strings.Compare(e.Name, other.Name) }

// A Stamp is what the file system says of one version of an entry.
type Stamp struct {
	Size int64
	// Modified and Changed are the mtime and ctime in Unix nanoseconds.
	Modified, Changed int64
	// Device, Inode and Changed are 0 on Windows.
	Device, Inode uint64
}

// A File is a regular file that is open for reading.
type File interface {
	io.ReaderAt
	io.Closer
	Fd() uintptr
}

// Enter opens a folder for a walk.
func (p Path) Enter() (*Dir, error) {
	if h, ok := enterDirect(p.Real); ok {
		return &Dir{at: p.position(), handle: h}, nil
	}
	root, err := p.OpenDir()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	h, err := handleOf(root)
	if err != nil {
		return nil, explain(p.Real, err)
	}
	return &Dir{at: p.position(), handle: h}, nil
}

// Parent returns the folder that holds the path, checked for the same access.
// It reports false at the top of the roots. Info is left nil.
func (p Path) Parent() (Path, bool) {
	if len(p.steps) == 0 {
		return Path{}, false
	}
	parent, _ := p.guard.place(filepath.Dir(p.Real))
	parent.access = p.access
	return parent, parent.check(parent.Real, p.access) == nil
}

// Close releases the folder. Its Real, Join, Child and Protection still work.
func (d *Dir) Close() error { return d.handle.close() }

// Real returns the folder's real path.
func (d *Dir) Real() string { return d.at.real }

// Join returns the real path of an entry.
func (d *Dir) Join(name string) string { return d.at.join(name) }

// Child is [Path.Child] for this folder.
func (d *Dir) Child(name string, access Access) (Path, error) {
	return Path{Real: d.at.real, guard: d.at.guard}.Child(name, access)
}

// Protection returns how an entry is protected.
func (d *Dir) Protection(name string) Protection { return d.at.protection(name) }

// Scan calls visit for each entry, secrets too, in no order.
func (d *Dir) Scan(visit func(Entry)) error {
	return explain(d.at.real, d.handle.scan(visit))
}

// Entries returns all entries, secrets too, in byte order.
func (d *Dir) Entries() ([]Entry, error) {
	entries, err := d.handle.entries()
	return entries, explain(d.at.real, err)
}

func (h handle) entries() (entries []Entry, err error) {
	err = h.scan(func(e Entry) { entries = append(entries, e) })
	slices.SortFunc(entries, Entry.Compare)
	return entries, err
}

// Enter opens a subfolder.
func (d *Dir) Enter(name string) (*Dir, error) {
	if err := d.mayRead(name); err != nil {
		return nil, err
	}
	h, err := d.handle.enter(name)
	if err != nil {
		return nil, explain(d.Join(name), err)
	}
	return &Dir{at: d.at.enter(name), handle: h}, nil
}

// Stamp describes an entry without following it.
func (d *Dir) Stamp(name string) (Stamp, error) {
	if err := checkEntryName(name); err != nil {
		return Stamp{}, err
	}
	stamp, err := d.handle.stamp(name)
	if err != nil {
		return Stamp{}, explain(d.Join(name), err)
	}
	return stamp, nil
}

// Open opens a regular file for reading.
func (d *Dir) Open(name string) (File, Stamp, error) {
	if err := d.mayRead(name); err != nil {
		return nil, Stamp{}, err
	}
	file, stamp, err := d.handle.open(name)
	if err != nil {
		return nil, Stamp{}, explain(d.Join(name), err)
	}
	return file, stamp, nil
}

func (d *Dir) mayRead(name string) error {
	err := checkEntryName(name)
	if err == nil && d.Protection(name) == Secret {
		_, err = d.Child(name, Read)
	}
	return err
}

func entryType(mode fs.FileMode) fs.FileMode {
	switch {
	case mode&fs.ModeSymlink != 0:
		return fs.ModeSymlink
	case mode.IsDir():
		return fs.ModeDir
	case mode.Type()&^fs.ModeIrregular == 0:
		return 0
	}
	return fs.ModeIrregular
}
