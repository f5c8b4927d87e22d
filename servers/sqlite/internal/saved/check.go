package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A checker finds the first mistake in a file, and fills in what the file leaves out.
type checker struct {
	*File
	ctx       context.Context
	databases database.Set
}

func (c checker) checkAll() error {
	if c.Version.Value != "" && c.Version.Value != "1" {
		return c.Errorf(c.Version.Line, "version %s is not known; this server reads version 1", c.Version.Value)
	}
	// An editor empties a file for a moment while it saves.
	if len(c.Queries)+len(c.Tables)+len(c.Resources)+len(c.Prompts) == 0 {
		return fmt.Errorf("%s holds no queries, tables, resources or prompts", c.path)
	}
	if err := c.checkEach("queries", "name", c.Queries, func(q *Query) Text { return q.Name }, c.checkQuery); err != nil {
		return err
	}
	tableName := func(t *Table) Text {
		return Text{Value: strings.Trim(t.Database+" "+t.Name.Value, " "), Line: t.Name.Line}
	}
	if err := c.checkEach("tables", "name", c.Tables, tableName, c.checkTable); err != nil {
		return err
	}
	if err := c.checkEach("resources", "uri", c.Resources, func(r *Resource) Text { return r.URI }, c.checkResource); err != nil {
		return err
	}
	return c.checkEach("prompts", "name", c.Prompts, func(p *Prompt) Text { return p.Name }, c.checkPrompt)
}

// checkEach checks the items of a list, each of which has a key of its own.
func (c checker) checkEach[T any](list, keyName string, items []T, keyOf func(*T) Text, check func(*T) error) error {
	lines := map[string]int{}
	for i := range items {
		key := keyOf(&items[i])
		switch {
		case key.Line == 0:
			return fmt.Errorf("%s: item %d of %s has no %s", c.path, i+1, list, keyName)
		case lines[key.Value] != 0:
			return c.Errorf(key.Line, "%s is already on line %d", key.Value, lines[key.Value])
		}
		lines[key.Value] = key.Line
		if err := check(&items[i]); err != nil {
			return err
		}
	}
	return nil
}

// read runs work on a database, and places an error of the database itself on a line.
func (c checker) read(name string, line int, work func(*database.Reader) error) (mistake error) {
	db, err := c.databases.Pick(name)
	if err == nil {
		err = db.Read(c.ctx, func(r *database.Reader) error {
			err := r.RefreshSchema()
			if err == nil {
				mistake = work(r)
			}
			return err
		})
	}
	if err != nil {
		return c.Errorf(line, "%w", err)
	}
	return mistake
}

func (c checker) checkQuery(q *Query) error {
	switch {
	case strings.TrimSpace(q.Description) == "":
		return c.Errorf(q.Name.Line, "%s has no description, which tells the model when to use it", q.Name.Value)
	case q.SQL.Value == "":
		return c.Errorf(q.Name.Line, "%s has no sql", q.Name.Value)
	case q.Destructive && !q.Write:
		return c.Errorf(q.Name.Line, "destructive needs write: true")
	}
	return c.checkSQL(q.Database, q.SQL, q.Parameters, q.Write)
}

// checkSQL prepares the SQL, whose placeholders must be exactly the parameters.
func (c checker) checkSQL(databaseName string, sql Text, params []catalog.Param, write bool) error {
	if !sql.literal && sqltext.HasLineComment(sql.Value) {
		return c.Errorf(sql.Line, "YAML joins these lines, so the -- comment would hide all that follows it; start the SQL with sql: |")
	}
	lineAt := func(offset int) int { return sql.Line + sqltext.Line(sql.Value, offset) - 1 }
	return c.read(databaseName, sql.Line, func(r *database.Reader) error {
		var used []string
		for stmt, err := range r.Script(sql.Value) {
			if err != nil {
				cause, _ := errors.AsType[*engine.Error](err)
				return c.Errorf(lineAt(cmp.Or(cause, &engine.Error{}).Offset), "%w", r.Explain(sql.Value, err))
			}
			switch {
			case !write && !stmt.OnlyReads():
				return c.Errorf(lineAt(stmt.Offset), "this statement writes, which needs a query with write: true")
			case !write && stmt.Offset > sqltext.SkipBlank(sql.Value, 0):
				return c.Errorf(lineAt(stmt.Offset), "a query that reads must be one statement")
			case write && len(r.CSVTables) > 0:
				return c.Errorf(sql.Line, "%w", r.Database.CheckWritable())
			}
			for _, placeholder := range stmt.Parameters() {
				if used = append(used, database.BareName(placeholder)); placeholder == "" {
					return c.Errorf(lineAt(stmt.Offset), "write :name in place of ?")
				}
			}
		}
		return c.checkUse(sql.Line, used, params)
	})
}

func (c checker) checkUse(line int, used []string, params []catalog.Param) error {
	declared := make([]string, len(params))
	for i, param := range params {
		declared[i] = param.Name
	}
	for _, name := range used {
		if !slices.Contains(declared, name) {
			return c.Errorf(line, "%+q is used here but is not among the parameters. %sDeclare it with a name and a type", name, fault.DidYouMean(name, declared))
		}
	}
	for _, name := range declared {
		if !slices.Contains(used, name) {
			return c.Errorf(line, "the parameter %q is declared but not used here", name)
		}
	}
	return nil
}

func (c checker) checkTable(t *Table) error {
	return c.read(t.Database, t.Name.Line, func(r *database.Reader) error {
		table, err := r.Table(t.Name.Value)
		if err != nil {
			return c.Errorf(t.Name.Line, "%w", err)
		}
		key := tableKey{r.Database, strings.ToLower(table.Name)}
		add := func(note string) { c.notes[key] = append(c.notes[key], strings.Join(strings.Fields(note), " ")) }
		if t.Note != "" {
			add(t.Note)
		}
		inFileOrder := slices.SortedFunc(maps.Keys(t.Columns), func(a, b string) int {
			return cmp.Or(cmp.Compare(t.Columns[a].Line, t.Columns[b].Line), cmp.Compare(a, b))
		})
		for _, name := range inFileOrder {
			note := t.Columns[name]
			if _, err := table.Choose(r.Conn, []string{name}); err != nil {
				return c.Errorf(cmp.Or(note.Line, t.Name.Line), "%w", err)
			}
			add(sqltext.Display(name) + ": " + note.Value)
		}
		return nil
	})
}

func (c checker) checkResource(r *Resource) error {
	r.Name, r.MIMEType = cmp.Or(r.Name, r.URI.Value), cmp.Or(r.MIMEType, "text/plain")
	switch parsed, err := url.Parse(r.URI.Value); {
	case err != nil || parsed.Scheme == "" || strings.ContainsAny(r.URI.Value, "{} "):
		return c.Errorf(r.URI.Line, "%q is not a fixed URI such as config://app", r.URI.Value)
	case (r.Text == "") == (r.SQL.Value == ""):
		return c.Errorf(r.URI.Line, "a resource has either text or sql")
	case r.Text == "":
		return c.checkSQL(r.Database, r.SQL, nil, false)
	}
	return nil
}

func (c checker) checkPrompt(p *Prompt) error {
	if p.Template.Value == "" {
		return c.Errorf(p.Name.Line, "%s has no template", p.Name.Value)
	}
	p.placeholder = regexp.MustCompile(`\{\{ *([^{}" ]+) *\}\}`)
	var used []string
	p.Fill(func(name string) string { used = append(used, name); return "" })
	return c.checkUse(p.Template.Line, used, p.Parameters)
}
