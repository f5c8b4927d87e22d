package database

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A lossWatch counts what each statement of a script changes, and finds where
// it drops data or deletes or updates every row of a table. It goes by what
// happens, so a WHERE that matches all rows or a cascade is seen too.
type lossWatch struct {
	conn    *engine.Conn
	outcome *Outcome
	// created holds the tables that the script made, which have nothing to lose.
	created map[string]bool
	// removed counts each table's deleted rows over the whole script.
	removed map[string]int64

	// changes are those of the running statement, whose shallowest depth is depth.
	changes map[string]*tableChanges
	depth   int
}

type tableChanges struct {
	inserted, deleted int64
	// updated counts at updateDepth only, as triggers often touch the same rows again.
	updated     int64
	updateDepth int
}

func newLossWatch(conn *engine.Conn, outcome *Outcome) *lossWatch {
	w := &lossWatch{conn: conn, outcome: outcome, created: map[string]bool{}, removed: map[string]int64{}, changes: map[string]*tableChanges{}}
	conn.OnChange(w.count)
	return w
}

func (w *lossWatch) count(change engine.Change) {
	table := w.changes[string(change.Table)]
	if table == nil {
		table = &tableChanges{updateDepth: math.MaxInt}
		w.changes[string(change.Table)] = table
	}
	if w.depth = min(w.depth, change.Depth); change.Depth > 0 {
		w.outcome.Indirect++
	}
	switch {
	case change.Verb == engine.Insert:
		table.inserted++
	case change.Verb == engine.Delete:
		table.deleted++
	case change.Depth < table.updateDepth:
		table.updated, table.updateDepth = 1, change.Depth
	case change.Depth == table.updateDepth:
		table.updated++
	}
}

// before counts what a statement is about to drop.
func (w *lossWatch) before(stmt *engine.Stmt) error {
	clear(w.changes)
	w.depth = math.MaxInt
	for _, action := range stmt.Actions {
		key, table := strings.ToLower(action.Table), sqltext.Display(action.Table)
		var err error
		switch {
		case action.Verb == engine.CreateTable && !w.conn.HasTable(action.Table):
			w.created[key] = true
		case action.Verb == engine.DropTable && !w.created[key]:
			err = w.countLoss("*", action.Table, "drops the table "+table+", which holds ", "row")
		case action.Verb == engine.AlterTable && action.Column != "" && !w.created[key]:
			err = w.countLoss(sqltext.Quote(action.Column), action.Table, "drops the column "+table+"."+sqltext.Display(action.Column)+", which holds ", "value")
		case freesName(stmt, action):
			delete(w.created, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// freesName reports whether another table could take the name of the action's.
func freesName(stmt *engine.Stmt, action engine.Action) bool {
	return action.Verb == engine.DropTable || action.Verb == engine.AlterTable && sqltext.HasWord(stmt.SQL, "RENAME")
}

func (w *lossWatch) countLoss(expression, table, loss, noun string) error {
	count, err := w.conn.Int(fmt.Sprintf("SELECT count(%s) FROM main.%s", expression, sqltext.Quote(table)))
	if count > 0 {
		w.outcome.Losses = append(w.outcome.Losses, loss+english.Count(count, noun))
	}
	return err
}

// after looks at the tables that a statement changed.
func (w *lossWatch) after(stmt *engine.Stmt) error {
	// SQLite reports other statements as changes to its schema table.
	isDML := len(stmt.Actions) > 0 && !stmt.OnlyReads() && !slices.ContainsFunc([]string{"CREATE", "DROP", "ALTER", "ANALYZE", "REINDEX", "PRAGMA"},
		func(word string) bool {
			return len(stmt.SQL) > len(word) && strings.EqualFold(stmt.SQL[:len(word)], word)
		})
	if isDML {
		w.outcome.Changed += w.conn.Changes()
		if err := w.addVirtualTarget(stmt); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.changes)) {
		if err := w.judge(stmt, name, w.changes[name]); err != nil {
			return err
		}
	}
	return nil
}

// addVirtualTarget counts for a virtual table, whose rows SQLite does not report.
func (w *lossWatch) addVirtualTarget(stmt *engine.Stmt) error {
	for _, action := range stmt.Actions {
		if !action.Direct || action.Verb != engine.Delete && action.Verb != engine.Update || w.changes[action.Table] != nil || w.conn.Changes() == 0 {
			continue
		}
		virtual, err := w.conn.Int("SELECT 1 FROM sqlite_schema WHERE name = ? AND type = 'table' AND rootpage = 0", engine.TextValue(action.Table))
		if err != nil {
			return err
		}
		if table := (&tableChanges{}); virtual == 1 {
			if w.changes[action.Table], w.depth = table, 0; action.Verb == engine.Delete {
				table.deleted = w.conn.Changes()
			} else {
				table.updated = w.conn.Changes()
			}
		}
	}
	return nil
}

func (w *lossWatch) judge(stmt *engine.Stmt, name string, table *tableChanges) error {
	updated := table.updated
	if table.updateDepth > w.depth {
		updated = 0 // a trigger that keeps counters up to date loses nothing
	}
	if updated+table.deleted == 0 || w.created[strings.ToLower(name)] || !w.conn.HasTable(name) {
		return nil
	}
	w.removed[name] += table.deleted
	touched := updated + table.inserted
	left, err := w.conn.Int(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM main.%s LIMIT %d)", sqltext.Quote(name), touched+1))
	had := left - table.inserted + table.deleted
	if err != nil || left > touched || had <= 0 {
		return err
	}
	// To pick out a table's only row is not to sweep the table.
	if had == 1 && w.removed[name] <= 1 && (sqltext.HasWord(stmt.SQL, "WHERE") || stmt.Does(engine.Insert) && sqltext.HasWord(stmt.SQL, "INTO")) {
		return nil
	}
	shadow, err := w.conn.Int("SELECT type = 'shadow' FROM pragma_table_list(?)", engine.TextValue(name))
	if err != nil || shadow == 1 {
		return err
	}
	verb := "updates"
	if table.deleted > 0 && left == 0 {
		verb = "deletes"
	} else if table.deleted > 0 {
		verb = "replaces"
	}
	w.outcome.Losses = append(w.outcome.Losses, fmt.Sprintf("%s every row of %s (%s)", verb, sqltext.Display(name), english.Count(had, "row")))
	return nil
}
