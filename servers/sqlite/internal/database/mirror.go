package database

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A mirror keeps CSV files as the tables of a temporary database. A change
// makes a new snapshot, so that queries on the old one hold nothing up.
type mirror struct {
	// ctx is the server's, since a load outlives the call that needed it.
	ctx     context.Context
	stop    context.CancelFunc
	paths   []string
	csv     csvfile.Options
	options engine.Options
	scratch scratch

	mu      sync.Mutex
	current *snapshot
	loading *load
}

type load struct {
	done chan struct{}
	err  error
}

// A snapshot is the files as they were at one time.
type snapshot struct {
	readers *pool
	tables  []CSVTable
	// users counts the calls that hold it, which keep its file from being removed.
	users sync.WaitGroup
}

func (s *snapshot) exists() bool {
	_, err := os.Stat(s.readers.path) // systems clean their temporary folders
	return err == nil
}

// acquire returns a snapshot that is no older than the call. The caller ends with users.Done.
func (m *mirror) acquire(ctx context.Context) (*snapshot, error) {
	for fresh := false; ; {
		m.mu.Lock()
		if s := m.current; s != nil && (fresh || s.exists() && !slices.ContainsFunc(s.tables, func(t CSVTable) bool { return !t.isCurrent() })) {
			s.users.Add(1)
			m.mu.Unlock()
			return s, nil
		}
		if fresh = m.loading == nil; fresh {
			m.loading = &load{done: make(chan struct{})}
			go m.reload(m.loading, m.current)
		}
		loading := m.loading
		m.mu.Unlock()
		select {
		case <-loading.done:
		case <-ctx.Done():
			return nil, fault.Timeout.Errorf("the CSV files are still being read").Hint("That goes on, so call again")
		}
		if loading.err != nil {
			return nil, loading.err
		}
	}
}

func (m *mirror) reload(l *load, old *snapshot) {
	next, err := m.build(old)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err == nil {
		m.current = next
		go old.discard()
	}
	m.loading, l.err = nil, err
	close(l.done)
}

func (s *snapshot) discard() {
	if s != nil {
		s.users.Wait()
		s.readers.retire()
		_ = os.Remove(s.readers.path) // its folder goes when the server stops
	}
}

// build reads the files that have changed, and copies the other tables from old.
func (m *mirror) build(old *snapshot) (_ *snapshot, err error) {
	path, err := m.scratch.newFile()
	if err != nil {
		return nil, fault.Unavailable.Errorf("cannot make a temporary database for the CSV files: %w", err)
	}
	next := &snapshot{readers: &pool{path: path, options: m.options}, tables: make([]CSVTable, len(m.paths))}
	defer func() {
		if err != nil {
			next.discard()
		}
	}()
	kept := make([]bool, len(m.paths))
	for i := 0; old != nil && i < len(kept); i++ {
		kept[i] = old.exists() && old.tables[i].isCurrent()
	}
	if slices.Contains(kept, true) {
		if err := old.readers.use(m.ctx, func(c *engine.Conn) error { return c.CopyTo(path, func(int, int) {}) }); err != nil {
			return nil, err
		}
	}
	conn, err := engine.Open(path, engine.Options{Limits: m.options.Limits, Write: true})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.DisableJournal(); err != nil {
		return nil, err
	}
	for i, name := range m.tableNames() {
		if kept[i] {
			next.tables[i] = old.tables[i]
		} else if next.tables[i], err = m.load(conn, name, m.paths[i]); err != nil {
			return nil, err
		}
	}
	return next, nil
}

func (m *mirror) tableNames() []string {
	names := make([]string, len(m.paths))
	for i, path := range m.paths {
		names[i] = TableName(path)
	}
	return sqltext.Distinct(names)
}

// hasFile reports whether name is that of one of the files, or of its table.
func (m *mirror) hasFile(name string) bool {
	return slices.ContainsFunc(m.paths, func(path string) bool {
		return name == path || name == filepath.Base(path) || strings.EqualFold(name, TableName(path))
	})
}

// load returns an error only if the fault is not the file's.
func (m *mirror) load(conn *engine.Conn, name, path string) (CSVTable, error) {
	table := CSVTable{Name: name, path: path}
	if err := conn.Exec("DROP TABLE IF EXISTS " + sqltext.Quote(name) + "; BEGIN"); err != nil {
		return table, err
	}
	defer conn.Rollback()
	err := table.fill(m.ctx, conn, m.csv)
	switch {
	case err == nil:
		return table, conn.Exec("COMMIT")
	case errors.Is(err, fault.Unavailable) || m.ctx.Err() != nil:
		return table, err
	}
	if _, inSQLite := errors.AsType[*engine.Error](err); inSQLite {
		table.read = nil // such as the heap limit, which another call may have reached
	}
	table.Err = fmt.Errorf("%s: %w", filepath.Base(path), err)
	return table, nil
}

func (m *mirror) close() {
	m.stop()
	m.mu.Lock()
	loading := m.loading
	m.mu.Unlock()
	if loading != nil {
		<-loading.done
	}
	if m.current != nil {
		m.current.readers.retire()
	}
	m.scratch.remove()
}
