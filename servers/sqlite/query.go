package main

import (
	"context"
	"fmt"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/render"
)

type readQueryArgs struct {
	Query    string      `json:"query" desc:"One SQLite statement"`
	Params   common.JSON `json:"params,omitempty" desc:"JSON array for ? and ?1, or object for :name, @name and $name"`
	Database string      `json:"database,omitempty" desc:"Which one, if there are several"`
	Limit    int         `json:"limit" default:"100" min:"1" desc:"Most rows to return"`
	Offset   int         `json:"offset" default:"0" min:"0" desc:"Rows to skip"`
	Format   string      `json:"format" default:"table" enum:"table|json|csv" desc:"json also tells numbers from text"`
}

func (s *server) readQueryTool() common.Tool {
	return common.NewTool(builtIn(common.Spec{
		Name:        "read_query",
		Description: "Run a SQL query that only reads. Pass values in params. REGEXP and median() are available.",
		Returns:     "A header and rows, and the offset of the next page if there is one.",
		Effect:      common.Reads,
		Adjust:      s.nameDatabases,
	}), s.readQuery)
}

func (s *server) readQuery(ctx context.Context, args readQueryArgs) (common.Result, error) {
	params, err := database.ParseParams(string(args.Params))
	if err != nil {
		return common.Result{}, err
	}
	return s.read(ctx, args.Database, pagedQuery{
		sql: args.Query, params: params, format: render.Format(args.Format),
		limit: args.Limit, offset: args.Offset, budget: common.Budget(ctx),
	}.run)
}

// A pagedQuery streams one page of a query's rows into the budget.
type pagedQuery struct {
	sql                   string
	params                *database.Params
	format                render.Format
	limit, offset, budget int
	// unpaged is set where the caller has no offset to give.
	unpaged bool
}

func (q pagedQuery) run(r *database.Reader) (common.Result, error) {
	stmt, err := r.Query(q.sql, q.params)
	if err != nil {
		return common.Result{}, err
	}
	defer stmt.Close()
	// The first step can find that the schema has changed, and so the columns.
	hasRow := stmt.Next()
	page, err := render.NewPage(q.format, stmt.Columns(), q.budget, r.Warnings(stmt)...)
	if err != nil {
		return common.Result{}, err
	}
	skipped := 0
	for ; hasRow && skipped < q.offset; skipped++ {
		hasRow = stmt.Next()
	}
	for hasRow && page.Rows < q.limit && page.Add(stmt.Row()) {
		hasRow = stmt.Next()
	}
	switch {
	case stmt.Err() != nil:
		return common.Result{}, r.Explain(q.sql, stmt.Err())
	case !hasRow:
		if page.Rows == 0 && skipped > 0 {
			page.Note("the offset is past the end; the result has " + english.Count(skipped, "row"))
		}
		return common.Text(page.Finish("")), nil
	case page.Rows == 0:
		return common.Result{}, render.ErrTooWide
	case q.unpaged:
		return common.Text(page.Finish(fmt.Sprintf("only the first %d rows fit", page.Rows))), nil
	}
	return common.Text(page.Finish(fmt.Sprintf("call again with offset=%d", q.offset+page.Rows))), nil
}
