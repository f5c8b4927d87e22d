package engine

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// maxKeptBytes bounds the memory that an idle connection holds for its last query.
const maxKeptBytes = 16 << 10

// dumpSequence is a line of the sqlite3 shell's dumps that scripts pass over.
// SQLite refuses the name, and has made the table by then.
const dumpSequence = "CREATE TABLE IF NOT EXISTS sqlite_sequence(name,seq);"

var errNoStatement = fault.InvalidArgument.Errorf("the query holds no SQL statement")

// Prepare prepares SQL that must be one statement. The caller closes it.
func (c *Conn) Prepare(sql string) (*Stmt, error) {
	text, err := c.sqlString(sql)
	if err != nil {
		return nil, err
	}
	defer c.free(text)
	stmt, err := c.prepareAt(text, sql, 0)
	if err != nil {
		return nil, err
	}
	if sqltext.SkipBlank(sql, stmt.Offset+len(stmt.SQL)) < len(sql) {
		stmt.Close()
		return nil, fault.Denied.Errorf("the query holds more than one statement").Hint("Send one in each call")
	}
	return stmt, nil
}

// Script prepares each statement after the one before it has run, and closes
// it when the loop moves on. An error ends the sequence.
func (c *Conn) Script(sql string) iter.Seq2[*Stmt, error] {
	return func(yield func(*Stmt, error) bool) {
		text, err := c.sqlString(sql)
		if err != nil {
			yield(nil, err)
			return
		}
		defer c.free(text)
		for offset, more := 0, true; more; {
			stmt, err := c.prepareAt(text, sql, offset)
			if err != nil {
				yield(nil, err)
				return
			}
			offset = sqltext.SkipBlank(sql, stmt.Offset+len(stmt.SQL))
			if strings.HasPrefix(sql[offset:], dumpSequence) {
				offset = sqltext.SkipBlank(sql, offset+len(dumpSequence))
			}
			func() {
				defer stmt.Close()
				more = yield(stmt, nil) && offset < len(sql)
			}()
		}
	}
}

// Exec runs the server's own SQL, which the authorizer does not restrict.
func (c *Conn) Exec(sql string) error {
	text, err := c.sqlString(sql)
	if err != nil {
		return err
	}
	defer c.free(text)
	c.authorizer.trusted = true
	defer func() { c.authorizer.trusted = false }()
	return c.check(lib.Xsqlite3_exec(c.tls, c.db, text, 0, 0, 0))
}

// Each runs one statement and calls visit with each row.
func (c *Conn) Each(sql string, visit func(row []Value), args ...Value) error {
	stmt, err := c.Prepare(sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	if err := stmt.Bind(args); err != nil {
		return err
	}
	for stmt.Next() {
		visit(stmt.Row())
	}
	return stmt.Err()
}

// Int returns the integer that a statement yields, or 0 if it yields no row.
func (c *Conn) Int(sql string, args ...Value) (n int64, err error) {
	err = c.Each(sql, func(row []Value) { n = row[0].Int }, args...)
	return n, err
}

// PrepareQuery is [Conn.Prepare] for SQL that may well come again, as the next
// page or with other parameters. Closing it keeps it for that.
func (c *Conn) PrepareQuery(sql string) (stmt *Stmt, err error) {
	if stmt = c.kept; stmt != nil && stmt.keptAs == sql {
		c.kept = nil
		return stmt, nil
	}
	// A pragma or a plan is settled while it is prepared, and quoted names are checked only then.
	if stmt, err = c.Prepare(sql); err == nil && len(sql) <= maxKeptBytes && !stmt.Does(Pragma) && lib.Xsqlite3_stmt_isexplain(c.tls, stmt.handle) == 0 &&
		!strings.Contains(sql, `"`) {
		stmt.keptAs = sql
	}
	return stmt, err
}

func (c *Conn) sqlString(sql string) (uintptr, error) {
	if strings.IndexByte(sql, 0) >= 0 {
		return 0, fault.InvalidArgument.Errorf("the SQL holds a NUL character").Hint("Pass such text as a parameter")
	}
	return c.cString(sql), nil
}

// prepareAt prepares the first statement from offset on. text is sql in C memory.
func (c *Conn) prepareAt(text uintptr, sql string, offset int) (*Stmt, error) {
	offset = sqltext.SkipBlank(sql, offset)
	stmt := &Stmt{conn: c, Offset: offset}
	c.authorizer.actions = &stmt.Actions
	handle, length, err := c.compile(text + uintptr(offset))
	c.authorizer.actions = nil
	if err == nil && handle == 0 {
		return nil, errNoStatement
	}
	if err == nil {
		stmt.handle, stmt.SQL = handle, sql[offset:offset+length]
		err = c.checkQuotedNames(stmt.SQL)
	}
	if err != nil {
		stmt.Close()
		if cause, ok := errors.AsType[*Error](err); ok {
			cause.Offset += offset
		}
		return nil, err
	}
	stmt.controlsTransaction = stmt.Does(Begin) || stmt.Does(Commit)
	return stmt, nil
}

func (c *Conn) compile(text uintptr) (handle uintptr, length int, err error) {
	if err := c.check(lib.Xsqlite3_prepare_v3(c.tls, c.db, text, -1, 0, c.out, c.out+wordBytes)); err != nil {
		return 0, 0, err
	}
	return libc.AtomicLoadPUintptr(c.out), int(libc.AtomicLoadPUintptr(c.out+wordBytes) - text), nil
}

// checkQuotedNames fails on a "name" that names nothing, which SQLite would take
// as text. SQLite's own switch for this also breaks the views that rely on it.
func (c *Conn) checkQuotedNames(sql string) error {
	strict := sqltext.WithStrictNames(sql)
	if strict == sql {
		return nil
	}
	text := c.cString(strict)
	defer c.free(text)
	handle, _, err := c.compile(text)
	lib.Xsqlite3_finalize(c.tls, handle)
	return err
}

// Does reports whether one of the statement's actions has this verb.
func (s *Stmt) Does(verb Verb) bool {
	return slices.ContainsFunc(s.Actions, func(a Action) bool { return a.Verb == verb })
}
