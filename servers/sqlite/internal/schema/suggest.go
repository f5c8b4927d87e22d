package schema

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

const (
	// maxListed is how many names an error offers.
	maxListed = 40
	// maxSearched is the most tables among which a missing column is looked for.
	maxSearched = 500
)

// MissingTable returns the name of the table whose absence err reports, or "".
func MissingTable(err error) string {
	if cause, ok := errors.AsType[*engine.Error](err); ok {
		if name, ok := strings.CutPrefix(cause.Message, "no such table: "); ok {
			return strings.TrimPrefix(name, "main.")
		}
	}
	return ""
}

// Suggest adds to an error in preparing sql what may have been meant. It returns
// other errors as they are.
func Suggest(c *engine.Conn, sql string, err error) error {
	cause, ok := errors.AsType[*engine.Error](err)
	if !ok {
		return err
	}
	var name string
	reports := func(problem string) (found bool) {
		_, name, found = strings.Cut(cause.Message, problem)
		return found
	}
	code, hint := fault.InvalidArgument, ""
	switch {
	case reports("no such table: "):
		code, hint = fault.NotFound, suggestMissingTable(c, name)
	case reports("no such column: "), reports(" has no column named "):
		hint = suggestColumn(c, name, sql)
	case reports("ambiguous column name: "):
		hint = "Put a table or alias before it"
	case reports("no such function: "):
		hint = cmp.Or(inSQLite(name), "SELECT DISTINCT name FROM pragma_function_list lists them")
	case reports(": syntax error"), reports("unrecognized token: "):
		hint = placeSyntaxError(sql, cause.Offset)
	case cause.Message == "incomplete input":
		hint = "The statement ends early; look for a bracket that is not closed"
	}
	if hint == "" {
		return err
	}
	return code.Errorf("%w", cause).Hint("%s", hint)
}

func suggestMissingTable(c *engine.Conn, name string) string {
	tables, err := Tables(c)
	switch {
	case err != nil:
		return ""
	case strings.EqualFold(name, "generate_series"):
		return "Count with WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10)"
	case strings.Contains(name, "."):
		// Models put the database's name first, or the file's extension last.
		for part := range strings.SplitSeq(name, ".") {
			if slices.ContainsFunc(tables, func(t Table) bool { return strings.EqualFold(t.Name, part) }) {
				return suggestTable(part, tables)
			}
		}
	}
	return suggestTable(strings.TrimPrefix(name, "main."), tables)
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

func suggestColumn(c *engine.Conn, name, sql string) (hint string) {
	tables, err := Tables(c)
	if err != nil {
		return ""
	}
	if strings.Contains(sql, sqltext.Standard(name)) {
		hint = "Double quotes mark a name; text goes in 'single quotes'. "
	}
	bare, lower := name[strings.LastIndexByte(name, '.')+1:], strings.ToLower(sql)
	var names, inside, outside []string
	seen := map[string]bool{}
	for _, table := range tables {
		inQuery := strings.Contains(lower, strings.ToLower(table.Name)) && (sqltext.Display(table.Name) != table.Name || mentions(sql, table.Name))
		if !inQuery && len(tables) > maxSearched {
			continue
		}
		columns, _ := table.Columns(c) // an unreadable table offers none
		for _, column := range columns {
			if has := strings.EqualFold(column.Name, bare); has && inQuery {
				inside = append(inside, table.Name)
			} else if has && len(outside) < maxListed {
				outside = append(outside, table.Name)
			}
			if inQuery && !seen[column.Name] {
				names, seen[column.Name] = append(names, column.Name), true
			}
		}
	}
	switch {
	case len(names) == 0:
		return hint + "Name its table after FROM"
	case len(inside) > 0:
		return hint + "It is in " + joinNames(inside) + "; check the table or alias before it"
	case len(outside) > 0:
		hint += "It is in " + joinNames(outside) + ", which the query does not read. "
	}
	return hint + offer(bare, names, "The query's tables have")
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
	return hint + intro + " " + joinNames(names)
}
