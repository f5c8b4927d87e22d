package walk

import (
	"io"
	"slices"
	"sync/atomic"

	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/ignore"
)

const (
	gitFolder  = ".git"
	ignoreFile = ".gitignore"
	// maxIgnoreBytes is the size of the largest ignore file that is obeyed.
	maxIgnoreBytes = 1 << 20
)

// A Folder is one that a walk has listed. Its Dir is open only during callbacks.
type Folder struct {
	*safepath.Dir
	// Rel is the slash-separated path from the start, with a final slash, or "".
	Rel   string
	Depth int
	// Entries are in byte order, without what is ignored, excluded or in Secrets.
	Entries, Secrets []safepath.Entry
	Scope            Scope

	users atomic.Int32
}

func (f *Folder) release() {
	if f.users.Add(-1) == 0 {
		_ = f.Close()
	}
}

// A Scope is the ignore rules that hold in a folder.
type Scope struct {
	rules *ignore.Rules
	// path leads from the top of the rules to the folder.
	path []string
}

// Ignores reports whether git would pass over an entry of the folder.
func (s Scope) Ignores(name string, isDir bool) bool {
	if name == gitFolder || s.rules == nil {
		return name == gitFolder
	}
	var onStack [24]string
	return s.rules.Ignores(append(append(onStack[:0], s.path...), name), isDir)
}

func (s Scope) enter(name string) Scope {
	return Scope{rules: s.rules, path: append(slices.Clip(s.path), name)}
}

// read adds a folder's own rules. A repository starts afresh.
func (s Scope) read(dir *safepath.Dir, has func(name string) bool) Scope {
	if has(gitFolder) {
		s = Scope{}
		s.add(dir, gitFolder, "info", "exclude")
	}
	if has(ignoreFile) {
		s.add(dir, ignoreFile)
	}
	return s
}

// add reads an ignore file. As in git, one that cannot be read ignores nothing.
func (s *Scope) add(dir *safepath.Dir, path ...string) {
	if len(path) > 1 {
		if sub, err := dir.Enter(path[0]); err == nil {
			defer sub.Close()
			s.add(sub, path[1:]...)
		}
		return
	}
	file, stamp, err := dir.Open(path[0])
	if err != nil {
		return
	}
	defer file.Close()
	if stamp.Size <= maxIgnoreBytes {
		content := make([]byte, stamp.Size)
		n, _ := io.ReadFull(io.NewSectionReader(file, 0, stamp.Size), content)
		s.rules = s.rules.With(string(content[:n]), len(s.path))
	}
}

// scopeAbove returns the rules that the folders above p, inside the roots, give it.
func scopeAbove(p safepath.Path) Scope {
	parent, ok := p.Parent()
	if !ok {
		return Scope{}
	}
	scope := scopeAbove(parent)
	if dir, err := parent.Enter(); err == nil {
		defer dir.Close()
		scope = scope.read(dir, func(name string) bool { _, err := dir.Stamp(name); return err == nil })
	}
	return scope.enter(p.Name())
}

// list fills in the entries, and counts what it leaves out.
func (f *Folder) list(options *Options, skipped *Skipped) error {
	entries, err := f.Dir.Entries()
	if err != nil {
		return err
	}
	if !options.IncludeIgnored {
		f.Scope = f.Scope.read(f.Dir, func(name string) bool {
			_, found := slices.BinarySearchFunc(entries, safepath.Entry{Name: name}, safepath.Entry.Compare)
			return found
		})
	}
	f.Entries = slices.DeleteFunc(entries, func(e safepath.Entry) bool {
		switch {
		case slices.ContainsFunc(options.Exclude, func(g Glob) bool { return g.Matches(f, e.Name) }):
		case !options.IncludeIgnored && f.Scope.Ignores(e.Name, e.IsDir()):
			skipped.Ignored++
		case f.Protection(e.Name) == safepath.Secret:
			skipped.Protected++
			f.Secrets = append(f.Secrets, e)
		default:
			return false
		}
		return true
	})
	return nil
}
