package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/render"
)

// maxLossesShown keeps the report of a long script short.
const maxLossesShown = 20

type writeQueryArgs struct {
	Query       string      `json:"query" desc:"One statement, or a script of several"`
	Params      common.JSON `json:"params,omitempty" desc:"As for read_query"`
	Database    string      `json:"database,omitempty" desc:"Which one, if there are several"`
	DryRun      bool        `json:"dry_run,omitempty" desc:"Report what would change, then roll back"`
	Destructive bool        `json:"destructive,omitempty" desc:"Allow dropping a table or column that holds data, or deleting or updating every row of a table"`
}

func (s *server) writeQueryTool() common.Tool {
	return common.NewTool(builtIn(common.Spec{
		Name:        "write_query",
		Description: "Change data or schema. Each call is one transaction, with foreign keys on: all of it is applied, or none.",
		Returns:     "The number of rows changed, and any RETURNING rows.",
		Effect:      common.Destroys,
		EnabledBy:   []string{"--write"},
	}), s.writeQuery)
}

func (s *server) writeQuery(ctx context.Context, args writeQueryArgs) (common.Result, error) {
	params, err := database.ParseParams(string(args.Params))
	if err != nil {
		return common.Result{}, err
	}
	return s.write(ctx, args.Database, database.Script{SQL: args.Query, Params: params, DryRun: args.DryRun, Destructive: args.Destructive})
}

func (s *server) write(ctx context.Context, name string, script database.Script) (common.Result, error) {
	db, err := s.pick(ctx, name)
	if err != nil {
		return common.Result{}, err
	}
	// The rest of the budget is for the report.
	returned := returnedRows{room: common.Budget(ctx) * 3 / 4}
	script.Rows = returned.add
	outcome, err := db.Write(ctx, script)
	if err != nil {
		return common.Result{}, nothingChanged(ctx, err)
	}
	if returned.leftOut > 0 {
		returned.pages = append(returned.pages, fmt.Sprintf("[no room for %s]", english.Count(returned.leftOut, "more returned row")))
	}
	return common.Text(strings.Join(append(report(script, outcome), returned.pages...), "\n")), nil
}

// nothingChanged says so at the end of a failed write's error.
func nothingChanged(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fault.Timeout.Errorf("the call was stopped at its time limit, and nothing was changed").Hint("Write less at once, or have the operator raise --timeout")
	}
	return fault.CodeOf(err).Errorf("%s", strings.TrimSuffix(err.Error(), ".")).Hint("Nothing was changed")
}

func report(script database.Script, o database.Outcome) []string {
	line := "Committed: "
	if script.DryRun {
		line = "Dry run, rolled back: "
	}
	line += english.Count(o.Changed, "row") + " changed"
	if o.Statements > 1 {
		line += " by " + english.Count(o.Statements, "statement")
	}
	if o.Indirect > 0 {
		line += fmt.Sprintf(", and %d more by triggers and foreign keys", o.Indirect)
	}
	if o.Changed > 0 && o.LastRowID != 0 && !script.DryRun {
		line += fmt.Sprintf("; last inserted rowid %d", o.LastRowID)
	}
	lines := []string{line + "."}
	for i, loss := range o.Losses {
		if i == maxLossesShown {
			lines = append(lines, fmt.Sprintf("And %d more like these.", len(o.Losses)-i))
			break
		}
		lines = append(lines, "It "+loss+".")
	}
	if len(o.Losses) > 0 && !script.Destructive {
		lines = append(lines, "A real run needs destructive: true.")
	}
	return lines
}

// returnedRows shows the rows of a script's statements while there is room, and counts the rest.
type returnedRows struct {
	room, leftOut int
	pages         []string
}

func (r *returnedRows) add(stmt *engine.Stmt) {
	page, err := render.NewPage(render.Table, stmt.Columns(), r.room)
	for stmt.Next() {
		if err != nil || r.leftOut > 0 || !page.Add(stmt.Row()) {
			r.leftOut++
		}
	}
	if err == nil && (page.Rows > 0 || r.leftOut == 0) {
		text := page.Finish("")
		r.pages, r.room = append(r.pages, text), r.room-len(text)-1
	}
}
