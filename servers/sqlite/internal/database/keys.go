package database

import (
	"errors"
	"maps"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A keySwitch lets a script turn foreign keys off, and checks them at its end.
// To defer them would not do: a dump fills a table before its parent exists,
// and to rebuild a parent table would cascade to its children.
type keySwitch struct {
	conn *engine.Conn
	// before is nil until keys are first turned off.
	before map[string]orphans
}

// orphans are the rows of one table whose foreign keys lead nowhere.
type orphans struct {
	rows   int64
	parent string
	// err is set if the keys cannot be checked, as when one names no unique column.
	err error
}

func (k *keySwitch) turn(on bool) (err error) {
	if !on && k.before == nil {
		if k.before, err = findOrphans(k.conn); err != nil {
			return err
		}
	}
	return k.conn.EnforceKeys(on)
}

// check fails if a table has more orphans than it had.
func (k *keySwitch) check() error {
	if k.before == nil {
		return nil
	}
	after, err := findOrphans(k.conn)
	if err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(after)) {
		switch was, now := k.before[table], after[table]; {
		case was.err != nil:
		case now.err != nil:
			return now.err
		case now.rows > was.rows:
			return fault.Conflict.Errorf("FOREIGN KEY constraint failed: %s of %s would refer to nothing in %s",
				Counted(now.rows, "row"), sqltext.Display(table), sqltext.Display(now.parent)).
				Hint("With foreign keys off nothing cascades, but they must hold when the script ends")
		}
	}
	return nil
}

func findOrphans(c *engine.Conn) (map[string]orphans, error) {
	tables, err := schema.Tables(c)
	if err != nil {
		return nil, err
	}
	found := map[string]orphans{}
	for _, table := range tables {
		if table.Kind != schema.Ordinary {
			continue
		}
		var o orphans
		o.err = c.Each("SELECT count(*), max(parent) FROM pragma_foreign_key_check(?, 'main')",
			func(row []engine.Value) { o.rows, o.parent = row[0].Int, row[1].Text() }, engine.TextValue(table.Name))
		if o.err != nil && !errors.Is(o.err, fault.InvalidArgument) {
			return nil, o.err
		}
		found[table.Name] = o
	}
	return found, nil
}
