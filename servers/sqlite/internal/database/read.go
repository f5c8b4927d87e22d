package database

import (
	"context"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
)

// A Reader is a connection that cannot write. The file is open read-only, no
// other can be attached, the authorizer refuses what would change that, and
// [Reader.Query] refuses a statement that writes. Each alone has a hole.
type Reader struct {
	*engine.Conn
	db *Database
}

// Read runs work, whose statements stop when ctx ends.
func (db *Database) Read(ctx context.Context, work func(*Reader) error) error {
	return db.readers.use(ctx, func(conn *engine.Conn) error { return work(&Reader{Conn: conn, db: db}) })
}

// Prepare prepares one statement of any kind, without running it.
func (r *Reader) Prepare(sql string) (*engine.Stmt, error) {
	stmt, err := r.Conn.Prepare(sql)
	if err != nil {
		return nil, schema.Suggest(r.Conn, sql, err)
	}
	return stmt, nil
}

// Query prepares one statement that only reads, and binds params. The caller closes it.
func (r *Reader) Query(sql string, params *Params) (*engine.Stmt, error) {
	stmt, err := r.Prepare(sql)
	if err != nil {
		return nil, err
	}
	if !stmt.OnlyReads() {
		err = fault.Denied.Errorf("this statement writes, and the tool only reads").Hint("%s", r.db.howToWrite())
	} else {
		err = params.BindAll(stmt)
	}
	if err != nil {
		stmt.Close()
		return nil, err
	}
	return stmt, nil
}

func (db *Database) howToWrite() string {
	if db.writing == nil {
		return "The server was started without --write"
	}
	return "Use write_query"
}
