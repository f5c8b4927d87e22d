package engine

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// A Stmt is a prepared statement. Read its rows with [Stmt.Next].
type Stmt struct {
	// SQL is the statement's text, which starts at Offset in what was prepared.
	SQL     string
	Offset  int
	Actions []Action

	conn                *Conn
	handle              uintptr
	controlsTransaction bool
	// keptAs is the SQL by which [Conn.PrepareQuery] finds it again, or "".
	keptAs string
	// bound is C memory that holds the bound texts.
	bound     uintptr
	boundSize int
	row       []Value
	err       error
}

// Close ends the statement, which may be nil.
func (s *Stmt) Close() {
	if s == nil || s.keptAs == "" || s.err != nil || s.boundSize > maxKeptBytes {
		s.free()
		return
	}
	lib.Xsqlite3_reset(s.conn.tls, s.handle)
	s.conn.kept.free()
	s.conn.kept, s.row = s, nil // after a change to the schema, the columns can differ
}

func (s *Stmt) free() {
	if s != nil {
		lib.Xsqlite3_finalize(s.conn.tls, s.handle)
		lib.Xsqlite3_free(s.conn.tls, s.bound)
	}
}

// OnlyReads reports whether running the statement writes nothing.
func (s *Stmt) OnlyReads() bool {
	tls := s.conn.tls
	return lib.Xsqlite3_stmt_readonly(tls, s.handle) != 0 || lib.Xsqlite3_stmt_isexplain(tls, s.handle) != 0 ||
		// SQLite counts a bare PRAGMA journal_mode as a write.
		!s.conn.options.Write && len(s.Actions) == 1 && s.Does(Pragma) && s.SQL[0]|' ' == 'p'
}

// Explain turns the statement into its EXPLAIN QUERY PLAN.
func (s *Stmt) Explain() error {
	const queryPlan = 2
	return s.conn.check(lib.Xsqlite3_stmt_explain(s.conn.tls, s.handle, queryPlan))
}

// Parameters returns each parameter's name with its prefix, or "" for a bare ?.
func (s *Stmt) Parameters() []string {
	names := make([]string, lib.Xsqlite3_bind_parameter_count(s.conn.tls, s.handle))
	for i := range names {
		names[i] = libc.GoString(lib.Xsqlite3_bind_parameter_name(s.conn.tls, s.handle, int32(i+1)))
	}
	return names
}

// Columns returns the names of the result's columns.
func (s *Stmt) Columns() []string {
	names := make([]string, lib.Xsqlite3_column_count(s.conn.tls, s.handle))
	for i := range names {
		names[i] = libc.GoString(lib.Xsqlite3_column_name(s.conn.tls, s.handle, int32(i)))
	}
	return names
}

// Bind rewinds the statement and gives all its parameters a copy of these values.
func (s *Stmt) Bind(values []Value) error {
	if len(values) == 0 {
		return nil
	}
	tls := s.conn.tls
	lib.Xsqlite3_reset(tls, s.handle)
	size := 1 // even an empty text needs an address
	for i := range values {
		size += len(values[i].Bytes)
	}
	if size > s.boundSize {
		lib.Xsqlite3_free(tls, s.bound)
		if s.bound, s.boundSize = lib.Xsqlite3_malloc64(tls, uint64(size)), size; s.bound == 0 {
			s.boundSize = 0
			return s.conn.check(lib.SQLITE_NOMEM)
		}
	}
	memory, used := libc.GoBytes(s.bound, size), 0
	for i := range values {
		var code int32
		switch v, at := &values[i], int32(i+1); v.Kind {
		case Null:
			code = lib.Xsqlite3_bind_null(tls, s.handle, at)
		case Integer:
			code = lib.Xsqlite3_bind_int64(tls, s.handle, at, v.Int)
		case Real:
			code = lib.Xsqlite3_bind_double(tls, s.handle, at, v.Real)
		case Text:
			code = lib.Xsqlite3_bind_text(tls, s.handle, at, s.bound+uintptr(used), int32(len(v.Bytes)), lib.SQLITE_STATIC)
		case Blob:
			code = lib.Xsqlite3_bind_blob(tls, s.handle, at, s.bound+uintptr(used), int32(len(v.Bytes)), lib.SQLITE_STATIC)
		}
		if code != lib.SQLITE_OK {
			return s.conn.check(code)
		}
		used += copy(memory[used:], values[i].Bytes)
	}
	return nil
}

// Rewind lets the statement run again with the same values, even after an error.
func (s *Stmt) Rewind() {
	lib.Xsqlite3_reset(s.conn.tls, s.handle)
	s.err = nil
}

// Next runs the statement to its next row. After false, see [Stmt.Err].
func (s *Stmt) Next() bool {
	if s.controlsTransaction {
		s.err = ErrTransaction
	}
	if s.err != nil {
		return false
	}
	code := lib.Xsqlite3_step(s.conn.tls, s.handle)
	if code != lib.SQLITE_ROW && code != lib.SQLITE_DONE {
		s.err = s.conn.check(code)
	}
	return code == lib.SQLITE_ROW
}

// Err returns what stopped the statement, or nil if nothing has.
func (s *Stmt) Err() error { return s.err }

// Row returns the current row, which is valid until the next call of Next.
func (s *Stmt) Row() []Value {
	tls := s.conn.tls
	if s.row == nil {
		s.row = make([]Value, lib.Xsqlite3_column_count(tls, s.handle))
	}
	for i := range s.row {
		if !s.row[i].load(tls, lib.Xsqlite3_column_value(tls, s.handle, int32(i))) {
			s.err = s.conn.check(lib.SQLITE_NOMEM)
		}
	}
	return s.row
}

// RowBytes returns the size of the texts and blobs that [Stmt.Row] last returned.
// It fails above the limit of a stored row, for a caller that must copy them all.
func (s *Stmt) RowBytes() (size int, err error) {
	for i := range s.row {
		size += len(s.row[i].Bytes)
	}
	if int64(size) > s.conn.options.Value {
		return 0, s.conn.explain(&Error{code: lib.SQLITE_TOOBIG, Message: "a row of the result is too big"})
	}
	return size, nil
}
