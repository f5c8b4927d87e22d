package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

func isCSV(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab"}, strings.ToLower(filepath.Ext(path)))
}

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

// A CSVTable is a table that comes from a file.
type CSVTable struct {
	Name  string
	Notes []csvfile.Note
	// Err says why the file could not be read, and the table does not exist.
	Err error

	path string
	// read is the file when it was read, or nil if that must be done again.
	read fs.FileInfo
}

func (t CSVTable) isCurrent() bool {
	now, err := os.Stat(t.path)
	if t.read == nil {
		return err != nil && t.Err != nil
	}
	return err == nil && now.Size() == t.read.Size() && now.ModTime().Equal(t.read.ModTime()) && now.Mode() == t.read.Mode() && os.SameFile(now, t.read)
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

// TableName returns the name of the table for a file: Sales_2024 for "Sales 2024.csv".
func TableName(path string) string { return sqltext.Words(stem(path)) }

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

func (t *CSVTable) fill(ctx context.Context, conn *engine.Conn, options csvfile.Options) (err error) {
	if err := checkRegular(t.path, "Its table returns when it does"); err != nil {
		return err
	}
	if t.read, err = settledInfo(t.path); err != nil {
		return err
	}
	file, err := os.Open(t.path)
	if err != nil {
		t.read = nil // another program may hold it for now
		return err
	}
	defer file.Close()
	source, err := csvfile.Inspect(ctx, file, options)
	if err != nil {
		return err
	}
	t.Notes = source.Notes
	return Import{Table: t.Name, Source: source}.run(ctx, conn)
}

// settledInfo describes a file once its clock has ticked since the last write,
// so that any later write shows in the time.
func settledInfo(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second // FAT's
	}
	if age := time.Since(info.ModTime()); age >= 0 {
		time.Sleep(tick - age)
	}
	return info, nil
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
