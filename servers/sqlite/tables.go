package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
)

type listTablesArgs struct {
	Database string `json:"database,omitempty" desc:"Only this one"`
	Filter   string `json:"filter,omitempty" desc:"Only tables whose name contains this"`
	Offset   int    `json:"offset" default:"0" min:"0" desc:"Where the last page ended"`
}

func (s *server) listTablesTool() common.Tool {
	return common.NewTool(builtIn(common.Spec{
		Name:        "list_tables",
		Description: "List all tables and views with their columns and keys. Call this before writing a query.",
		Returns:     "A line for each table. PK marks the primary key, and -> a foreign key.",
		Effect:      common.Reads,
	}), s.listTables)
}

func (s *server) listTables(ctx context.Context, args listTablesArgs) (common.Result, error) {
	chosen := s.databases
	if args.Database != "" {
		db, err := s.databases.Pick(args.Database)
		if err != nil {
			return common.Result{}, err
		}
		chosen = database.Set{db}
	}
	page := newLinePage(common.Budget(ctx), args.Offset)
	for _, db := range chosen {
		common.Audit(ctx, db.Name)
		if len(chosen) > 1 {
			page.add("database " + db.Name + ":")
		}
		err := db.Read(ctx, func(r *database.Reader) error { return s.listDatabase(ctx, r, args.Filter, page) })
		if err != nil && (len(chosen) == 1 || ctx.Err() != nil) {
			return common.Result{}, err
		} else if err != nil {
			page.add(fault.Text(err))
		}
	}
	return page.result(), nil
}

func (s *server) listDatabase(ctx context.Context, r *database.Reader, filter string, page *linePage) error {
	all, err := schema.Tables(r.Conn)
	if err != nil {
		return err
	}
	part := strings.ToLower(strings.Trim(filter, "%*"))
	tables := slices.DeleteFunc(slices.Clone(all), func(t schema.Table) bool { return !strings.Contains(strings.ToLower(t.Name), part) })
	if len(all) == 0 {
		page.add("[no tables]")
	} else if len(tables) == 0 {
		page.add(fmt.Sprintf("[none of the %d tables has %.80q in its name]", len(all), filter))
	}
	for i, table := range tables {
		if page.skips() {
			continue
		}
		line, err := table.Summary(r.Conn)
		if err != nil {
			line = table.Title() + " cannot be read: " + err.Error()
		}
		if page.add(line); page.full {
			page.page.Note("%d of %d tables follow; filter narrows the list", len(tables)-i, len(tables))
		}
	}
	return ctx.Err()
}
