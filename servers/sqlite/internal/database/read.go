package database

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A Reader is a connection that cannot write. The file is open read-only, no
// other can be attached, the authorizer refuses what would change that, and
// [Reader.Query] refuses a statement that writes. Each alone has a hole.
type Reader struct {
	*engine.Conn
	Database *Database
	// CSVTables are the files of the CSV database, with those that could not be read.
	CSVTables []CSVTable
}

// Read runs work, whose statements stop when ctx ends.
func (db *Database) Read(ctx context.Context, work func(*Reader) error) error {
	readers, reader := db.readers, &Reader{Database: db}
	if db.mirror != nil {
		files, err := db.mirror.acquire(ctx)
		if err != nil {
			return err
		}
		defer files.users.Done()
		readers, reader.CSVTables = files.readers, files.tables
	}
	run := func(conn *engine.Conn) error {
		reader.Conn = conn
		return work(reader)
	}
	err := readers.use(ctx, run)
	if engine.NeedsRecovery(err) && db.writing != nil && db.transact(ctx, false, func(*engine.Conn) error { return nil }) == nil {
		return readers.use(ctx, run)
	}
	return err
}

// Explain adds to an error in preparing sql what was meant, or why a table is missing.
func (r *Reader) Explain(sql string, err error) error {
	if unread := r.csvTable(schema.MissingTable(err)).Err; unread != nil {
		return unread
	}
	return schema.Suggest(r.Conn, sql, err)
}

// Query prepares one statement that only reads, and binds params. The caller closes it.
func (r *Reader) Query(sql string, params *Params) (*engine.Stmt, error) {
	stmt, err := r.PrepareQuery(sql)
	if err != nil {
		return nil, r.Explain(sql, err)
	}
	if !stmt.OnlyReads() {
		err = fault.Denied.Errorf("this statement writes, and the tool only reads").Hint("%s", r.Database.howToWrite())
	} else {
		err = params.BindAll(stmt)
	}
	if err != nil {
		stmt.Close()
		return nil, err
	}
	return stmt, nil
}

// Table returns the table or view with a name.
func (r *Reader) Table(name string) (schema.Table, error) {
	if unread := r.csvTable(name).Err; unread != nil {
		return schema.Table{}, unread
	}
	return schema.Find(r.Conn, name)
}

func (r *Reader) csvTable(name string) CSVTable {
	if i := slices.IndexFunc(r.CSVTables, func(t CSVTable) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return r.CSVTables[i]
	}
	return CSVTable{}
}

// Notes says how a table's CSV file was read.
func (r *Reader) Notes(table string) []string { return NoteTexts(table, r.csvTable(table).Notes) }

// Warnings returns the notes without which a statement's result could mislead.
func (r *Reader) Warnings(stmt *engine.Stmt) []string { return r.warnings(stmt.Actions) }

// ColumnWarnings returns those that bear on one column of a table.
func (r *Reader) ColumnWarnings(table, column string) []string {
	return r.warnings([]engine.Action{{Table: table, Column: column}})
}

func (r *Reader) warnings(reads []engine.Action) (warnings []string) {
	for _, table := range r.CSVTables {
		bears := func(note csvfile.Note) bool {
			return note.Warns && slices.ContainsFunc(reads, func(a engine.Action) bool {
				return strings.EqualFold(a.Table, table.Name) && (note.Column == "" || strings.EqualFold(a.Column, note.Column))
			})
		}
		notes := slices.DeleteFunc(slices.Clone(table.Notes), func(note csvfile.Note) bool { return !bears(note) })
		warnings = append(warnings, NoteTexts(table.Name, notes)...)
	}
	return warnings
}

// NoteTexts returns each note as a sentence about the table or its column.
func NoteTexts(table string, notes []csvfile.Note) []string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		subject := sqltext.Display(table)
		if note.Column != "" {
			subject += "." + sqltext.Display(note.Column)
		}
		texts[i] = subject + " " + note.Text
	}
	return texts
}

func (db *Database) howToWrite() string {
	switch {
	case db.mirror != nil:
		return "Tables from CSV files are never writable"
	case db.writing == nil:
		return "The server was started without --write"
	}
	return "Use write_query"
}
