package schema

import (
	"errors"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// maxListed is how many names an error offers.
const maxListed = 40

// MissingTable returns the name of the table whose absence err reports, or "".
func MissingTable(err error) string {
	if cause, ok := errors.AsType[*engine.Error](err); ok {
		if name, ok := strings.CutPrefix(cause.Message, "no such table: "); ok {
			return strings.TrimPrefix(name, "main.")
		}
	}
	return ""
}

// Suggest adds to an error about an unknown table or column in sql the names
// that may have been meant. It returns other errors as they are.
func Suggest(c *engine.Conn, sql string, err error) error {
	cause, ok := errors.AsType[*engine.Error](err)
	if !ok {
		return err
	}
	table := MissingTable(err)
	_, column, noColumn := strings.Cut(cause.Message, "no such column: ")
	if !noColumn {
		_, column, noColumn = strings.Cut(cause.Message, " has no column named ")
	}
	if table == "" && !noColumn {
		return err
	}
	tables, listErr := Tables(c)
	switch {
	case listErr != nil:
		return err
	case table != "":
		return fault.NotFound.Errorf("%w", cause).Hint("%s", suggestTable(table, tables))
	}
	return fault.InvalidArgument.Errorf("%w", cause).Hint("%s", suggestColumn(c, column, sql, tables))
}

func suggestTable(name string, tables []Table) string {
	if len(tables) == 0 {
		return "The database has no tables"
	}
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Name
	}
	return offer(name, names, "The tables are")
}

func suggestColumn(c *engine.Conn, name, sql string, tables []Table) (hint string) {
	if strings.Contains(sql, sqltext.Standard(name)) {
		hint = "Double quotes mark a name; text goes in 'single quotes'. "
	}
	var names []string
	seen, lower := map[string]bool{}, strings.ToLower(sql)
	for _, table := range tables {
		if !strings.Contains(lower, strings.ToLower(table.Name)) || sqltext.Display(table.Name) == table.Name && !mentions(sql, table.Name) {
			continue
		}
		columns, _ := table.Columns(c) // an unreadable table offers none
		for _, column := range columns {
			if !seen[column.Name] {
				names, seen[column.Name] = append(names, column.Name), true
			}
		}
	}
	qualifier := strings.LastIndexByte(name, '.')
	switch bare := name[qualifier+1:]; {
	case len(names) == 0:
		return hint + "Name its table after FROM"
	case seen[bare]:
		return hint + "Another table in the query has that column; check the table or alias before it"
	default:
		return hint + offer(bare, names, "The query's tables have")
	}
}

// mentions reports whether a name of one word stands in sql, quoted or not.
func mentions(sql, name string) bool {
	return sqltext.HasWord(strings.NewReplacer(`"`, " ", "`", " ", "[", " ", "]", " ").Replace(sql), name)
}

// offer suggests the nearest name, and lists them all if they are few.
func offer(name string, names []string, intro string) (hint string) {
	if nearest := fault.Nearest(name, names); nearest != "" {
		hint = "Did you mean " + sqltext.Display(nearest) + "? "
	}
	if len(names) > maxListed {
		return hint + "list_tables shows all names"
	}
	return hint + intro + " " + strings.Trim(nameList(names), "()")
}
