package watch

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

const (
	// A burst ends after quietTime without a change, or longestBurst after its first.
	quietTime, longestBurst = 100 * time.Millisecond, time.Second
	// queueLength is how many events may wait for one subscription.
	queueLength = 4096
)

var errOverflow = errors.New("changes came faster than they could be read")

type subscription struct {
	hub   *Hub
	guard *safepath.Guard
	// name is the path as it was given, and target where that led last.
	name   string
	target safepath.Path
	events chan fsnotify.Event
	// lost says why events were lost.
	lost atomic.Pointer[error]

	// mu is for the goroutines of a walk.
	mu      sync.Mutex
	folders map[string]folder
	burst   burst
}

// A folder is one that is watched.
type folder struct {
	scope walk.Scope
	// names are its entries, by which a save by rename is told from a creation.
	names map[string]bool
}

// Watch calls report for each burst of changes to a path, until ctx ends. The
// path need not exist yet. In a folder, secrets and what git ignores go unreported.
func (h *Hub) Watch(ctx context.Context, guard *safepath.Guard, name string, report func(Burst)) error {
	s := &subscription{hub: h, guard: guard, name: name, events: make(chan fsnotify.Event, queueLength), folders: map[string]folder{}}
	if err := s.arm(ctx, false); err != nil {
		s.end()
		return err
	}
	go s.run(ctx, report)
	return nil
}

func (s *subscription) queue(event fsnotify.Event) {
	select {
	case s.events <- event:
	default:
		s.lost.Store(&errOverflow)
	}
}

func (s *subscription) run(ctx context.Context, report func(Burst)) {
	defer s.end()
	var quiet, overdue <-chan time.Time
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			return
		case event := <-s.events:
			if s.handle(ctx, event) {
				if quiet = time.After(quietTime); overdue == nil {
					overdue = time.After(longestBurst)
				}
			}
			continue
		case <-quiet:
		case <-overdue:
		}
		quiet, overdue = nil, nil
		s.mu.Lock()
		burst := s.burst.take(s.exists)
		s.mu.Unlock()
		if len(burst.Changes) > 0 || burst.Unlisted > 0 || burst.Trouble != nil {
			report(burst)
		}
	}
}

func (s *subscription) exists(path string) bool {
	p, err := s.guard.Strict().ResolveLink(path, safepath.Read)
	return err == nil && p.Info != nil
}

// handle reports whether the event is part of a burst.
func (s *subscription) handle(ctx context.Context, event fsnotify.Event) bool {
	if cause := s.lost.Swap(nil); cause != nil {
		s.trouble(*cause)
		s.trouble(s.arm(ctx, false))
		return true
	}
	path, isNew := event.Name, event.Has(fsnotify.Create)
	isGone := event.Has(fsnotify.Remove | fsnotify.Rename)
	switch {
	case path == "" || !isNew && !isGone && !event.Has(fsnotify.Write):
		return false
	case safepath.Holds(path, s.target.Real):
		existed := s.target.Info != nil
		if isNew || isGone {
			s.forget(path)
			s.trouble(s.arm(ctx, true))
		} else if existed && s.target.Info.IsDir() {
			return false
		}
		s.note(func(b *burst) { b.add(s.target.Real, existed) })
		return true
	case !safepath.Holds(s.target.Real, path):
		return false
	}
	p, err := s.target.Guard().Strict().ResolveLink(path, safepath.Read)
	s.mu.Lock()
	parent, isWatched := s.folders[filepath.Dir(path)]
	_, wasFolder := s.folders[path]
	if isGone {
		s.dropTree(path)
	}
	s.mu.Unlock()
	isFolder := p.Info != nil && p.Info.IsDir()
	if err != nil || !isWatched || parent.scope.Ignores(p.Name(), isFolder || wasFolder) || isFolder && !isNew && !isGone {
		return false
	}
	s.note(func(b *burst) {
		if b.add(path, parent.names[p.Name()]); isGone {
			delete(parent.names, p.Name())
		} else {
			parent.names[p.Name()] = true
		}
	})
	if isFolder {
		s.trouble(s.addTree(ctx, p, true))
	}
	return true
}

func (s *subscription) note(change func(*burst)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.burst)
}

func (s *subscription) trouble(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.note(func(b *burst) { b.trouble = err })
	}
}

// arm watches the folders that lead to the target, as far as they exist, so that
// it is seen to come and go; and all inside it if it is a folder.
func (s *subscription) arm(ctx context.Context, areNew bool) error {
	target, err := s.guard.Resolve(s.name, safepath.Read)
	if err != nil {
		return err
	}
	if !target.Root.Available() {
		return target.CheckExists()
	}
	var above []string
	for p, ok := target.Parent(); ok; p, ok = p.Parent() {
		above = append(above, p.Real)
	}
	for _, dir := range slices.Backward(above) {
		if !s.exists(dir) {
			break
		}
		if err := s.add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// It may have come before its folder was watched.
	if target, err = s.guard.Resolve(s.name, safepath.Read); err != nil {
		return err
	}
	if s.target = target; target.Info == nil || !target.Info.IsDir() {
		return nil
	}
	return s.addTree(ctx, target, areNew)
}

// addTree watches a folder and those inside it. If they are new, what they hold
// already came too early to be seen, and so counts as created.
func (s *subscription) addTree(ctx context.Context, top safepath.Path, areNew bool) error {
	var failure atomic.Pointer[error]
	_, err := walk.Walker[struct{}]{
		// Watching before listing leaves no moment in which an entry is missed.
		BeforeListing: func(dir string) {
			if err := s.add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
				failure.CompareAndSwap(nil, &err)
			}
		},
		OnFolder: func(f *walk.Folder) bool {
			s.note(func(b *burst) {
				listed := folder{f.Scope, make(map[string]bool, len(f.Entries))}
				for _, e := range f.Entries {
					if listed.names[e.Name] = true; areNew {
						b.add(f.Join(e.Name), false)
					}
				}
				if _, isWatched := s.folders[f.Real()]; isWatched {
					s.folders[f.Real()] = listed
				}
			})
			return failure.Load() == nil
		},
	}.Run(ctx, top, nil)
	if first := failure.Load(); first != nil {
		return *first
	}
	return err
}

func (s *subscription) add(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.folders == nil { // a walk has outlived the subscription
		return context.Canceled
	}
	s.folders[dir] = folder{names: map[string]bool{}}
	return s.hub.add(dir, s)
}

// dropTree stops watching a folder inside the target, and those inside that. It
// looks at no others, as deleting a tree calls it for each folder. mu is held.
func (s *subscription) dropTree(dir string) {
	if gone, isWatched := s.folders[dir]; isWatched {
		delete(s.folders, dir)
		s.hub.remove(dir, s)
		for name := range gone.names {
			s.dropTree(filepath.Join(dir, name))
		}
	}
}

// forget stops watching the target or a folder above it, and all inside.
func (s *subscription) forget(top string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for dir := range s.folders {
		if safepath.Holds(top, dir) {
			delete(s.folders, dir)
			s.hub.remove(dir, s)
		}
	}
}

func (s *subscription) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for dir := range s.folders {
		s.hub.remove(dir, s)
	}
	s.folders = nil
}
