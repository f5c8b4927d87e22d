// Package cache keeps providers' replies in memory and on disk, and lets
// identical lookups share one fetch. Start at [Store.GetAll].
package cache

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/jellydator/ttlcache/v3"
)

const (
	// memoryBytes bounds the replies that one store holds. Parsed, they take
	// about as much again, and each at least entryOverhead.
	memoryBytes   = 8 << 20
	entryOverhead = 8 << 10
)

// An Entry is a record with its body parsed. Callers share it and must not change it.
type Entry[T any] struct {
	Record
	Value T
}

// A Result is a fresh entry, or else an error and the expired entry if there is one.
type Result[T any] struct {
	Entry *Entry[T]
	Err   error
}

// A Store caches one type of reply.
type Store[T any] struct {
	disk   *Disk
	parse  func(body []byte) (T, error)
	memory *ttlcache.Cache[string, *Entry[T]]

	mu    sync.Mutex
	seats map[string]seat[T]
}

// A flight is one fetch, of one key or several. It ends early only when all
// who wait for it have left.
type flight[T any] struct {
	keys    []string
	waiting int
	cancel  context.CancelFunc
	done    chan struct{}
	results []Result[T]
}

// A seat is one key's place in a flight, or the entry that one has just brought.
type seat[T any] struct {
	flight *flight[T]
	index  int
	landed *Entry[T]
}

// NewStore returns a store that reads bodies with parse.
func NewStore[T any](disk *Disk, parse func(body []byte) (T, error)) *Store[T] {
	cost := func(item ttlcache.CostItem[string, *Entry[T]]) uint64 {
		return uint64(len(item.Value.Body) + entryOverhead)
	}
	return &Store[T]{
		disk:   disk,
		parse:  parse,
		memory: ttlcache.New(ttlcache.WithMaxCost(memoryBytes, cost)),
		seats:  map[string]seat[T]{},
	}
}

// Parse returns the entry of a record, and stores nothing.
func (s *Store[T]) Parse(record Record) (*Entry[T], error) {
	value, err := s.parse(record.Body)
	if err != nil {
		return nil, err
	}
	return &Entry[T]{record, value}, nil
}

// Get is [Store.GetAll] for one key. fetch receives the expired entry, or nil.
func (s *Store[T]) Get(ctx context.Context, key string, fetch func(context.Context, *Entry[T]) (*Entry[T], error)) Result[T] {
	return s.GetAll(ctx, []string{key}, func(ctx context.Context, _ []int) []Result[T] {
		entry, err := fetch(ctx, s.inMemory(key))
		return []Result[T]{{entry, err}}
	})[0]
}

// GetAll returns a result for each key. It calls fetch at most once, with the
// positions of the keys that are neither fresh nor being fetched already, and
// fetch returns a result for each of those.
func (s *Store[T]) GetAll(ctx context.Context, keys []string, fetch func(context.Context, []int) []Result[T]) []Result[T] {
	results := make([]Result[T], len(keys))
	var wanted []int
	for i, key := range keys {
		if results[i].Entry = s.newest(key); !results[i].Entry.fresh() {
			wanted = append(wanted, i)
		}
	}
	if wanted == nil {
		return results
	}
	seats := s.board(ctx, keys, wanted, fetch)
	defer s.leave(seats)
	for n, i := range wanted {
		if result := seats[n].await(ctx); result.Err == nil {
			results[i] = result
		} else {
			results[i].Err = result.Err
		}
	}
	return results
}

func (e *Entry[T]) fresh() bool { return e != nil && e.Fresh() }

func (s *Store[T]) inMemory(key string) *Entry[T] {
	if item := s.memory.Get(key); item != nil {
		return item.Value()
	}
	return nil
}

// newest looks on disk when memory has nothing fresh, since another process
// may have fetched the key.
func (s *Store[T]) newest(key string) *Entry[T] {
	held := s.inMemory(key)
	if held.fresh() {
		return held
	}
	record, ok := s.disk.read(key)
	if !ok || held != nil && !record.Fetched.After(held.Fetched) {
		return held
	}
	entry, err := s.Parse(record)
	if err != nil {
		return held
	}
	s.memory.Set(key, entry, ttlcache.NoTTL)
	return entry
}

// board finds each wanted key a seat, and starts a flight for those that have none.
func (s *Store[T]) board(ctx context.Context, keys []string, wanted []int, fetch func(context.Context, []int) []Result[T]) []seat[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := &flight[T]{done: make(chan struct{})}
	seats := make([]seat[T], len(wanted))
	var missing []int
	for n, i := range wanted {
		taken, ok := s.seats[keys[i]]
		if !ok {
			if seats[n].landed = s.inMemory(keys[i]); seats[n].landed.fresh() {
				continue
			}
			taken = seat[T]{flight: next, index: len(missing)}
			s.seats[keys[i]] = taken
			next.keys, missing = append(next.keys, keys[i]), append(missing, i)
		}
		taken.flight.waiting++
		seats[n] = taken
	}
	if missing != nil {
		ctx, next.cancel = context.WithCancel(context.WithoutCancel(ctx))
		go s.fly(next, func() []Result[T] { return fetch(ctx, missing) })
	}
	return seats
}

func (s *Store[T]) fly(f *flight[T], fetch func() []Result[T]) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic in a fetch", "cause", cause, "stack", string(debug.Stack()))
		}
		s.mu.Lock()
		s.vacate(f)
		s.mu.Unlock()
		close(f.done)
	}()
	results := fetch()
	for i, result := range results {
		if result.Err == nil {
			result.Entry.Key = f.keys[i]
			s.memory.Set(f.keys[i], result.Entry, ttlcache.NoTTL)
			s.disk.writeSoon(result.Entry.Record)
		}
	}
	f.results = results
}

func (at seat[T]) await(ctx context.Context) Result[T] {
	if at.flight == nil {
		return Result[T]{Entry: at.landed}
	}
	select {
	case <-at.flight.done:
		if at.flight.results == nil {
			return Result[T]{Err: errors.New("the server hit a bug")}
		}
		return at.flight.results[at.index]
	case <-ctx.Done():
		return Result[T]{Err: context.Cause(ctx)}
	}
}

func (s *Store[T]) leave(seats []seat[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, at := range seats {
		if at.flight == nil {
			continue
		}
		if at.flight.waiting--; at.flight.waiting == 0 {
			s.vacate(at.flight)
			at.flight.cancel()
		}
	}
}

// vacate lets no one else join f.
func (s *Store[T]) vacate(f *flight[T]) {
	for _, key := range f.keys {
		if s.seats[key].flight == f {
			delete(s.seats, key)
		}
	}
}
