// Package schema reads what a database says about its tables, and puts that in
// words. Start at [Tables] and [Table.Summary].
package schema

import (
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A Table is a table or a view.
type Table struct {
	Name string
	// Kind is "table", "view" or "virtual table".
	Kind string
}

// The kinds of table.
const (
	Ordinary = "table"
	View     = "view"
	Virtual  = "virtual table"
)

// A Column is one that SELECT * returns.
type Column struct {
	Name, Type string
	// Default is SQL, or "" for none.
	Default            string
	NotNull, Generated bool
	// KeyOrder is the column's place in the primary key, from 1, or 0.
	KeyOrder int
}

// A ForeignKey leads from columns of a child table to those of a parent.
type ForeignKey struct {
	Child, Parent string
	// To is empty when the key leads to the parent's primary key.
	From, To           []string
	OnUpdate, OnDelete string
}

// Tables lists the tables and views by name, without SQLite's own and those in
// which virtual tables keep their data.
func Tables(c *engine.Conn) (tables []Table, err error) {
	hasVirtual := false
	err = c.Each(`SELECT name, type, type = 'table' AND rootpage = 0 FROM sqlite_schema
		WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name COLLATE NOCASE`, func(row []engine.Value) {
		table := Table{Name: row[0].Text(), Kind: row[1].Text()}
		if row[2].Int != 0 {
			table.Kind, hasVirtual = Virtual, true
		}
		tables = append(tables, table)
	})
	if err != nil || !hasVirtual {
		return tables, err
	}
	shadows := map[string]bool{}
	err = c.Each("PRAGMA main.table_list", func(row []engine.Value) { shadows[row[1].Text()] = row[2].Text() == "shadow" })
	return slices.DeleteFunc(tables, func(t Table) bool { return shadows[t.Name] }), err
}

// Find returns the table with a name, in any letter case.
func Find(c *engine.Conn, name string) (Table, error) {
	tables, err := Tables(c)
	if err != nil {
		return Table{}, err
	}
	for _, matches := range []func(Table) bool{
		func(t Table) bool { return t.Name == name },
		func(t Table) bool { return strings.EqualFold(t.Name, name) || sqltext.Standard(t.Name) == name },
	} {
		if i := slices.IndexFunc(tables, matches); i >= 0 {
			return tables[i], nil
		}
	}
	return Table{}, fault.NotFound.Errorf("there is no table or view %.80q", name).Hint("%s", suggestTable(name, tables))
}

func (t Table) pragma(name string) string {
	return "PRAGMA main." + name + "(" + sqltext.Quote(t.Name) + ")"
}

// Columns returns the table's columns in order.
func (t Table) Columns(c *engine.Conn) (columns []Column, err error) {
	const hiddenInVirtualTable = 1
	err = c.Each(t.pragma("table_xinfo"), func(row []engine.Value) {
		if hidden := row[6].Int; hidden != hiddenInVirtualTable {
			columns = append(columns, Column{
				Name: row[1].Text(), Type: row[2].Text(), NotNull: row[3].Int != 0, Default: row[4].Text(),
				KeyOrder: int(row[5].Int), Generated: hidden != 0,
			})
		}
	})
	return columns, err
}

// Choose returns the wanted names, which must be the table's columns, or all of those.
func (t Table) Choose(c *engine.Conn, wanted []string) ([]string, error) {
	columns, err := t.Columns(c)
	names := ColumnNames(columns)
	if err != nil || len(wanted) == 0 {
		return names, err
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }) {
			return nil, fault.NotFound.Errorf("%s has no column %.80q", t.Title(), name).Hint("%s", offer(name, names, "It has"))
		}
	}
	return wanted, nil
}

// ColumnNames returns the names of columns.
func ColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// ForeignKeys returns the keys that lead out of the table.
func (t Table) ForeignKeys(c *engine.Conn) (keys []ForeignKey, err error) {
	err = c.Each(t.pragma("foreign_key_list"), func(row []engine.Value) {
		if row[1].Int == 0 {
			keys = append(keys, ForeignKey{Child: t.Name, Parent: row[2].Text(), OnUpdate: row[5].Text(), OnDelete: row[6].Text()})
		}
		key := &keys[len(keys)-1]
		key.From = append(key.From, row[3].Text())
		if row[4].Kind != engine.Null {
			key.To = append(key.To, row[4].Text())
		}
	})
	slices.Reverse(keys) // SQLite lists the last one first
	return keys, err
}

// References returns the keys that lead to the table.
func (t Table) References(c *engine.Conn) ([]ForeignKey, error) {
	// A name with a quote in it is spelt otherwise in SQL.
	keys, err := keysMentioning(c, t.Name[:strings.IndexAny(t.Name+`"`, "\"'`")])
	return slices.DeleteFunc(keys, func(key ForeignKey) bool { return !strings.EqualFold(key.Parent, t.Name) }), err
}

// ForeignKeys returns the keys of all tables.
func ForeignKeys(c *engine.Conn) ([]ForeignKey, error) { return keysMentioning(c, "") }

func keysMentioning(c *engine.Conn, mention string) (keys []ForeignKey, err error) {
	var children []Table
	err = c.Each(`SELECT name FROM main.sqlite_schema WHERE type = 'table' AND sql LIKE '%references%' || ? || '%' ORDER BY name`,
		func(row []engine.Value) { children = append(children, Table{Name: row[0].Text()}) }, engine.TextValue(mention))
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		outward, err := child.ForeignKeys(c)
		if err != nil {
			return nil, err
		}
		keys = append(keys, outward...)
	}
	return keys, nil
}
