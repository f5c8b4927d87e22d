package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// An Orphan is a row whose foreign key leads nowhere.
type Orphan struct {
	// Value is the foreign key's, and Row the primary key's or the rowid, both as SQL.
	Value, Row string
}

// Orphans returns up to limit rows that break the key. PRAGMA foreign_key_check
// finds the same rows, but gives no values, and no row of a WITHOUT ROWID table.
func (k ForeignKey) Orphans(c *engine.Conn, limit int) (orphans []Orphan, err error) {
	// To prepare the pragma fails on a key that names no unique columns.
	check, err := c.Prepare(Table{Name: k.Child}.pragma("foreign_key_check"))
	if err != nil {
		return nil, err
	}
	check.Close()
	primary, err := primaryKey(c, k.Child)
	if err != nil {
		return nil, err
	}
	targets, err := k.targets(c)
	if err != nil {
		return nil, err
	}
	var broken, matches []string
	for _, from := range k.From {
		broken = append(broken, "c."+sqltext.Quote(from)+" NOTNULL")
	}
	if c.HasTable(k.Parent) && len(targets) == len(k.From) {
		for i, from := range k.From {
			// The plus leaves the comparison to the parent's type and collation.
			matches = append(matches, "p."+targets[i]+" = +c."+sqltext.Quote(from))
		}
		broken = append(broken, fmt.Sprintf("NOT EXISTS (SELECT 1 FROM main.%s p WHERE %s)", sqltext.Quote(k.Parent), strings.Join(matches, " AND ")))
	}
	err = c.Each(fmt.Sprintf("SELECT %s, %s FROM main.%s c WHERE %s LIMIT %d",
		literals(k.From), cmp.Or(literals(primary), "quote(c._rowid_)"), sqltext.Quote(k.Child), strings.Join(broken, " AND "), limit),
		func(row []engine.Value) { orphans = append(orphans, Orphan{row[0].Text(), row[1].Text()}) })
	return orphans, err
}

// targets returns, as SQL, the parent's columns that the key is compared with.
func (k ForeignKey) targets(c *engine.Conn) (targets []string, err error) {
	if len(k.To) == 0 {
		// A primary key can have another collation than its columns.
		err = c.Each(`SELECT x.name, x.coll FROM pragma_index_list(?, 'main') l, pragma_index_xinfo(l.name, 'main') x
			WHERE l.origin = 'pk' AND x.key ORDER BY x.seqno`, func(row []engine.Value) {
			targets = append(targets, sqltext.Quote(row[0].Text())+" COLLATE "+sqltext.Quote(row[1].Text()))
		}, engine.TextValue(k.Parent))
		if err != nil || len(targets) > 0 {
			return targets, err
		}
		k.To, err = primaryKey(c, k.Parent) // the rowid has no index
	}
	for _, column := range k.To {
		targets = append(targets, sqltext.Quote(column))
	}
	return targets, err
}

// literals returns SQL that spells out these columns of the table c.
func literals(columns []string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = "quote(c." + sqltext.Quote(column) + ")"
	}
	return strings.Join(parts, " || ', ' || ")
}

func primaryKey(c *engine.Conn, table string) ([]string, error) {
	columns, err := Table{Name: table}.Columns(c)
	columns = slices.DeleteFunc(columns, func(column Column) bool { return column.KeyOrder == 0 })
	slices.SortFunc(columns, func(a, b Column) int { return a.KeyOrder - b.KeyOrder })
	return ColumnNames(columns), err
}
