package engine

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// A Change is one row of the main database that is inserted, updated or deleted.
// The rows of a virtual table are not seen.
type Change struct {
	Verb Verb
	// Table is valid only while the change is being reported.
	Table []byte
	// Depth is 0 for a statement's own change, and more inside triggers and cascades.
	Depth int
}

// OnChange has report called before each change. It must not use the connection.
func (c *Conn) OnChange(report func(Change)) {
	c.onChange = report
	lib.Xsqlite3_preupdate_hook(c.tls, c.db, callback(reportChange), 0)
}

func reportChange(tls *libc.TLS, _, db uintptr, verb int32, schema, table uintptr, _, _ int64) {
	name := func(text uintptr) []byte { return libc.GoBytes(text, int(libc.Xstrlen(tls, text))) }
	if string(name(schema)) == "main" {
		connOf(db).onChange(Change{Verb(verb), name(table), int(lib.Xsqlite3_preupdate_depth(tls, db))})
	}
}

// Changes returns how many rows the last INSERT, UPDATE or DELETE itself changed.
func (c *Conn) Changes() int64 { return lib.Xsqlite3_changes64(c.tls, c.db) }

// LastRowID returns the rowid of the last inserted row, or 0.
func (c *Conn) LastRowID() int64 { return lib.Xsqlite3_last_insert_rowid(c.tls, c.db) }

// CheckDeferredKeys fails as COMMIT would on a deferred foreign key.
func (c *Conn) CheckDeferredKeys() error {
	lib.Xsqlite3_db_status(c.tls, c.db, lib.SQLITE_DBSTATUS_DEFERRED_FKS, c.out, c.out+wordBytes, 0)
	if libc.AtomicLoadPInt32(c.out) == 0 {
		return nil
	}
	return c.explain(&Error{code: lib.SQLITE_CONSTRAINT, Message: keyFailure})
}

// InTransaction reports whether a transaction is open.
func (c *Conn) InTransaction() bool { return lib.Xsqlite3_get_autocommit(c.tls, c.db) == 0 }

// Rollback ends the open transaction, if there is one.
func (c *Conn) Rollback() {
	if c.InTransaction() {
		_ = c.Exec("ROLLBACK") // on failure, closing the connection does it
	}
}
