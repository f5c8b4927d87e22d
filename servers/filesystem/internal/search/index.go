package search

import (
	"context"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

const (
	// settleTime is how old a file's last change must be for it to be indexed.
	// Clocks are coarse: a younger file could change again and keep its stamp.
	settleTime = 2 * time.Second
	// worthBuilding is how many unindexed files a search must read to start a build.
	worthBuilding = 64
	// searchesToWaitFor is how many searches a build gives way to. More without a
	// pause would keep it from ever ending.
	searchesToWaitFor = 1
	// entryBytes is about what an entry takes beside its filter.
	entryBytes = 128
	// recentSearches is how many searches may pass an entry by before a full index drops it.
	recentSearches = 8
)

// An Index keeps a filter for each file that was searched, and trusts it only
// while the file's size, mtime and ctime are the same. It is built in the
// background.
type Index struct {
	ctx      context.Context
	maxBytes int64
	// searches counts those begun, and running those not ended.
	searches, running atomic.Int64
	isBuilding        atomic.Bool

	mu      sync.RWMutex
	entries map[fileID]*entry
	bytes   int64
	// fullAt is the search after which the index last had no room.
	fullAt int64
}

type fileID struct{ device, inode uint64 }

type entry struct {
	stamp  safepath.Stamp
	filter filter
	usedBy atomic.Int64
}

func (e *entry) size() int64 { return entryBytes + 8*int64(len(e.filter)) }

// NewIndex returns an empty index that builds until ctx ends. Its entries get
// half of memory, as the heap grows to twice what is in use before it is collected.
func NewIndex(ctx context.Context, memory int64) *Index {
	return &Index{ctx: ctx, maxBytes: memory / 2, entries: map[fileID]*entry{}, fullAt: -recentSearches}
}

// A lookup is one search's use of the index.
type lookup struct {
	index  *Index
	search int64
	// probe is nil if the index cannot help.
	probe probe
}

func (x *Index) begin(q *Query) lookup {
	x.running.Add(1)
	l := lookup{index: x, search: x.searches.Add(1)}
	x.mu.RLock()
	defer x.mu.RUnlock()
	if len(x.entries) > 0 {
		l.probe = newProbe(q.needs)
	}
	return l
}

func (l lookup) ask(f *walk.Folder, name string) (isKnown, mayMatch bool) {
	if l.probe == nil {
		return false, true
	}
	e := l.index.fresh(f, name)
	if e == nil {
		return false, true
	}
	e.usedBy.Store(l.search)
	return true, e.filter.mayMatch(l.probe)
}

// fresh returns a file's entry if it is of the file as it is now.
func (x *Index) fresh(f *walk.Folder, name string) *entry {
	stamp, err := f.Stamp(name)
	x.mu.RLock()
	e := x.entries[fileID{stamp.Device, stamp.Inode}]
	x.mu.RUnlock()
	if err != nil || e == nil || e.stamp != stamp {
		return nil
	}
	return e
}

func (x *Index) end(s Search, start safepath.Path, unindexed int) {
	x.running.Add(-1)
	x.mu.RLock()
	wasJustFull := x.searches.Load()-x.fullAt < recentSearches
	x.mu.RUnlock()
	if x.maxBytes > 0 && unindexed >= worthBuilding && !wasJustFull && x.isBuilding.CompareAndSwap(false, true) {
		go func() {
			defer x.isBuilding.Store(false)
			if metYoung := x.build(s, start); metYoung {
				time.Sleep(settleTime)
				x.build(s, start)
			}
		}()
	}
}

// build indexes the files that a search went through, and reports whether some
// had not settled.
func (x *Index) build(s Search, start safepath.Path) bool {
	var metYoung atomic.Bool
	builders := sync.Pool{New: func() any { return new(builder) }}
	lastToWaitFor := x.searches.Load() + searchesToWaitFor
	_, _ = walk.Walker[struct{}]{ // what it misses is searched without the index
		Options:  s.Options,
		Workers:  max(1, runtime.GOMAXPROCS(0)/2),
		Patience: time.Minute,
		OnEntry: func(f *walk.Folder, e safepath.Entry) (_ struct{}, stop bool, err error) {
			for x.running.Load() > 0 && x.searches.Load() <= lastToWaitFor && x.ctx.Err() == nil {
				time.Sleep(5 * time.Millisecond)
			}
			if e.Type == 0 && s.Glob.Matches(f, e.Name) && x.fresh(f, e.Name) == nil {
				b := builders.Get().(*builder)
				defer builders.Put(b)
				stop, err = x.addFile(b, f, e.Name, &metYoung)
			}
			return struct{}{}, stop, err
		},
	}.Run(x.ctx, start, func(struct{}) bool { return false })
	return metYoung.Load()
}

// addFile says to stop if the index is full or the file system does not suit it.
func (x *Index) addFile(b *builder, f *walk.Folder, name string, metYoung *atomic.Bool) (stop bool, err error) {
	settled := time.Now().Add(-settleTime).UnixNano()
	file, stamp, err := f.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	switch {
	case !hasTrueStamps(file):
		return true, nil
	case stamp.Changed > settled:
		metYoung.Store(true)
	case stamp.Size < largeFile:
		if filter, ok := b.read(file, stamp.Size); ok {
			return !x.add(&entry{stamp: stamp, filter: filter}), nil
		}
	}
	return false, nil
}

type builder struct {
	filterBuilder
	content []byte
}

func (b *builder) read(file io.ReaderAt, size int64) (f filter, ok bool) {
	b.content = slices.Grow(b.content[:0], int(size))[:size]
	head := b.content[:min(size, text.HeadBytes)]
	if _, err := file.ReadAt(head, 0); err != nil {
		return nil, false
	}
	codec, _ := text.Detect(head, "") // only a name can be wrong
	if codec.IsBinary(head) {
		return nil, true
	}
	if _, err := file.ReadAt(b.content[len(head):], int64(len(head))); err != nil || !codec.IsUTF8() {
		return nil, false
	}
	return b.build(b.content), true
}

// add reports false if there is no room, even without what has not been used lately.
func (x *Index) add(e *entry) bool {
	search := x.searches.Load()
	e.usedBy.Store(search)
	id := fileID{e.stamp.Device, e.stamp.Inode}
	x.mu.Lock()
	defer x.mu.Unlock()
	if old := x.entries[id]; old != nil {
		x.bytes -= old.size()
		delete(x.entries, id)
	}
	if x.bytes+e.size() > x.maxBytes && x.fullAt != search {
		maps.DeleteFunc(x.entries, func(_ fileID, old *entry) bool {
			isUnused := search-old.usedBy.Load() >= recentSearches
			if isUnused {
				x.bytes -= old.size()
			}
			return isUnused
		})
	}
	if x.bytes+e.size() > x.maxBytes {
		x.fullAt = search
		return false
	}
	x.entries[id], x.bytes = e, x.bytes+e.size()
	return true
}
