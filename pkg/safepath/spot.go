package safepath

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A spot is a name in an open folder. Nothing done through it is checked.
type spot struct {
	dir  *os.Root
	name string
}

// at runs work on the path's spot, and words its error.
func (p Path) at(access Access, work func(spot) error) error {
	if p.access < access {
		return fault.Internal.Errorf("%s was not checked for writing", p.Real)
	}
	dir, err := p.OpenParent()
	if err != nil {
		return err
	}
	defer dir.Close()
	return explain(p.Real, work(spot{dir, p.Name()}))
}

// atPrivate runs work on the spot of a path that the server itself chose.
func atPrivate(path string, work func(spot) error) error {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return work(spot{dir, filepath.Base(path)})
}

// staging returns an unused spot in the same folder, which no tool can reach.
func (s spot) staging() spot { return spot{s.dir, stagedPrefix + rand.Text() + stagedSuffix} }

// each opens the folder at s and visits its entries in byte order.
func (s spot) each(visit func(spot, Entry) error) error {
	dir, err := openDirIn(s.dir, s.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return eachIn(dir, visit)
}

func eachIn(dir *os.Root, visit func(spot, Entry) error) error {
	h, err := handleOf(dir)
	if err != nil {
		return err
	}
	entries, err := h.entries()
	_ = h.close()
	for i := 0; err == nil && i < len(entries); i++ {
		err = visit(spot{dir, entries[i].Name}, entries[i])
	}
	return err
}

// removeAll removes what is at s, even from read-only folders.
func (s spot) removeAll() error {
	err := s.dir.RemoveAll(s.name)
	if errors.Is(err, fs.ErrPermission) && s.unlock() == nil {
		return s.dir.RemoveAll(s.name)
	}
	return err
}

// unlock makes the folder at s, and those inside it, writable.
func (s spot) unlock() error {
	dir, err := openDirIn(s.dir, s.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	_ = dir.Chmod(".", 0o700) // the removal reports what stays in its way
	return eachIn(dir, func(child spot, e Entry) error {
		if !e.IsDir() {
			return nil
		}
		return child.unlock()
	})
}

// SweepBeside removes what killed writes left half-built in the path's folder.
func (p Path) SweepBeside() error {
	return p.at(Write, func(s spot) error {
		return eachIn(s.dir, func(sibling spot, e Entry) error {
			if strings.HasPrefix(e.Name, stagedPrefix) && strings.HasSuffix(e.Name, stagedSuffix) {
				return sibling.removeAll()
			}
			return nil
		})
	})
}

// RemovePrivate removes what [Path.Stash] put at a private path.
func RemovePrivate(path string) error { return atPrivate(path, spot.removeAll) }
