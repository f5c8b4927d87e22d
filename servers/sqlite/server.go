package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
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
}

func (s *server) start(ctx context.Context, _ *common.Runtime) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	s.databases, err = database.Open(ctx, database.Config{
		Paths:  slices.Concat(s.Paths, s.DBPaths),
		Limits: engine.Limits{Heap: int64(s.MaxHeap), Value: int64(s.MaxValue)},
	})
	return err
}

func (s settings) check() error {
	switch {
	case len(s.Paths)+len(s.DBPaths) == 0:
		return errors.New("name a database or a CSV file, as in: mcp-sqlite ~/data.db")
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
	spec.Parallel = parallelCalls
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
