package preset

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// maxLeftOut is how many names one command can be told to skip.
const maxLeftOut = 2000

// A survey asks the guard about each file that a program would open. Globs
// cannot stand in for that: they miss links, letter case and the exceptions.
type survey struct {
	dir workdir.Dir
	// follows says that the program follows the links that it meets.
	follows bool
	// pruned are names of folders that the program does not enter.
	pruned []string

	folders map[string]safepath.Path
	denied  map[string]bool
}

func newSurvey(dir workdir.Dir, follows bool) *survey {
	return &survey{dir: dir, follows: follows, folders: map[string]safepath.Path{}, denied: map[string]bool{}}
}

// walk finds the denied entries in and below a folder.
func (s *survey) walk(ctx context.Context, folder safepath.Path) error {
	if _, seen := s.folders[folder.Real]; seen || ctx.Err() != nil {
		return ctx.Err()
	}
	if s.follows {
		s.folders[folder.Real] = folder
	}
	listed, entries, err := workdir.List(folder)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // nor can the program list it
	}
	for i := 0; err == nil && i < len(entries); i++ {
		name, kind := entries[i].Name, entries[i].Type
		if kind.IsRegular() && listed.Protection(name) != safepath.Secret {
			continue
		}
		child, denial := folder.Child(name, safepath.Read)
		if denial == nil && (kind.IsDir() || s.follows && !kind.IsRegular()) {
			child, denial = s.dir.Resolve(child.Real, safepath.Read)
		}
		if denial != nil {
			s.denied[name] = true
		} else if child.Info != nil && child.Info.IsDir() && !slices.Contains(s.pruned, name) {
			err = s.walk(ctx, child)
		}
	}
	return err
}

// firstDenied returns the shortest start of a listed file's path that is denied, or "".
func (s *survey) firstDenied(path string) string {
	parent, name := filepath.Split(path)
	folder, known := s.folders[parent]
	if !known {
		var err error
		if folder, err = s.dir.Resolve(parent+".", safepath.Read); err != nil {
			if above := strings.TrimRight(filepath.ToSlash(parent), "/"); above != "" && above != path {
				return s.firstDenied(above)
			}
			return path
		}
		s.folders[parent] = folder
	}
	_, err := folder.Child(name, safepath.Read)
	if err == nil && s.follows {
		err = s.dir.CheckRead(path)
	}
	if err != nil {
		return path
	}
	return ""
}

// exclusions returns the denied names, and for each the arguments that skip it.
func (s *survey) exclusions(skip func(name string) []string) (names, args []string, err error) {
	if len(s.denied) > maxLeftOut {
		return nil, nil, fault.TooLarge.Errorf("more than %d protected names are in the way", maxLeftOut).Hint("Name a deeper folder")
	}
	names = slices.Sorted(maps.Keys(s.denied))
	for _, name := range names {
		args = append(args, skip(name)...)
	}
	return names, args, nil
}

// everywhere words the names that a program skips at any depth. Where a name is
// not protected by itself, harmless files may share it.
func (s *survey) everywhere(names []string) []string {
	for i, name := range names {
		if s.dir.Forbids(filepath.Join("any", name)) == nil {
			names[i] = "everything named " + name
		}
	}
	return names
}

// literal returns a glob that matches only name.
func literal(name string) string {
	var glob strings.Builder
	for i := range len(name) {
		if strings.IndexByte(`\*?[]{} `, name[i]) >= 0 {
			glob.WriteByte('\\')
		}
		glob.WriteByte(name[i])
	}
	return glob.String()
}

// walking returns the screen of a program that walks these folders.
func walking(use parsed, s *survey, folders []string, skip func(name string) []string) Screen {
	return func(ctx context.Context, run Run, _ Probe) (Run, error) {
		for _, name := range folders {
			if folder, err := use.Dir.Resolve(name, safepath.Read); err == nil && folder.Info != nil && folder.Info.IsDir() {
				if err := s.walk(ctx, folder); err != nil {
					return run, err
				}
			}
		}
		names, extra, err := s.exclusions(skip)
		run.Args, run.LeftOut = use.arranged(extra...), s.everywhere(names)
		return run, err
	}
}

func screenGrep(use parsed) (Screen, error) {
	const following = "-R --dereference-recursive"
	if !use.args.Has("-r --recursive " + following) {
		return nil, nil
	}
	s := newSurvey(use.Dir, use.args.Has(following))
	for _, arg := range use.args.Only("--exclude-dir") {
		if !strings.ContainsAny(arg.Value, `\*?[`) {
			s.pruned = append(s.pruned, arg.Value)
		}
	}
	return walking(use, s, orHere(use.paths), func(name string) []string {
		return []string{"--exclude=" + literal(name), "--exclude-dir=" + literal(name)}
	}), nil
}

func screenDiff(use parsed) (Screen, error) {
	switch folders := slices.DeleteFunc(slices.Clone(use.paths), func(path string) bool { return !use.Dir.IsDir(path) }); len(folders) {
	case 0:
		return nil, nil
	case len(use.paths):
		return walking(use, newSurvey(use.Dir, true), folders, func(name string) []string { return []string{"--exclude=" + literal(name)} }), nil
	}
	return nil, fault.InvalidArgument.Errorf("diff needs two files or two folders that exist")
}

// screenRipgrep has rg list the files itself, so that ignored folders cost nothing.
func screenRipgrep(use parsed) (Screen, error) {
	follows := use.args.Has("-L --follow")
	if use.args.Has("--type-list --version") || use.args.Has("--files") && !follows || len(use.paths) > 0 && !slices.ContainsFunc(use.paths, use.Dir.IsDir) {
		return nil, nil
	}
	return func(_ context.Context, run Run, probe Probe) (Run, error) {
		if len(use.paths) == 0 && use.Piped && (len(use.text) > 0 || use.args.Has("-e --regexp")) {
			use.paths = []string{"-"}
			run.Args = use.arranged()
			return run, nil
		}
		s, listing := newSurvey(use.Dir, follows), run
		walk := use.args.Where(func(arg flags.Arg) bool { return flags.Listed(ripgrepWalkSwitches+" "+ripgrepWalkValues, arg.Flag) })
		listing.Args = slices.Concat(walk.Words(), []string{"--files", "--null", "--"}, use.paths)
		err := probe(listing, "", func(path string) {
			if denied := s.firstDenied(path); denied != "" {
				s.denied[filepath.Base(denied)] = true
			}
		})
		// 1 and 2 say that it found nothing or met an error, as the search will.
		if exit, ok := errors.AsType[*ExitError](err); err != nil && (!ok || exit.Status > 2) {
			return run, err
		}
		// Every --iglob comes after every --glob, and the last match wins.
		names, extra, err := s.exclusions(func(name string) []string { return []string{"--iglob=!**/" + literal(name)} })
		run.Args, run.LeftOut = use.arranged(extra...), s.everywhere(names)
		return run, err
	}, nil
}

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}
