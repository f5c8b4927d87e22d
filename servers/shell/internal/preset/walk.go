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

// glanceEntries keeps a glance about as cheap as starting a program.
const glanceEntries = 10_000

var errNotPlain = errors.New("the folders are large, or hold a protected entry")

// A walk goes through folders ahead of a program that will read all that is in them.
type walk struct {
	dir workdir.Dir
	// follows says that the program follows the links that it meets.
	follows bool
	// pruned are globs for the folders that the program does not enter.
	pruned []string
	// glance ends the walk with errNotPlain at a denied entry, or after glanceEntries.
	glance bool

	// denied and harmless are the entries met, each as a file or a folder.
	denied   map[safepath.Entry]bool
	harmless []safepath.Entry
	// leftOut are the denied paths, as the program would write them.
	leftOut []string
	// above are the real paths of the folders that the walk is in.
	above []string
}

// through walks a program's operands, and returns others that reach all the
// same files but the denied ones.
func (w *walk) through(ctx context.Context, operands []string) (around []string, err error) {
	w.denied = map[safepath.Entry]bool{}
	for _, name := range operands {
		entry, parts := safepath.Entry{Name: filepath.Base(name)}, []string{name}
		if folder, err := w.dir.Resolve(name, safepath.Read); err == nil && workdir.IsDir(folder) && name != "" {
			entry.Type = fs.ModeDir
			if parts, _, err = w.enter(ctx, name, folder.Enter); err != nil {
				return nil, err
			}
		}
		w.harmless, around = append(w.harmless, entry), append(around, parts...)
	}
	return around, checkLeftOut(len(w.denied))
}

// enter returns a folder's own name if the program may be given it whole, or
// else the largest parts of it that it may.
func (w *walk) enter(ctx context.Context, name string, open func() (*safepath.Dir, error)) (parts []string, whole bool, err error) {
	folder, err := open()
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return []string{name}, true, nil // nor can the program list it
	} else if err != nil {
		return nil, false, err
	}
	defer folder.Close()
	if slices.Contains(w.above, folder.Real()) { // a loop, which the program sees only from where it starts
		return nil, false, nil
	}
	w.above = append(w.above, folder.Real())
	defer func() { w.above = w.above[:len(w.above)-1] }()
	entries, err := folder.Entries()
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, false, err
	}
	prefix, whole := strings.TrimRight(name, "/")+"/", true
	files := make([]string, 0, len(entries))
	for _, entry := range entries {
		denied, isDir := folder.Protection(entry.Name) == safepath.Secret, entry.IsDir()
		open := func() (*safepath.Dir, error) { return folder.Enter(entry.Name) }
		if !denied && w.follows && !isDir && !entry.Type.IsRegular() {
			target, err := w.dir.Resolve(prefix+entry.Name, safepath.Read)
			denied, isDir, open = err != nil, workdir.IsDir(target), target.Enter
		}
		asFile, asDir := safepath.Entry{Name: entry.Name}, safepath.Entry{Name: entry.Name, Type: fs.ModeDir}
		switch {
		case w.glance && (denied || len(w.harmless) > glanceEntries):
			return nil, false, errNotPlain
		case isDir && w.prunes(entry.Name):
		case denied:
			if !isDir {
				w.denied[asFile] = true
			}
			if !entry.Type.IsRegular() { // a link may lead to a folder
				w.denied[asDir] = true
			}
			w.leftOut, whole = append(w.leftOut, prefix+entry.Name), false
		case isDir:
			inner, innerWhole, err := w.enter(ctx, prefix+entry.Name, open)
			if err != nil {
				return nil, false, err
			}
			w.harmless, parts, whole = append(w.harmless, asDir), append(parts, inner...), whole && innerWhole
		case entry.Type.IsRegular() || w.follows:
			w.harmless, files = append(w.harmless, asFile), append(files, entry.Name)
		}
	}
	if whole {
		return []string{name}, true, nil
	}
	for _, file := range files {
		parts = append(parts, prefix+file)
	}
	return parts, false, nil
}

func (w *walk) prunes(name string) bool {
	return slices.ContainsFunc(w.pruned, func(glob string) bool {
		matches, _ := filepath.Match(glob, name) // a bad glob prunes nothing
		return matches
	})
}
