// Package engine is a thin wrapper on SQLite's C interface, as translated to Go
// by modernc.org/sqlite. The database/sql driver cannot stop a query after its
// first row, keep dates as stored or prepare one statement alone.
//
// Start at [Open] and [Conn.Prepare]. authorizer.go says what SQL may never do.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

const (
	// LockWait is how long a statement waits for another connection's lock.
	LockWait = 5 * time.Second
	lockPoll = 2 * time.Millisecond
	// stepsPerCheck is how many instructions run between looks at the context.
	stepsPerCheck = 2000
	sortThreads   = 2
	wordBytes     = 8
)

// Limits bound what SQL may use.
type Limits struct {
	// Heap is shared by all connections of the process.
	Heap int64
	// Value is the size of the largest text, blob or row.
	Value int64
}

// Options say how to open a database.
type Options struct {
	Limits
	Write, Create bool
	// InMemory makes the path, which must start with a slash, the name of a
	// database that lives as long as one of its connections.
	InMemory bool
	// NoLinks refuses a path that passes through a symbolic link.
	NoLinks bool
	// RecordReads adds the columns that a statement reads to [Stmt.Actions].
	RecordReads bool
}

// A Conn is a connection. It serves one goroutine at a time.
type Conn struct {
	tls     *libc.TLS
	db      uintptr
	options Options
	// out is two words of C memory for results and variadic arguments.
	out uintptr

	ctx         context.Context
	lockedSince time.Time
	authorizer  authorizer
	onChange    func(Change)
	// kept is the last query, ready to run again.
	kept     *Stmt
	patterns patterns
}

// connections lets a callback find its Conn from SQLite's handle.
var connections sync.Map

func connOf(db uintptr) *Conn {
	c, _ := connections.Load(db)
	return c.(*Conn)
}

// initialize turns on the accounting that the heap limit needs.
var initialize = sync.OnceFunc(func() {
	lib.PatchIssue199()
	tls := libc.NewTLS()
	defer tls.Close()
	args := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, args)
	lib.Xsqlite3_config(tls, lib.SQLITE_CONFIG_MEMSTATUS, args)
	lib.Xsqlite3_initialize(tls)
})

// Open opens the database at an absolute path. It reads nothing yet.
func Open(path string, options Options) (*Conn, error) {
	initialize()
	c := &Conn{tls: libc.NewTLS(), options: options, ctx: context.Background()}
	c.out = c.tls.Alloc(2 * wordBytes)
	lib.Xsqlite3_hard_heap_limit64(c.tls, options.Heap)

	name, vfs := c.cString(path), uintptr(0)
	if options.InMemory {
		vfs = c.cString("memdb")
	}
	code := lib.Xsqlite3_open_v2(c.tls, name, c.out, options.flags(), vfs)
	c.free(name, vfs)
	c.db = libc.AtomicLoadPUintptr(c.out)
	err := c.check(code)
	if err == nil {
		connections.Store(c.db, c)
		err = c.configure()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (o Options) flags() int32 {
	flags := int32(lib.SQLITE_OPEN_NOMUTEX | lib.SQLITE_OPEN_EXRESCODE)
	switch {
	case o.Create:
		flags |= lib.SQLITE_OPEN_READWRITE | lib.SQLITE_OPEN_CREATE
	case o.Write:
		flags |= lib.SQLITE_OPEN_READWRITE
	default:
		flags |= lib.SQLITE_OPEN_READONLY
	}
	if o.NoLinks {
		flags |= lib.SQLITE_OPEN_NOFOLLOW
	}
	return flags
}

func (c *Conn) configure() error {
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_ATTACHED, 0)
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_LENGTH, int32(c.options.Value))
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_WORKER_THREADS, sortThreads)
	lib.Xsqlite3_progress_handler(c.tls, c.db, stepsPerCheck, callback(isCancelled), c.db)
	return errors.Join(
		c.setOption(lib.SQLITE_DBCONFIG_DEFENSIVE, true),
		c.EnforceKeys(true),
		c.check(lib.Xsqlite3_busy_handler(c.tls, c.db, callback(awaitLock), c.db)),
		c.check(lib.Xsqlite3_set_authorizer(c.tls, c.db, callback(authorize), c.db)),
		c.addFunctions(),
	)
}

func (c *Conn) setOption(option int32, on bool) error {
	return c.check(lib.Xsqlite3_db_config(c.tls, c.db, option, libc.VaList(c.out, libc.Bool32(on), uintptr(0))))
}

// EnforceKeys turns foreign keys on or off. Unlike the pragma, it works inside a transaction.
func (c *Conn) EnforceKeys(on bool) error { return c.setOption(lib.SQLITE_DBCONFIG_ENABLE_FKEY, on) }

// Close rolls back what is not committed. All statements must be closed.
func (c *Conn) Close() {
	c.kept.free()
	connections.Delete(c.db)
	lib.Xsqlite3_close_v2(c.tls, c.db)
	c.tls.Free(2 * wordBytes)
	c.tls.Close()
}

// Within runs work, whose statements stop when ctx ends.
func (c *Conn) Within(ctx context.Context, work func() error) error {
	outer := c.ctx
	c.ctx = ctx
	// The progress handler misses long single instructions, such as count(*).
	// An interrupt reaches those, but is lost if it comes between statements.
	interrupted := make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		tls := libc.NewTLS()
		defer tls.Close()
		lib.Xsqlite3_interrupt(tls, c.db)
	})
	defer func() {
		if !disarm() {
			<-interrupted
		}
		c.ctx = outer
	}()
	return work()
}

// HasMoved reports whether the file was replaced or removed since it was opened.
func (c *Conn) HasMoved() bool {
	code := lib.Xsqlite3_file_control(c.tls, c.db, 0, lib.SQLITE_FCNTL_HAS_MOVED, c.out)
	return code == lib.SQLITE_OK && libc.AtomicLoadPInt32(c.out) != 0
}

// RefreshSchema notices others' changes to the schema, as only running a statement does.
func (c *Conn) RefreshSchema() error { return c.Exec("SELECT 1 FROM sqlite_schema LIMIT 1") }

// HasTable reports whether a table, not a view, has this name.
func (c *Conn) HasTable(name string) bool {
	table := c.cString(name)
	defer c.free(table)
	return lib.Xsqlite3_table_column_metadata(c.tls, c.db, 0, table, 0, 0, 0, 0, 0, 0) == lib.SQLITE_OK
}

func isCancelled(_ *libc.TLS, db uintptr) int32 {
	return libc.Bool32(connOf(db).ctx.Err() != nil)
}

func awaitLock(_ *libc.TLS, db uintptr, attempt int32) int32 {
	c := connOf(db)
	if attempt == 0 {
		c.lockedSince = time.Now()
	}
	time.Sleep(lockPoll)
	return libc.Bool32(c.ctx.Err() == nil && time.Since(c.lockedSince) < LockWait)
}

// callback returns a top-level function as the translated code's function pointer.
func callback[F any](function F) uintptr {
	return *(*uintptr)(unsafe.Pointer(&function))
}

// cString copies text to C memory, which the caller must free.
func (c *Conn) cString(text string) uintptr {
	p, err := libc.CString(text)
	if err != nil {
		panic(fmt.Errorf("out of memory: %w", err))
	}
	return p
}

func (c *Conn) free(pointers ...uintptr) {
	for _, p := range pointers {
		libc.Xfree(c.tls, p)
	}
}
