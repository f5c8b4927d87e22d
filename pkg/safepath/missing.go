package safepath

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// maxCompared is how many bytes of a folder's names are compared with a missing one.
	maxCompared = 64 << 10
	// maxMissingNames is how far from a path's end a misspelt name is sought.
	maxMissingNames = 8
)

// CheckExists returns an error if nothing was at the path.
func (p Path) CheckExists() error {
	switch {
	case p.Info != nil:
		return nil
	case !p.Root.Available():
		return p.unavailable()
	}
	if meant := p.nearest(); meant != "" {
		return fault.NotFound.Errorf("%s: %w", p.Real, fs.ErrNotExist).Hint("Did you mean %q?", meant)
	}
	return explain(p.Real, fs.ErrNotExist)
}

// orMissing words a failure to open a path that was not there at the check.
func (p Path) orMissing(err error) error {
	if p.Info == nil && errors.Is(err, fs.ErrNotExist) {
		return p.CheckExists()
	}
	return err
}

// nearest mends the spelling of a path's first missing name. It returns "" unless
// that gives a path that exists and may be read.
func (p Path) nearest() string {
	if p.isLinked { // the real path would get around what the link's name protects
		return ""
	}
	// at goes up to the last folder that exists.
	at, rest := p, ""
	for range maxMissingNames {
		parent, isInside := at.Parent()
		if !isInside {
			break
		}
		name := at.Name()
		at = parent
		names, err := at.someNames()
		if errors.Is(err, fs.ErrNotExist) {
			rest = filepath.Join(name, rest)
			continue
		}
		near := fault.Nearest(name, names)
		meant := filepath.Join(at.Real, near, rest)
		if found, _ := p.guard.Resolve(meant, Read); near != "" && found.Info != nil {
			return meant
		}
		break
	}
	return ""
}

// someNames returns a folder's names in order, up to about maxCompared.
func (p Path) someNames() (names []string, err error) {
	root, err := p.descend(p.steps)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	dir, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	for size := 0; size < maxCompared && err == nil; {
		var more []string
		more, err = dir.Readdirnames(256)
		for _, name := range more {
			names, size = append(names, name), size+len(name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (p Path) unavailable() error {
	return fault.Unavailable.Errorf("the allowed folder %s is missing", p.Root.Given).Hint("If it is on a drive, connect that and call again")
}
