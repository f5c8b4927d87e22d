package preset

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// A survey asks the guard about each file that a program names. Globs cannot
// stand in for that: they miss links, letter case and the exceptions.
type survey struct {
	dir workdir.Dir
	// follows says that the program follows the links that it meets.
	follows bool

	folders map[string]surveyed
	denied  map[string]bool
}

// A surveyed folder is listable, or denied from some start of its path, or gone.
type surveyed struct {
	listable *safepath.Dir
	denied   string
}

func newSurvey(dir workdir.Dir, follows bool) *survey {
	return &survey{dir: dir, follows: follows, folders: map[string]surveyed{}, denied: map[string]bool{}}
}

// check reports whether a file is denied, and notes it or its denied folder.
// It need not exist: git names the files of the past too.
func (s *survey) check(path string) bool {
	denied := s.firstDenied(path)
	if denied != "" {
		s.denied[denied] = true
	}
	return denied != ""
}

// firstDenied returns the shortest start of a path that is denied, or "".
func (s *survey) firstDenied(path string) string {
	parent, name := filepath.Split(path)
	folder, known := s.folders[parent]
	if !known {
		folder = s.folder(parent)
		s.folders[strings.Clone(parent)] = folder
	}
	switch {
	case folder.denied != "":
		return folder.denied
	case folder.listable != nil && folder.listable.Protection(name) == safepath.Secret,
		folder.listable == nil && !s.dir.Guard.Allows(filepath.Clean(s.dir.Join(path)), safepath.Read),
		s.follows && s.dir.Forbids(path) != nil:
		return path
	}
	return ""
}

func (s *survey) folder(name string) surveyed {
	path, err := s.dir.Resolve(name, safepath.Read)
	if name = strings.TrimRight(filepath.ToSlash(name), "/"); fault.CodeOf(err) == fault.Denied && name != "" {
		if above := s.firstDenied(name); above != "" && s.dir.Forbids(above) != nil {
			name = above
		}
		return surveyed{denied: name}
	}
	if err != nil || path.Info == nil {
		return surveyed{}
	}
	listable, err := path.Enter()
	if err == nil {
		_ = listable.Close() // it still knows the names' protection
	}
	return surveyed{listable: listable}
}

// names returns what was denied, sorted.
func (s *survey) names() []string { return slices.Sorted(maps.Keys(s.denied)) }
