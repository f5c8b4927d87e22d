package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
)

type importCSVArgs struct {
	Path       string `json:"path" desc:"A CSV or TSV file"`
	Table      string `json:"table_name,omitempty" desc:"By default, the file's name"`
	Database   string `json:"database,omitempty" desc:"Which one, if there are several"`
	Encoding   string `json:"encoding,omitempty" desc:"If not UTF-8, such as windows-1252 or gbk"`
	HeaderLine *int   `json:"header_line,omitempty" min:"0" desc:"Line of the column names, or 0 for none; found by default"`
	Append     bool   `json:"append,omitempty" desc:"Add to the table if it exists, matching columns by name"`
	Overwrite  bool   `json:"overwrite,omitempty" desc:"Drop the table first if it exists"`
}

func (s *server) importCSVTool() common.Tool {
	return common.NewTool(s.fileTool(common.Spec{
		Name:        "import_csv",
		Description: "Load a CSV file into a table, all rows or none. The separator, header and column types are found.",
		Returns:     "The number of rows, the table's columns, and notes on how the file was read.",
		EnabledBy:   []string{"--write"},
	}), s.importCSV)
}

func (s *server) importCSV(ctx context.Context, args importCSVArgs) (common.Result, error) {
	if args.Append && args.Overwrite {
		return common.Result{}, fault.InvalidArgument.Errorf("append and overwrite are both set").Hint("Choose one")
	}
	db, err := s.pick(ctx, args.Database)
	if err != nil {
		return common.Result{}, err
	}
	options, err := s.csvOptions(cmp.Or(args.Encoding, s.Encoding), "encoding")
	if err = cmp.Or(db.CheckWritable(), err); err != nil {
		return common.Result{}, err
	}
	options.HeaderLine = args.HeaderLine
	common.Audit(ctx, args.Path)
	path, err := s.files.Resolve(args.Path, safepath.Read)
	if err != nil {
		return common.Result{}, err
	}
	file, _, err := path.Open()
	if err != nil {
		return common.Result{}, err
	}
	defer file.Close()
	source, err := csvfile.Inspect(ctx, file, options)
	if err != nil {
		return common.Result{}, nothingChanged(ctx, err)
	}
	table := cmp.Or(args.Table, database.TableName(args.Path))
	summary, err := db.Import(ctx, database.Import{
		Table: table, Source: source, Append: args.Append, Overwrite: args.Overwrite,
		Progress: func(rows int) { common.Progress(ctx, float64(rows), float64(source.Rows), "rows") },
	})
	if err != nil {
		return common.Result{}, nothingChanged(ctx, err)
	}
	return withNotes(ctx, fmt.Sprintf("Imported %s into %s", english.Count(source.Rows, "row"), summary), database.NoteTexts(table, source.Notes)), nil
}
