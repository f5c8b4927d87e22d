package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// valuesPerInsert is about how many values go into one INSERT. Each statement
// costs as much to start as several rows do to store.
const valuesPerInsert = 256

// bytesPerInsert ends an INSERT of long texts early, to keep memory flat.
const bytesPerInsert = 256 << 10

// An Import puts a CSV file's rows in a table.
type Import struct {
	Table  string
	Source *csvfile.Table
	// Append adds to a table that exists, and Overwrite replaces it.
	Append, Overwrite bool
	// Progress, if set, is told how many rows are stored.
	Progress func(rows int)
}

// Import stores all of the rows or none, and returns the table's summary.
func (db *Database) Import(ctx context.Context, job Import) (summary string, err error) {
	err = db.transact(ctx, true, func(c *engine.Conn) error {
		if err := job.run(ctx, c); err != nil {
			return err
		}
		summary, err = schema.Table{Name: job.Table, Kind: schema.Ordinary}.Summary(c)
		return err
	})
	return summary, err
}

func (job Import) run(ctx context.Context, c *engine.Conn) error {
	table := schema.Table{Name: job.Table}
	switch exists := c.HasTable(job.Table); {
	case exists && job.Append:
		if err := job.matchColumns(c, table); err != nil {
			return err
		}
		// One row at a time, so that a broken constraint names its line.
		return job.insert(ctx, c, 1)
	case exists && job.Overwrite:
		if err := drop(c, table); err != nil {
			return err
		}
	case exists:
		return fault.Conflict.Errorf("the table %s exists", sqltext.Display(job.Table)).Hint("Choose another table_name, or set append or overwrite")
	}
	columns := make([]string, len(job.Source.Columns))
	for i := range columns {
		columns[i] = sqltext.Standard(job.Source.Columns[i].Name) + " " + job.Source.Columns[i].Type()
	}
	if _, err := c.Int(fmt.Sprintf("CREATE TABLE %s (%s)", sqltext.Standard(job.Table), strings.Join(columns, ", "))); err != nil {
		return err
	}
	return job.insert(ctx, c, max(1, valuesPerInsert/len(columns)))
}

// drop refuses a table that others refer to, since their rows could go with it.
func drop(c *engine.Conn, table schema.Table) error {
	keys, err := table.References(c)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(keys, func(key schema.ForeignKey) bool { return !strings.EqualFold(key.Child, table.Name) }); i >= 0 {
		return fault.Conflict.Errorf("the table cannot be replaced, because of the foreign key %s", keys[i]).
			Hint("Import into a new table, and merge it with write_query")
	}
	_, err = c.Int("DROP TABLE " + sqltext.Quote(table.Name))
	return err
}

// matchColumns fits each of the file's columns to the table's column of that name.
func (job Import) matchColumns(c *engine.Conn, table schema.Table) error {
	columns, err := table.Columns(c)
	if err != nil {
		return err
	}
	words := strings.NewReplacer(" ", "", "_", "", "-", "")
	matched := map[int]bool{}
	for i := range job.Source.Columns {
		source := &job.Source.Columns[i]
		at := slices.IndexFunc(columns, func(c schema.Column) bool { return strings.EqualFold(c.Name, source.Name) })
		if at < 0 {
			at = slices.IndexFunc(columns, func(c schema.Column) bool {
				return strings.EqualFold(words.Replace(c.Name), words.Replace(source.Name))
			})
		}
		if at < 0 || matched[at] {
			return fault.InvalidArgument.Errorf("the file's column %.80q has no column of its own in the table", source.Name).
				Hint("The table has %.1000s", strings.Join(schema.ColumnNames(columns), ", "))
		}
		matched[at] = true
		if err := job.Source.Fit(i, columns[at].Name, columns[at].Type); err != nil {
			return err
		}
	}
	return nil
}

func (job Import) insert(ctx context.Context, c *engine.Conn, rowsPerInsert int) error {
	width := len(job.Source.Columns)
	var (
		stmt   *engine.Stmt
		values []engine.Value
		texts  []byte
		stored int
		// prepared is how many rows stmt takes.
		prepared int
	)
	defer func() { stmt.Close() }()
	return job.Source.Each(ctx, func(row []engine.Value, line int) (err error) {
		for _, v := range row {
			from := len(texts)
			texts = append(texts, v.Bytes...)
			v.Bytes = texts[from:]
			values = append(values, v)
		}
		rows := len(values) / width
		if rows < rowsPerInsert && len(texts) < bytesPerInsert && stored+rows < job.Source.Rows {
			return nil
		}
		if rows != prepared {
			stmt.Close()
			prepared = rows
			if stmt, err = c.Prepare(job.insertSQL(rows)); err != nil {
				return err
			}
		}
		if err = stmt.Bind(values); err == nil {
			stmt.Next()
			err = stmt.Err()
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line, nameKey(ctx, c, stmt, err))
		}
		if values, texts, stored = values[:0], texts[:0], stored+rows; job.Progress != nil {
			job.Progress(stored)
		}
		return nil
	})
}

// insertSQL overrides a table's ON CONFLICT, which would drop or replace rows
// unasked. FAIL needs no statement journal, and the transaction is rolled back.
func (job Import) insertSQL(rows int) string {
	names := make([]string, len(job.Source.Columns))
	for i := range names {
		names[i] = sqltext.Quote(job.Source.Columns[i].Name)
	}
	row := ",(" + strings.Repeat(",?", len(names))[1:] + ")"
	return fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES %s", sqltext.Quote(job.Table), strings.Join(names, ","), strings.Repeat(row, rows)[1:])
}
