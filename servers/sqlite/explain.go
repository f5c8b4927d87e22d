package main

import (
	"context"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
)

type explainQueryArgs struct {
	Query    string      `json:"query" desc:"One SQLite statement, without EXPLAIN"`
	Params   common.JSON `json:"params,omitempty" desc:"As for read_query; may be left out"`
	Database string      `json:"database,omitempty" desc:"Which one, if there are several"`
	Offset   int         `json:"offset" default:"0" min:"0" desc:"Where the last page ended"`
}

func (s *server) explainQueryTool() common.Tool {
	return common.NewTool(builtIn(common.Spec{
		Name:        "explain_query",
		Description: "Show how SQLite would run a statement, without running it. Use it to see why a query is slow.",
		Returns:     "The plan as an indented tree. SCAN reads a whole table, and SEARCH uses an index.",
		Effect:      common.Reads,
	}), s.explainQuery)
}

func (s *server) explainQuery(ctx context.Context, args explainQueryArgs) (common.Result, error) {
	params, err := database.ParseParams(string(args.Params))
	if err != nil {
		return common.Result{}, err
	}
	return s.read(ctx, args.Database, func(r *database.Reader) (common.Result, error) {
		if err := r.RefreshSchema(); err != nil {
			return common.Result{}, err
		}
		stmt, err := r.Prepare(args.Query)
		if err != nil {
			return common.Result{}, r.Explain(args.Query, err)
		}
		defer stmt.Close()
		if err = stmt.Explain(); err == nil && args.Params != "" {
			err = params.BindAll(stmt)
		}
		if err != nil {
			return common.Result{}, err
		}
		page := newLinePage(common.Budget(ctx), args.Offset)
		page.add("QUERY PLAN")
		depths := map[int64]int{}
		for stmt.Next() {
			row := stmt.Row()
			id, parent, detail := row[0].Int, row[1].Int, row[3].Text()
			depths[id] = depths[parent] + 1
			page.add(strings.Repeat("  ", depths[id]) + detail)
		}
		return page.result(), stmt.Err()
	})
}
