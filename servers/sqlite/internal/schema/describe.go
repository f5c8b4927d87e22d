package schema

import (
	"fmt"
	"strings"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// Summary returns the table in one line, such as
//
//	Album(AlbumId INTEGER PK, Title TEXT, ArtistId INTEGER -> Artist.ArtistId)
func (t Table) Summary(c *engine.Conn) (string, error) {
	columns, err := t.Columns(c)
	if err != nil {
		return "", err
	}
	keys, err := t.ForeignKeys(c)
	if err != nil {
		return "", err
	}
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = column.brief()
		for _, key := range keys {
			if len(key.From) == 1 && key.From[0] == column.Name {
				parts[i] += " -> " + qualified(key.Parent, key.To)
			}
		}
	}
	for _, key := range keys {
		if len(key.From) > 1 {
			parts = append(parts, nameList(key.From)+" -> "+qualified(key.Parent, key.To))
		}
	}
	return t.Title() + "(" + strings.Join(parts, ", ") + ")", nil
}

// Title returns the name, after the kind unless it is an ordinary table.
func (t Table) Title() string {
	if t.Kind == Ordinary {
		return sqltext.Display(t.Name)
	}
	return t.Kind + " " + sqltext.Display(t.Name)
}

func (c Column) brief() string {
	text := sqltext.Display(c.Name)
	if c.Type != "" {
		text += " " + c.Type
	}
	if c.KeyOrder > 0 {
		text += " PK"
	}
	return text
}

// String returns the column with its type and constraints.
func (c Column) String() string {
	text := c.brief()
	if c.NotNull {
		text += " NOT NULL"
	}
	if c.Default != "" {
		text += " DEFAULT " + c.Default
	}
	if c.Generated {
		text += " GENERATED"
	}
	return text
}

// String returns the key as Child.column -> Parent.column, with its actions.
func (k ForeignKey) String() string {
	text := qualified(k.Child, k.From) + " -> " + qualified(k.Parent, k.To)
	if k.OnDelete != "NO ACTION" {
		text += " ON DELETE " + k.OnDelete
	}
	if k.OnUpdate != "NO ACTION" {
		text += " ON UPDATE " + k.OnUpdate
	}
	return text
}

func qualified(table string, columns []string) string {
	switch len(columns) {
	case 0:
		return sqltext.Display(table)
	case 1:
		return sqltext.Display(table) + "." + sqltext.Display(columns[0])
	}
	return sqltext.Display(table) + nameList(columns)
}

func nameList(names []string) string { return "(" + joinNames(names) + ")" }

func joinNames(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = sqltext.Display(name)
	}
	return strings.Join(shown, ", ")
}

// Indexes returns a line for each index but that of the primary key.
func (t Table) Indexes(c *engine.Conn) (lines []string, err error) {
	err = c.Each(`SELECT l.name, l.[unique], l.origin = 'u', group_concat(i.name, char(0)), l.partial OR min(i.cid) < -1,
			(SELECT sql FROM sqlite_schema WHERE type = 'index' AND name = l.name)
		FROM pragma_index_list(?) l, pragma_index_info(l.name) i WHERE l.origin != 'pk' GROUP BY l.name`, func(row []engine.Value) {
		line := nameList(strings.Split(row[3].Text(), "\x00"))
		if row[1].Int != 0 {
			line = "UNIQUE " + line
		}
		switch unnamed, needsSQL := row[2].Int != 0, row[4].Int != 0; {
		case needsSQL:
			line = sqltext.OneLine(row[5].Text())
		case !unnamed:
			line = fmt.Sprintf("%s %s", sqltext.Display(row[0].Text()), line)
		}
		lines = append(lines, line)
	}, engine.TextValue(t.Name))
	return lines, err
}

// Triggers returns the SQL of each of the table's triggers.
func (t Table) Triggers(c *engine.Conn) (lines []string, err error) {
	err = c.Each("SELECT sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY name",
		func(row []engine.Value) { lines = append(lines, sqltext.OneLine(row[0].Text())) }, engine.TextValue(t.Name))
	return lines, err
}

// Definition returns the table's SQL if that says more than its columns and keys do.
func (t Table) Definition(c *engine.Conn) (lines []string, err error) {
	err = c.Each("SELECT sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ?", func(row []engine.Value) {
		sql := row[0].Text()
		for _, word := range []string{"AS", "USING", "CHECK", "COLLATE", "STRICT", "WITHOUT"} {
			if sqltext.HasWord(sql, word) {
				lines = []string{sqltext.OneLine(sql)}
			}
		}
	}, engine.TextValue(t.Name))
	return lines, err
}

// Texts returns each column or key in words.
func Texts[T fmt.Stringer](items []T) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = item.String()
	}
	return lines
}
