// Package watch reports changes to a file, or to anything in a folder, in
// bursts. It watches folders and never files, so that a save by rename is seen.
// Start at [Hub.Watch].
package watch

import (
	"errors"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Hub shares one watcher, as a system allows few.
type Hub struct {
	// changing orders the calls to the watcher. The goroutine that takes its
	// events never waits for this, since such a call may wait for that.
	changing sync.Mutex
	watcher  *fsnotify.Watcher
	budget   budget

	mu sync.Mutex
	// byFolder has the subscriptions that want each folder's events.
	byFolder map[string]map[*subscription]bool
}

// NewHub returns the hub for a system, named as by runtime.GOOS.
func NewHub(system string) *Hub { return &Hub{budget: budgetFor(system)} }

// add also renews the watch of a folder that has been replaced.
func (h *Hub) add(dir string, s *subscription) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	if err := h.budget.take(dir); err != nil {
		return err
	}
	if h.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if err != nil {
			return explain(dir, err)
		}
		h.watcher, h.byFolder = watcher, map[string]map[*subscription]bool{}
		go h.dispatch()
	}
	h.mu.Lock()
	if h.byFolder[dir] == nil {
		h.byFolder[dir] = map[*subscription]bool{}
	}
	h.byFolder[dir][s] = true
	h.mu.Unlock()
	return explain(dir, h.watcher.Add(dir))
}

func (h *Hub) remove(dir string, s *subscription) {
	h.changing.Lock()
	defer h.changing.Unlock()
	h.mu.Lock()
	delete(h.byFolder[dir], s)
	isUnused := len(h.byFolder[dir]) == 0
	if isUnused {
		delete(h.byFolder, dir)
	}
	h.mu.Unlock()
	if isUnused {
		h.budget.give(dir)
	}
	if isUnused && h.watcher != nil {
		_ = h.watcher.Remove(dir) // a deleted folder has lost its watch already
	}
}

func (h *Hub) dispatch() {
	for {
		select {
		case event := <-h.watcher.Events:
			h.mu.Lock()
			for _, dir := range []string{filepath.Dir(event.Name), event.Name} {
				for s := range h.byFolder[dir] {
					s.queue(event)
				}
			}
			h.mu.Unlock()
		case err := <-h.watcher.Errors: // as when the system's queue overflows
			h.mu.Lock()
			for _, subscriptions := range h.byFolder {
				for s := range subscriptions {
					s.lost.Store(&err)
					s.queue(fsnotify.Event{})
				}
			}
			h.mu.Unlock()
		}
	}
}

func explain(dir string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return fault.Unavailable.Errorf("the system ran out of watches at %s", dir).
			Hint("Watch a smaller folder, or raise fs.inotify.max_user_watches (on macOS, ulimit -n)")
	}
	return err
}
