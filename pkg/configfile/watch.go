package configfile

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settleTime lets an editor finish the several steps of one save.
const settleTime = 50 * time.Millisecond

// Watch calls changed, on one goroutine, after each edit to the file at path
// until ctx ends. It sees a save by rename and a link pointed elsewhere.
func Watch(ctx context.Context, path string, changed func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	if err := watchFolders(watcher, path); err != nil {
		_ = watcher.Close()
		return err
	}
	seen, _ := os.Stat(path)
	go func() {
		defer watcher.Close()
		var settled <-chan time.Time
		named := false
		for {
			select {
			case <-ctx.Done():
				return
			case event := <-watcher.Events:
				named = named || filepath.Base(event.Name) == filepath.Base(path)
			case <-watcher.Errors: //nolint:errcheck // any error means the same
				named = true // events were lost
			case <-settled:
				now, _ := os.Stat(path)
				if named || !sameVersion(seen, now) {
					_ = watchFolders(watcher, path) // the first watch still stands
					changed()
				}
				seen, settled, named = now, nil, false
				continue
			}
			if settled == nil {
				settled = time.After(settleTime)
			}
		}
	}()
	return nil
}

func watchFolders(watcher *fsnotify.Watcher, path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if err := watcher.Add(filepath.Dir(target)); err != nil {
			return err
		}
	}
	return watcher.Add(filepath.Dir(path))
}

func sameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
