package engine

import (
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// An Error is SQLite's own report. It is the cause inside a coded error.
type Error struct {
	Message string
	// Offset is where in the SQL a statement failed to be prepared.
	Offset int
	code   int32
}

func (e *Error) Error() string { return e.Message }

// NeedsRecovery reports whether err comes of a write that was cut off, which
// only a connection that writes can roll back.
func NeedsRecovery(err error) bool {
	cause, ok := errors.AsType[*Error](err)
	return ok && cause.code == lib.SQLITE_READONLY_ROLLBACK
}

// keyFailure is all that SQLite says of a foreign key. Its code differs for RESTRICT.
const keyFailure = "FOREIGN KEY constraint failed"

// BreaksKey reports whether err is SQLite's own about a foreign key.
func BreaksKey(err error) bool {
	cause, ok := errors.AsType[*Error](err)
	return ok && cause.Message == keyFailure
}

// check turns a result code into an error that says what to try.
func (c *Conn) check(code int32) error {
	refusal := c.authorizer.refusal
	c.authorizer.refusal = nil
	if code == lib.SQLITE_OK {
		return nil
	}
	cause := &Error{code: code, Message: libc.GoString(lib.Xsqlite3_errstr(c.tls, code))}
	if c.db != 0 && lib.Xsqlite3_extended_errcode(c.tls, c.db) == code {
		cause.Message = libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.db))
		cause.Offset = max(0, int(lib.Xsqlite3_error_offset(c.tls, c.db)))
	}
	switch primary := code & 0xff; {
	case c.ctx.Err() != nil && (primary == lib.SQLITE_INTERRUPT || primary == lib.SQLITE_BUSY):
		return c.ctx.Err()
	case refusal != nil:
		return refusal
	case code == lib.SQLITE_READONLY_ROLLBACK:
		return fault.Unavailable.Errorf("a write to the database was cut off and must be rolled back (%w)", cause).
			Hint("Open it once with a program that may write, such as this server with --write")
	case code == lib.SQLITE_READONLY_DIRECTORY:
		return fault.Unavailable.Errorf("SQLite cannot keep its journal in the database's folder (%w)", cause).
			Hint("Make the folder writable; a database in WAL mode needs that even to be read")
	}
	return c.explain(cause)
}

func (c *Conn) explain(cause *Error) error {
	switch cause.code & 0xff {
	case lib.SQLITE_ERROR, lib.SQLITE_MISMATCH, lib.SQLITE_RANGE:
		if strings.HasPrefix(cause.Message, "cannot VACUUM") {
			return fault.Denied.Errorf("VACUUM is not allowed: %w", cause)
		}
		if cause.Message == "table sqlite_master may not be modified" {
			return fault.Denied.Errorf("%w", cause).
				Hint("Use CREATE, ALTER or DROP; where a dump makes a virtual table this way, create it and insert its rows in place of its inner tables")
		}
		return fault.InvalidArgument.Errorf("%w", cause)
	case lib.SQLITE_CONSTRAINT:
		return fault.Conflict.Errorf("%w", cause)
	case lib.SQLITE_BUSY, lib.SQLITE_LOCKED:
		return fault.Unavailable.Errorf("%w, still after %s", cause, LockWait).Hint("Another program or call is using it; call again")
	case lib.SQLITE_NOMEM:
		return fault.TooLarge.Errorf("%w: SQLite reached its limit of %s", cause, humanize.IBytes(uint64(c.options.Heap))).
			Hint("Ask for less at once, or have the operator raise --max-heap")
	case lib.SQLITE_TOOBIG:
		return fault.TooLarge.Errorf("%w: the limit is %s", cause, humanize.IBytes(uint64(c.options.Value))).
			Hint("Leave that value out, or have the operator raise --max-value")
	case lib.SQLITE_READONLY, lib.SQLITE_PERM, lib.SQLITE_AUTH:
		return fault.Denied.Errorf("%w", cause)
	case lib.SQLITE_CORRUPT:
		return fault.Unavailable.Errorf("%w", cause).Hint("The file is damaged; PRAGMA integrity_check says where")
	case lib.SQLITE_NOTADB:
		return fault.Unavailable.Errorf("%w", cause).Hint("It is encrypted, damaged or of another format")
	case lib.SQLITE_FULL, lib.SQLITE_IOERR:
		return fault.Unavailable.Errorf("%w", cause).Hint("Check the free space beside the database and in the temporary folder")
	case lib.SQLITE_CANTOPEN:
		return fault.Unavailable.Errorf("%w", cause).Hint("Check that it still exists and may be opened; in WAL mode its folder must be writable")
	}
	return fault.Internal.Errorf("%w", cause)
}
