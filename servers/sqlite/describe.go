package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/render"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

const (
	sampleRows = 3
	// sampleBytes is how much of a text a sample or a profile shows.
	sampleBytes = 80
	// glanceTime bounds the count and the sample, which a view can make endless.
	glanceTime = 3 * time.Second
)

type describeTableArgs struct {
	Table    string `json:"table_name" desc:"A table or view"`
	Database string `json:"database,omitempty" desc:"Which one, if there are several"`
	Offset   int    `json:"offset" default:"0" min:"0" desc:"Where the last page ended"`
}

func (s *server) describeTableTool() common.Tool {
	return common.NewTool(builtIn(common.Spec{
		Name:        "describe_table",
		Description: "Show one table in full: columns, foreign keys both ways, indexes, triggers, row count and a few rows.",
		Returns:     "A section for each of those that the table has.",
		Effect:      common.Reads,
	}), s.describeTable)
}

func (s *server) describeTable(ctx context.Context, args describeTableArgs) (common.Result, error) {
	return s.readTable(ctx, args.Database, args.Table, func(r *database.Reader, table schema.Table) (common.Result, error) {
		page := newLinePage(common.Budget(ctx), args.Offset)
		page.add(table.Title() + ": " + countRows(ctx, r, table))
		page.section("notes", s.notes(r, table.Name), nil)
		columns, err := table.Columns(r.Conn)
		page.section("columns", schema.Texts(columns), err)
		keys, err := table.ForeignKeys(r.Conn)
		page.section("foreign keys", schema.Texts(keys), err)
		keys, err = table.References(r.Conn)
		page.section("referenced by", schema.Texts(keys), err)
		lines, err := table.Indexes(r.Conn)
		page.section("indexes", lines, err)
		lines, err = table.Triggers(r.Conn)
		page.section("triggers", lines, err)
		lines, err = table.Definition(r.Conn)
		page.section("definition", lines, err)
		lines, err = sample(ctx, r, table, columns)
		page.section("first rows", lines, err)
		return page.result(), ctx.Err()
	})
}

func countRows(ctx context.Context, r *database.Reader, table schema.Table) string {
	var rows int64
	if err := glance(ctx, r, "SELECT count(*) FROM "+sqltext.Quote(table.Name), func(row []engine.Value) { rows = row[0].Int }); err != nil {
		return "rows not counted: " + err.Error()
	}
	return english.Count(rows, "row")
}

func sample(ctx context.Context, r *database.Reader, table schema.Table, columns []schema.Column) (lines []string, err error) {
	err = glance(ctx, r, fmt.Sprintf("SELECT * FROM %s LIMIT %d", sqltext.Quote(table.Name), sampleRows), func(row []engine.Value) {
		if lines == nil {
			lines = []string{render.Header(schema.ColumnNames(columns))}
		}
		lines = append(lines, render.Line(row, sampleBytes))
	})
	return lines, err
}

// glance runs a query that is worth only a short wait.
func glance(ctx context.Context, r *database.Reader, sql string, visit func([]engine.Value)) error {
	ctx, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	err := r.Within(ctx, func() error { return r.Each(sql, visit) })
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it takes over %s", glanceTime)
	}
	return err
}
