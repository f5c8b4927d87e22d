// Package walk goes through a tree on all cores, and gives its results in one
// stable order: a folder's own entries, then each subfolder's. It follows no
// link, and leaves out secrets and what git ignores. Start at [Walker.Run].
package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

const (
	// batchSize is how many entries one task visits, so that a large folder is shared.
	batchSize = 128
	// defaultPatience is how long a task may make no progress before it is given up.
	defaultPatience = 3 * time.Second
	maxWorkers      = 12
	// maxExamples is how many failures are kept to be named.
	maxExamples = 3
)

// Options say what a walk leaves out.
type Options struct {
	IncludeIgnored bool
	Exclude        []Glob
}

// Skipped counts what a walk left out, other than by [Options.Exclude].
type Skipped struct {
	Ignored, Protected, Failed int
	// Examples are the first failures.
	Examples []error
}

// Fail counts something that could not be read.
func (s *Skipped) Fail(err error) {
	if !errors.Is(err, fs.ErrNotExist) { // it went after it was listed
		s.add(Skipped{Failed: 1, Examples: []error{err}})
	}
}

func (s *Skipped) add(more Skipped) {
	s.Ignored, s.Protected, s.Failed = s.Ignored+more.Ignored, s.Protected+more.Protected, s.Failed+more.Failed
	s.Examples = append(s.Examples, more.Examples[:min(len(more.Examples), maxExamples-len(s.Examples))]...)
}

// A Walker says what to do on a walk. Its callbacks run on several goroutines,
// and may still be running when Run returns.
type Walker[T any] struct {
	Options
	// BeforeListing, if set, gets the real path of each folder that is opened.
	BeforeListing func(dir string)
	// OnFolder, if set, sees each folder, and says whether to enter its subfolders.
	OnFolder func(*Folder) bool
	// OnEntry, if set, sees each entry, and may give a result.
	OnEntry func(*Folder, safepath.Entry) (result T, ok bool, err error)
	// Workers and Patience have defaults.
	Workers  int
	Patience time.Duration
}

// A task lists the subfolder of parent with this name, or visits a batch of its entries.
type task[T any] struct {
	parent *Folder
	name   string
	batch  []safepath.Entry

	progress atomic.Int32
	done     chan struct{}
	results  []T
	skipped  Skipped
	children []*task[T]
}

type run[T any] struct {
	Walker[T]
	skipped Skipped
	stopped atomic.Bool

	mu sync.Mutex
	// pending is a stack, so that work is done in nearly the order it is wanted.
	pending []*task[T]
	// idle is how many more workers may start.
	idle int
}

// Run walks the folder start, and passes results to yield until that returns
// false. If ctx ends first, the error is that of ctx.
func (w Walker[T]) Run(ctx context.Context, start safepath.Path, yield func(T) bool) (Skipped, error) {
	dir, err := start.Enter()
	if err != nil {
		return Skipped{}, err
	}
	w.Patience = cmp.Or(w.Patience, defaultPatience)
	r := &run[T]{Walker: w, idle: cmp.Or(w.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))}
	defer r.stopped.Store(true)
	top, first := &Folder{Dir: dir}, &task[T]{done: make(chan struct{})}
	if !w.IncludeIgnored {
		top.Scope = scopeAbove(start)
	}
	if err := r.open(first, top); err != nil {
		return Skipped{}, err
	}
	close(first.done)
	ticker := time.NewTicker(w.Patience / 4)
	defer ticker.Stop()
	if r.collect(ctx, first, ticker.C, yield) {
		return r.skipped, nil
	}
	return r.skipped, ctx.Err()
}

// collect yields the results of a task and then of its children, and reports
// whether to go on.
func (r *run[T]) collect(ctx context.Context, t *task[T], ticks <-chan time.Time, yield func(T) bool) bool {
	var seenAt time.Time
	for seen, waiting := int32(0), true; waiting; {
		select {
		case <-t.done:
			waiting = false
		case <-ctx.Done():
			return false
		case <-ticks:
			progress := t.progress.Load()
			if progress != seen || seenAt.IsZero() {
				seen, seenAt = progress, time.Now()
			} else if time.Since(seenAt) >= r.Patience {
				r.push(nil, 1) // in place of a worker that is stuck
				if progress > 0 {
					r.skipped.Fail(fault.Timeout.Errorf("%s does not answer", t.parent.Join(t.name)))
					return true
				}
				seenAt = time.Now()
			}
		}
	}
	r.skipped.add(t.skipped)
	for _, result := range t.results {
		if !yield(result) {
			return false
		}
	}
	for i, child := range t.children {
		t.children[i] = nil
		if !r.collect(ctx, child, ticks, yield) {
			return false
		}
	}
	return true
}

// push adds tasks, and starts the workers that may run.
func (r *run[T]) push(tasks []*task[T], moreWorkers int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range slices.Backward(tasks) {
		r.pending = append(r.pending, t)
	}
	r.idle += moreWorkers
	for range min(r.idle, len(r.pending)) {
		r.idle--
		go r.work()
	}
}

func (r *run[T]) pop() *task[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := len(r.pending) - 1
	if last < 0 {
		r.idle++
		return nil
	}
	t := r.pending[last]
	r.pending[last], r.pending = nil, r.pending[:last]
	return t
}

func (r *run[T]) work() {
	for t := r.pop(); t != nil; t = r.pop() {
		if !r.stopped.Load() {
			r.do(t)
		}
		t.parent.release()
		close(t.done)
	}
}

func (r *run[T]) do(t *task[T]) {
	defer func() {
		if cause := recover(); cause != nil { // no call's recovery covers this goroutine
			slog.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			t.skipped.Fail(fault.Internal.Errorf("the server hit a bug in %s", t.parent.Join(t.name)))
		}
	}()
	t.progress.Add(1)
	if t.batch != nil {
		r.visit(t, t.parent, t.batch)
		return
	}
	dir, err := t.parent.Enter(t.name)
	if err == nil {
		err = r.open(t, &Folder{Dir: dir, Rel: t.parent.Rel + t.name + "/", Depth: t.parent.Depth + 1, Scope: t.parent.Scope.enter(t.name)})
	}
	if err != nil {
		t.skipped.Fail(err)
	}
}

// open lists a folder and makes the tasks for what is in it.
func (r *run[T]) open(t *task[T], f *Folder) error {
	f.users.Store(1)
	defer f.release()
	if r.BeforeListing != nil {
		r.BeforeListing(f.Real())
	}
	if err := f.list(&r.Options, &t.skipped); err != nil {
		return err
	}
	if r.OnEntry != nil {
		for batch := range slices.Chunk(f.Entries, batchSize) {
			t.children = append(t.children, &task[T]{parent: f, batch: batch, done: make(chan struct{})})
		}
	}
	if r.OnFolder == nil || r.OnFolder(f) {
		for _, e := range f.Entries {
			if e.IsDir() {
				t.children = append(t.children, &task[T]{parent: f, name: e.Name, done: make(chan struct{})})
			}
		}
	}
	f.users.Add(int32(len(t.children)))
	r.push(t.children, 0)
	return nil
}

func (r *run[T]) visit(t *task[T], f *Folder, entries []safepath.Entry) {
	for _, e := range entries {
		if r.stopped.Load() {
			return
		}
		if result, ok, err := r.OnEntry(f, e); err != nil {
			t.skipped.Fail(err)
		} else if ok {
			t.results = append(t.results, result)
		}
		t.progress.Add(1)
	}
}
