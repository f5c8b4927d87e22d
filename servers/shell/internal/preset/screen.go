package preset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// maxLeftOut is how many names or paths one command can be told to skip.
const maxLeftOut = 2000

func checkLeftOut(count int) error {
	if count > maxLeftOut {
		return fault.TooLarge.Errorf("more than %d protected names are in the way", maxLeftOut).Hint("Name a deeper folder")
	}
	return nil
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

// screenGrep excludes the denied names. If a harmless entry has one of them too,
// it gives grep the parts of the folders that lie around the denied ones instead.
func screenGrep(use parsed) (Screen, error) {
	const following = "-R --dereference-recursive"
	if !use.args.Has("-r --recursive " + following) {
		return nil, nil
	}
	w := walk{dir: use.Dir, follows: use.args.Has(following)}
	var unslashed []string
	for _, arg := range use.args.Only("--exclude-dir") {
		glob := strings.TrimRight(arg.Value, "/")
		if glob != arg.Value { // only GNU's grep drops the slash itself
			unslashed = append(unslashed, "--exclude-dir="+glob)
		}
		if !strings.ContainsAny(glob, `\[`) { // there, Go's globs differ
			w.pruned = append(w.pruned, glob)
		}
	}
	return func(ctx context.Context, run Run, _ Probe) (Run, error) {
		around, err := w.through(ctx, orHere(use.paths))
		var extra []string
		for entry := range w.denied {
			flag := "--exclude="
			if entry.IsDir() {
				flag = "--exclude-dir="
			}
			extra = append(extra, flag+literal(entry.Name))
		}
		if slices.ContainsFunc(w.harmless, func(entry safepath.Entry) bool { return w.denied[entry] }) {
			if extra = nil; !use.args.Has("-h --no-filename") {
				extra = []string{"-H"}
			}
			// Grep prints no "./" of its own, and --exclude='.*' would match one in an operand.
			if len(use.paths) == 0 || use.args.Has("--exclude") {
				around = withoutHere(around)
			}
			if use.paths = around; len(around) == 0 {
				use.paths = []string{workdir.Null}
			}
			err = cmp.Or(err, checkGlobs(use))
		}
		run.Args, run.LeftOut = use.arranged(append(extra, unslashed...)...), withoutHere(w.leftOut)
		return run, err
	}, nil
}

// checkGlobs refuses a glob that would mean something else for the parts of a
// folder: grep matches it with the name of a file that it finds, but with the
// end of an operand's path, slashes included.
func checkGlobs(use parsed) error {
	flat := strings.NewReplacer("/", "\x00")
	for _, arg := range use.args.Only("--include --exclude --exclude-dir") {
		glob := flat.Replace(arg.Value)
		differs := func(path string) bool {
			byName, _ := filepath.Match(glob, filepath.Base(path)) // a bad glob matches nothing
			byPath, _ := filepath.Match("*\x00"+glob, flat.Replace("/"+path))
			return byPath && !byName && use.Dir.IsDir(path) == (arg.Flag == "--exclude-dir")
		}
		if slices.ContainsFunc(use.paths, differs) || arg.Flag == "--exclude-dir" && strings.ContainsAny(glob, `\[`) {
			return fault.InvalidArgument.Errorf("grep cannot apply %s=%s here and skip only the protected files", arg.Flag, arg.Value).
				Hint("Use rg -g, or find with xargs grep")
		}
	}
	return nil
}

func screenDiff(use parsed) (Screen, error) {
	switch folders := slices.DeleteFunc(slices.Clone(use.paths), func(path string) bool { return !use.Dir.IsDir(path) }); {
	case len(folders) == 0:
		return nil, nil
	case len(folders) < len(use.paths):
		return nil, fault.InvalidArgument.Errorf("diff needs two files or two folders that exist")
	}
	return func(ctx context.Context, run Run, _ Probe) (Run, error) {
		w := walk{dir: use.Dir, follows: true}
		_, err := w.through(ctx, use.paths)
		skips, shared := map[string]bool{}, map[string]bool{}
		for entry := range w.denied {
			skips["--exclude="+literal(entry.Name)] = true
		}
		for _, entry := range w.harmless {
			if skips["--exclude="+literal(entry.Name)] {
				shared["everything named "+entry.Name] = true
			}
		}
		run.Args, run.LeftOut = use.arranged(slices.Sorted(maps.Keys(skips))...), append(slices.Sorted(maps.Keys(shared)), w.leftOut...)
		return run, err
	}, nil
}

// screenRipgrep has rg list the files itself, so that ignored folders cost nothing,
// unless a glance shows that none is protected.
func screenRipgrep(use parsed) (Screen, error) {
	follows := use.args.Has("-L --follow")
	if use.args.Has("--type-list --version") || use.args.Has("--files") && !follows || len(use.paths) > 0 && !slices.ContainsFunc(use.paths, use.Dir.IsDir) {
		return nil, nil
	}
	return func(ctx context.Context, run Run, probe Probe) (Run, error) {
		if len(use.paths) == 0 && use.Piped && (len(use.text) > 0 || use.args.Has("-e --regexp")) {
			use.paths = []string{"-"}
			run.Args = use.arranged()
			return run, nil
		}
		if _, err := (&walk{dir: use.Dir, follows: follows, glance: true}).through(ctx, orHere(use.paths)); err == nil {
			return run, nil
		}
		walking := use.args.Where(func(arg flags.Arg) bool { return flags.Listed(ripgrepWalkSwitches+" "+ripgrepWalkValues, arg.Flag) })
		var skips []string
		list := func() ([]string, error) {
			s := newSurvey(use.Dir, follows)
			err := probe(Run{Dir: run.Dir, Args: slices.Concat(walking.Words(), skips, []string{"--files", "--null", "--"}, use.paths)}, "", func(path string) { s.check(path) })
			// 1 and 2 say that it found nothing or met an error, as the search will.
			if exit, ok := errors.AsType[*ExitError](err); err != nil && (!ok || exit.Status > 2) {
				return nil, err
			}
			return s.names(), checkLeftOut(len(s.denied))
		}
		denied, err := list()
		if err != nil || len(denied) == 0 {
			return run, err
		}
		run.LeftOut = withoutHere(denied)
		for _, path := range run.LeftOut {
			// Rg matches a path from its working folder. Every --iglob comes after every --glob, and the last match wins.
			path = strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(run.Dir)+"/")
			skips = append(skips, "--iglob=!/"+literal(path))
		}
		if denied, err = list(); len(denied) > 0 {
			err = fault.Denied.Errorf("rg cannot be kept from %s, which is protected", denied[0]).Hint("Set cwd to the folder to search, or use grep -r")
		}
		run.Args = use.arranged(skips...)
		return run, err
	}, nil
}

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// withoutHere drops the "./" that starts a path, unless that makes it the name of stdin.
func withoutHere(paths []string) []string {
	for i, path := range paths {
		if path != "./-" && path != "./" {
			paths[i] = strings.TrimPrefix(path, "./")
		}
	}
	return paths
}
