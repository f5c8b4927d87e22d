package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/render"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
)

type profileTableArgs struct {
	Table    string   `json:"table_name" desc:"A table or view"`
	Columns  []string `json:"columns,omitempty" desc:"Only these"`
	Database string   `json:"database,omitempty" desc:"Which one, if there are several"`
	Offset   int      `json:"offset" default:"0" min:"0" desc:"Where the last page ended"`
}

func (s *server) profileTableTool() common.Tool {
	return common.NewTool(builtIn(common.Spec{
		Name:        "profile_table",
		Description: "Sum up each column over all rows: nulls, distinct values, range and most common values. Use it to learn what values to filter on.",
		Returns:     "The row count, and a line for each column.",
		Effect:      common.Reads,
	}), s.profileTable)
}

func (s *server) profileTable(ctx context.Context, args profileTableArgs) (common.Result, error) {
	return s.readTable(ctx, args.Database, args.Table, func(r *database.Reader, table schema.Table) (common.Result, error) {
		columns, err := table.Choose(r.Conn, args.Columns)
		if err != nil {
			return common.Result{}, err
		}
		// Columns that are done should come back before the deadline takes them along.
		deadline, _ := ctx.Deadline()
		enough := time.Now().Add(time.Until(deadline) / 2)
		page := newLinePage(common.Budget(ctx), args.Offset)
		warned := map[string]bool{}
		page.next = min(args.Offset, len(columns))
		for profile, err := range table.Profiles(r.Conn, columns[page.next:]) {
			if err != nil {
				return common.Result{}, err
			}
			if page.next == args.Offset {
				page.page.Add(table.Title() + ": " + english.Count(profile.Rows, "row"))
				page.page.Add("column | holds | nulls | distinct | min | max | most common")
			}
			line := profileLine(&profile)
			for _, warning := range r.ColumnWarnings(table.Name, profile.Column) {
				if !warned[warning] {
					line, warned[warning] = line+"\n[note: "+warning+"]", true
				}
			}
			page.add(line)
			common.Progress(ctx, float64(page.next), float64(len(columns)), profile.Column)
			if page.full = page.full || page.next < len(columns) && time.Now().After(enough); page.full {
				break
			}
		}
		return page.result(), nil
	})
}

func profileLine(p *schema.Profile) string {
	frequent := make([]string, len(p.Common))
	for i, f := range p.Common {
		frequent[i] = fmt.Sprintf("%s (%d)", render.Cell(f.Value, sampleBytes), f.Rows)
	}
	if len(frequent) == 0 {
		frequent = []string{"none repeats"}
	}
	return fmt.Sprintf("%s | %s | %d | %d | %s | %s", render.Header([]string{p.Column}), p.Kinds(), p.Nulls, p.Distinct,
		render.Line([]engine.Value{p.Min, p.Max}, sampleBytes), strings.Join(frequent, ", "))
}
