package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/pkg/textenc"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/saved"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
)

const (
	// parallelCalls bounds each tool's connections, whose caches share the heap.
	parallelCalls = 32

	minHeap  common.Size = 8 << 20
	minValue common.Size = 1 << 10
	maxValue common.Size = 1e9 // SQLite's own
)

type server struct {
	settings
	databases database.Set
	// files guards the folders of --files, and is nil without any.
	files *safepath.Guard
	// saved is the last good content of the queries file, or nil.
	saved atomic.Pointer[saved.File]
}

func (s *server) start(ctx context.Context, rt *common.Runtime) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	csv, err := s.csvOptions(s.Encoding, "--encoding")
	if err != nil {
		return fmt.Errorf("--encoding: %w", err)
	}
	s.databases, err = database.Open(ctx, database.Config{
		Paths: slices.Concat(s.Paths, s.DBPaths), Write: s.Write, Create: s.Create, CSV: csv,
		Limits: engine.Limits{Heap: int64(s.MaxHeap), Value: int64(s.MaxValue)},
	})
	if err != nil {
		return err
	}
	if err = s.guardFiles(rt); err == nil {
		err = s.offerSaved(ctx, rt)
	}
	if err != nil {
		s.stop()
	}
	return err
}

func (s *server) guardFiles(rt *common.Runtime) (err error) {
	if len(s.Files) == 0 {
		return nil
	}
	// Even to read a database by another route would drop SQLite's locks on it.
	inUse, csvFiles := s.databases.Files()
	s.files, err = safepath.New(safepath.Config{
		Writable: s.Files, Names: s.Names,
		OwnFiles: slices.Concat(rt.OwnFiles(), csvFiles), Private: slices.Concat(rt.PrivateFiles(), inUse),
	})
	return err
}

func (s settings) csvOptions(encodingName, setting string) (csvfile.Options, error) {
	encoding, err := textenc.Lookup(encodingName)
	return csvfile.Options{Encoding: encoding, EncodingSetting: setting, MaxRowBytes: int(s.MaxValue)}, err
}

func (s settings) check() error {
	switch {
	case len(s.Paths)+len(s.DBPaths) == 0:
		return errors.New("name a database or a CSV file, as in: mcp-sqlite ~/data.db")
	case s.QueriesOnly && s.Queries == "":
		return errors.New("--queries-only needs --queries FILE")
	case s.MaxHeap < minHeap:
		return fmt.Errorf("--max-heap must be at least %s", minHeap)
	case s.MaxValue < minValue || s.MaxValue > maxValue:
		return fmt.Errorf("--max-value must be from %s to 1GB", minValue)
	}
	return nil
}

func (s *server) stop() { s.databases.Close() }

// builtIn completes the declaration of a tool that is not a saved query.
func builtIn(spec common.Spec) common.Spec {
	spec.Parallel, spec.DisabledBy = parallelCalls, []string{"--queries-only"}
	return spec
}

// nameDatabases spares the model a call to learn what database can be.
func (s *server) nameDatabases(spec *common.Spec) {
	if len(s.databases) > 1 {
		spec.Description += " Databases: " + strings.Join(s.databases.Names(), ", ") + "."
	}
}

// pick returns the database that a call names, and audits it.
func (s *server) pick(ctx context.Context, name string) (*database.Database, error) {
	db, err := s.databases.Pick(name)
	if err == nil {
		common.Audit(ctx, db.Name)
	}
	return db, err
}

// read runs work on a connection to the named database that cannot write.
func (s *server) read(ctx context.Context, name string, work func(*database.Reader) (common.Result, error)) (result common.Result, err error) {
	db, err := s.pick(ctx, name)
	if err != nil {
		return result, err
	}
	err = db.Read(ctx, func(r *database.Reader) (err error) {
		result, err = work(r)
		return err
	})
	return result, err
}

// readTable is [server.read] for work on one table, which it finds and audits.
func (s *server) readTable(ctx context.Context, databaseName, name string, work func(*database.Reader, schema.Table) (common.Result, error)) (common.Result, error) {
	return s.read(ctx, databaseName, func(r *database.Reader) (common.Result, error) {
		table, err := r.Table(name)
		if err != nil {
			return common.Result{}, err
		}
		common.Audit(ctx, table.Name)
		return work(r, table)
	})
}
