package engine

import (
	"slices"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Verb is a kind of [Action].
type Verb int32

// The verbs that are recorded.
const (
	Read        Verb = lib.SQLITE_READ
	Insert      Verb = lib.SQLITE_INSERT
	Update      Verb = lib.SQLITE_UPDATE
	Delete      Verb = lib.SQLITE_DELETE
	CreateTable Verb = lib.SQLITE_CREATE_TABLE
	DropTable   Verb = lib.SQLITE_DROP_TABLE
	AlterTable  Verb = lib.SQLITE_ALTER_TABLE
	Pragma      Verb = lib.SQLITE_PRAGMA
	// Begin and Commit are prepared on a connection that writes, but never run.
	Begin  Verb = -1
	Commit Verb = -2
	// KeysOn and KeysOff are PRAGMA foreign_keys, which does nothing by itself. See [Conn.EnforceKeys].
	KeysOn  Verb = -3
	KeysOff Verb = -4
	// DeferKeys is PRAGMA defer_foreign_keys. Turned off again, it forgets the keys that were broken.
	DeferKeys Verb = -5
	// ignored is a pragma that is accepted and does nothing.
	ignored Verb = -6
)

// An Action is something that a statement will do in the main database.
type Action struct {
	Verb  Verb
	Table string
	// Column is the one that is read or dropped.
	Column string
	// Direct is set on an insert, update or delete that is not a trigger's.
	Direct bool
}

var (
	// lookupPragmas only report on what their argument names.
	lookupPragmas = []string{
		"foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
		"integrity_check", "quick_check", "table_info", "table_list", "table_xinfo",
	}
	// statusPragmas only report as long as they have no argument.
	statusPragmas = []string{
		"application_id", "auto_vacuum", "collation_list", "compile_options", "data_version", "database_list",
		"defer_foreign_keys", "encoding", "foreign_keys", "freelist_count", "function_list", "journal_mode",
		"module_list", "page_count", "page_size", "schema_version", "synchronous", "user_version",
	}
	// writablePragmas are undone with the transaction that sets them.
	writablePragmas = []string{"application_id", "user_version"}
)

// An authorizer sees each part of a statement while it is prepared.
type authorizer struct {
	// trusted is set while the server's own SQL runs.
	trusted bool
	// actions is where to record, or nil.
	actions *[]Action
	refusal error
}

func authorize(_ *libc.TLS, db uintptr, code int32, first, second, schema, trigger uintptr) int32 {
	c := connOf(db)
	a := &c.authorizer
	if a.trusted {
		return lib.SQLITE_OK
	}
	var action Action
	var refusal error
	switch verb := Verb(code); verb {
	case lib.SQLITE_ATTACH, lib.SQLITE_DETACH:
		refusal = fault.Denied.Errorf("ATTACH, DETACH and VACUUM are not allowed, since they reach other files")
	case lib.SQLITE_TRANSACTION, lib.SQLITE_SAVEPOINT:
		action.Verb, refusal = c.judgeTransaction(verb, libc.GoString(first))
	case Pragma:
		action.Verb, refusal = c.judgePragma(strings.ToLower(libc.GoString(first)), second)
	case Read:
		if c.options.RecordReads {
			action = Action{Verb: Read, Table: libc.GoString(first), Column: libc.GoString(second)}
		}
	case AlterTable:
		if libc.GoString(first) == "main" {
			action = Action{Verb: AlterTable, Table: libc.GoString(second), Column: libc.GoString(schema)}
		}
	case lib.SQLITE_DROP_VTABLE:
		verb = DropTable
		fallthrough
	case Insert, Update, Delete, CreateTable, DropTable:
		if libc.GoString(schema) == "main" {
			action = Action{Verb: verb, Table: libc.GoString(first), Direct: trigger == 0}
		}
	}
	if refusal != nil {
		a.refusal = refusal
		return lib.SQLITE_DENY
	}
	if a.actions != nil && action.Verb != 0 {
		*a.actions = append(*a.actions, action)
	}
	if action.Verb == KeysOn || action.Verb == KeysOff || action.Verb == ignored {
		return lib.SQLITE_IGNORE
	}
	return lib.SQLITE_OK
}

// ErrTransaction refuses SQL that would take over a call's transaction.
var ErrTransaction = fault.Denied.Errorf("each call is one transaction of its own, so SQL cannot leave one open, end it or roll it back").
	Hint("Send statements that belong together as one script, without BEGIN, COMMIT, ROLLBACK or SAVEPOINT")

func (c *Conn) judgeTransaction(verb Verb, operation string) (Verb, error) {
	switch {
	case !c.options.Write || verb == lib.SQLITE_SAVEPOINT || operation == "ROLLBACK":
		return 0, ErrTransaction
	case operation == "BEGIN":
		return Begin, nil
	}
	return Commit, nil
}

func (c *Conn) judgePragma(name string, argument uintptr) (Verb, error) {
	switch {
	case slices.Contains(lookupPragmas, name), argument == 0 && slices.Contains(statusPragmas, name):
		return Pragma, nil
	case c.options.Write && slices.Contains(writablePragmas, name):
		return Pragma, nil
	case c.options.Write && name == "defer_foreign_keys":
		return DeferKeys, nil
	case c.options.Write && name == "foreign_keys":
		if slices.Contains([]string{"1", "on", "true", "yes"}, strings.ToLower(libc.GoString(argument))) {
			return KeysOn, nil
		}
		return KeysOff, nil
	case c.options.Write && name == "writable_schema" && argument != 0:
		return ignored, nil // dumps set it around sqlite_sequence, which does not need it
	case slices.Contains(statusPragmas, name):
		return 0, fault.Denied.Errorf("PRAGMA %s can be read here, but not set", name)
	}
	return 0, fault.Denied.Errorf("PRAGMA %.40s is not allowed", name).
		Hint("These are: %s", strings.Join(slices.Concat(lookupPragmas, statusPragmas), ", "))
}
