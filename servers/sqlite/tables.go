package main

import (
	"context"
	"fmt"
	"net/url"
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
	for _, file := range r.CSVTables {
		if file.Err != nil && strings.Contains(strings.ToLower(file.Name), part) {
			page.add(file.Name + " cannot be read: " + file.Err.Error())
		}
	}
	tables := slices.DeleteFunc(slices.Clone(all), func(t schema.Table) bool { return !strings.Contains(strings.ToLower(t.Name), part) })
	if len(all) == 0 {
		page.add("[no tables]")
	} else if len(tables) == 0 {
		page.add(fmt.Sprintf("[none of the %d tables has %.80q in its name]", len(all), filter))
	}
	for i := 0; i < len(tables) && !page.full; i++ {
		if !page.skips() {
			page.add(summary(r, tables[i]))
		}
		if page.full {
			page.page.Note("%d of %d tables follow; filter narrows the list", len(tables)-i, len(tables))
		}
		for _, note := range s.notes(r, tables[i].Name) {
			page.add("  -- " + note)
		}
	}
	return ctx.Err()
}

func summary(r *database.Reader, table schema.Table) string {
	line, err := table.Summary(r.Conn)
	if err != nil {
		return table.Title() + " cannot be read: " + err.Error()
	}
	return line
}

// notes returns what the queries file says about a table, and how its CSV file was read.
func (s *server) notes(r *database.Reader, table string) []string {
	return append(s.saved.Load().Notes(r.Database, table), r.Notes(table)...)
}

// schemaResources offers the first page of list_tables for each database.
func (s *server) schemaResources() (resources []common.Resource) {
	for _, db := range s.databases {
		resources = append(resources, common.Resource{
			URI: "sqlite://schema/" + url.PathEscape(db.Name), Name: db.Name + " schema", MIMEType: "text/plain",
			Description: "The tables and views of " + db.Name + ", with their columns and keys.",
			Read: func(ctx context.Context, _ string) (common.Contents, error) {
				result, err := s.listTables(ctx, listTablesArgs{Database: db.Name})
				return common.Contents{Text: result.Text}, err
			},
		})
	}
	return resources
}
