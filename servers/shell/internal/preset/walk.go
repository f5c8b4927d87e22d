package preset

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// A walk goes through folders ahead of grep or diff, which can skip an entry
// only by its name, and then do so at every depth.
type walk struct {
	// follows says that the program follows the links that it meets.
	follows bool
	// pruned are globs for the folders that the program does not enter.
	pruned []string

	// denied and harmless are the entries met, each as a file or a folder.
	denied, harmless map[safepath.Entry]bool
	// leftOut are the denied paths, as the program would write them.
	leftOut []string
	// above are the real paths of the folders that the walk is in.
	above []string
}

// through walks a program's operands, and returns others that reach all the
// same files but the denied ones.
func (w *walk) through(ctx context.Context, dir workdir.Dir, operands []string) (around []string, err error) {
	w.denied, w.harmless = map[safepath.Entry]bool{}, map[safepath.Entry]bool{}
	for _, name := range operands {
		entry, parts := safepath.Entry{Name: filepath.Base(name)}, []string{name}
		if folder, err := dir.Resolve(name, safepath.Read); err == nil && folder.Info != nil && folder.Info.IsDir() {
			entry.Type = fs.ModeDir
			if parts, _, err = w.enter(ctx, folder, name); err != nil {
				return nil, err
			}
		}
		w.harmless[entry], around = true, append(around, parts...)
	}
	return around, checkLeftOut(len(w.denied))
}

// enter returns a folder's own name if the program may be given it whole, or
// else the largest parts of it that it may.
func (w *walk) enter(ctx context.Context, folder safepath.Path, name string) (parts []string, whole bool, err error) {
	if slices.Contains(w.above, folder.Real) { // a loop, which the program sees only from where it starts
		return nil, false, nil
	}
	w.above = append(w.above, folder.Real)
	defer func() { w.above = w.above[:len(w.above)-1] }()
	listed, entries, err := workdir.List(folder)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return []string{name}, true, nil // nor can the program list it
	} else if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, false, err
	}
	prefix, whole := strings.TrimRight(name, "/")+"/", true
	for _, entry := range entries {
		path, denied := prefix+entry.Name, listed.Protection(entry.Name) == safepath.Secret
		var child safepath.Path
		if !denied && (entry.IsDir() || w.follows && !entry.Type.IsRegular()) {
			child, err = workdir.At(folder).Resolve(entry.Name, safepath.Read)
			denied = err != nil
		}
		isDir := entry.IsDir() || child.Info != nil && child.Info.IsDir()
		file, dir := safepath.Entry{Name: entry.Name}, safepath.Entry{Name: entry.Name, Type: fs.ModeDir}
		switch {
		case isDir && w.prunes(entry.Name):
		case denied:
			if !isDir {
				w.denied[file] = true
			}
			if !entry.Type.IsRegular() { // a link may lead to a folder
				w.denied[dir] = true
			}
			w.leftOut, whole = append(w.leftOut, path), false
		case isDir:
			inner, innerWhole, err := w.enter(ctx, child, path)
			if err != nil {
				return nil, false, err
			}
			w.harmless[dir], parts, whole = true, append(parts, inner...), whole && innerWhole
		case entry.Type.IsRegular() || w.follows:
			w.harmless[file], parts = true, append(parts, path)
		}
	}
	if whole {
		return []string{name}, true, nil
	}
	return parts, false, nil
}

func (w *walk) prunes(name string) bool {
	return slices.ContainsFunc(w.pruned, func(glob string) bool {
		matches, _ := filepath.Match(glob, name) // a bad glob prunes nothing
		return matches
	})
}
