package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A Script is SQL that runs in one transaction.
type Script struct {
	SQL    string
	Params *Params
	// DryRun rolls back at the end.
	DryRun bool
	// Destructive allows the losses that [Outcome.Losses] would list.
	Destructive bool
	// Rows must read to its end each statement that has columns.
	Rows func(*engine.Stmt)
}

// An Outcome is what a script did.
type Outcome struct {
	Statements int64
	// Changed counts the statements' own rows, and Indirect those of triggers and cascades.
	Changed, Indirect int64
	LastRowID         int64
	// Losses describe each loss of a whole table or column.
	Losses []string
}

// CheckWritable fails if the database is never written.
func (db *Database) CheckWritable() error {
	if db.writing == nil {
		return fault.Denied.Errorf("the database %s is read-only", db.Name).Hint("%s", db.howToWrite())
	}
	return nil
}

// transact runs work in a transaction, on a connection of its own so that no
// temporary table or setting reaches a later call.
func (db *Database) transact(ctx context.Context, commit bool, work func(*engine.Conn) error) error {
	if err := db.CheckWritable(); err != nil {
		return err
	}
	select {
	case db.writing <- struct{}{}:
		defer func() { <-db.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	options := db.options
	options.Write = true
	conn, err := engine.Open(db.path, options)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Only a writer that closes last folds a write-ahead log into the database.
	defer db.readers.closeIdle()
	if err := conn.Within(ctx, func() error { return conn.Exec("BEGIN IMMEDIATE") }); err != nil {
		return err
	}
	err = conn.Within(ctx, func() error {
		if err := work(conn); err != nil {
			return err
		}
		if err := cmp.Or(ctx.Err(), conn.CheckDeferredKeys()); err != nil || !commit {
			return nameKey(ctx, conn, nil, err)
		}
		return conn.Exec("COMMIT")
	})
	if errors.Is(err, fault.Unavailable) {
		// After a full disk, SQLite leaves the rollback to the next read that may write.
		conn.Rollback()
		_ = conn.RefreshSchema()
	}
	return err
}

// Write applies all of a script or none of it.
func (db *Database) Write(ctx context.Context, script Script) (outcome Outcome, err error) {
	err = db.transact(ctx, !script.DryRun, func(c *engine.Conn) error { return script.run(ctx, c, &outcome) })
	return outcome, err
}

func (s Script) run(ctx context.Context, c *engine.Conn, outcome *Outcome) error {
	watch, keys := newLossWatch(c, outcome), keySwitch{conn: c}
	// A script may wrap itself in BEGIN and COMMIT, as dumps do.
	begun := false
	for stmt, err := range c.Script(s.SQL) {
		switch {
		case err != nil:
			return s.locate(nil, schema.Suggest(c, s.SQL, err))
		case stmt.Does(engine.Begin) && !begun, stmt.Does(engine.Commit) && begun:
			begun = !begun
			continue
		case stmt.Does(engine.KeysOn), stmt.Does(engine.KeysOff):
			if err := keys.turn(stmt.Does(engine.KeysOn)); err != nil {
				return err
			}
			continue
		case stmt.Does(engine.DeferKeys):
			if err := keys.remember(); err != nil {
				return err
			}
		}
		keys.observe(stmt)
		if err := s.runStatement(stmt, watch); err != nil {
			return s.locate(stmt, nameKey(ctx, c, stmt, err))
		}
		if outcome.Statements++; len(outcome.Losses) > 0 && !s.Destructive && !s.DryRun {
			return s.locate(stmt, fault.Denied.Errorf("this %s", outcome.Losses[0]).Hint("If that is meant, call again with destructive: true"))
		}
	}
	if begun {
		return engine.ErrTransaction
	}
	outcome.LastRowID = c.LastRowID()
	if err := s.Params.checkAllUsed(); err != nil {
		return err
	}
	return keys.check()
}

func (s Script) runStatement(stmt *engine.Stmt, watch *lossWatch) error {
	if err := s.Params.bind(stmt); err != nil {
		return err
	}
	if err := watch.before(stmt); err != nil {
		return err
	}
	if len(stmt.Columns()) > 0 {
		s.Rows(stmt)
	} else {
		for stmt.Next() { // ALTER TABLE can yield rows that have no columns
		}
	}
	if stmt.Err() != nil {
		return stmt.Err()
	}
	return watch.after(stmt)
}

// locate adds the line of the statement, or else of the error, if the script has several.
func (s Script) locate(stmt *engine.Stmt, err error) error {
	cause, isSQLite := errors.AsType[*engine.Error](err)
	switch {
	case stmt != nil && len(stmt.SQL) < len(s.SQL) && (stmt.Offset > 0 || sqltext.SkipBlank(s.SQL, len(stmt.SQL)) < len(s.SQL)):
		return fmt.Errorf("line %d, %.60q: %w", sqltext.Line(s.SQL, stmt.Offset), sqltext.OneLine(stmt.SQL), err)
	case stmt == nil && isSQLite && sqltext.Line(s.SQL, len(s.SQL)) > 1:
		return fmt.Errorf("line %d: %w", sqltext.Line(s.SQL, cause.Offset), err)
	}
	return err
}
