package database

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
)

// namingTime bounds the search for the key behind an error.
const namingTime = 2 * time.Second

// nameKey says which key is behind SQLite's error, which names none, and returns
// other errors as they are. stmt is the one that failed, or nil at the commit.
// It ends the transaction.
func nameKey(ctx context.Context, c *engine.Conn, stmt *engine.Stmt, failure error) error {
	if !engine.BreaksKey(failure) {
		return failure
	}
	keys, _ := schema.ForeignKeys(c) // without them, the error stays as it is
	keys = slices.DeleteFunc(keys, func(key schema.ForeignKey) bool {
		return stmt != nil && !slices.ContainsFunc(stmt.Actions, func(a engine.Action) bool {
			return strings.EqualFold(a.Table, key.Child) || strings.EqualFold(a.Table, key.Parent)
		})
	})
	ctx, cancel := context.WithTimeout(ctx, namingTime)
	defer cancel()
	var named error
	_ = c.Within(ctx, func() error { named = findBrokenKey(c, stmt, keys); return nil })
	if named != nil || len(keys) == 0 {
		return cmp.Or(named, failure)
	}
	return fault.Conflict.Errorf("%s: %.1000s", failure, strings.Join(schema.Texts(keys), " or "))
}

// findBrokenKey lets stmt through, and compares the orphans with those that are
// left after a rollback. It returns nil if that fails or shows nothing.
func findBrokenKey(c *engine.Conn, stmt *engine.Stmt, keys []schema.ForeignKey) error {
	defer c.Rollback()
	if stmt != nil {
		// INSERT OR ROLLBACK may have ended the transaction, and stmt would then commit.
		if !c.InTransaction() || c.Exec("PRAGMA defer_foreign_keys=ON") != nil {
			return nil
		}
		for stmt.Rewind(); stmt.Next(); { //nolint:revive // only its changes matter
		}
	}
	after, err := takeCensus(c, keys)
	if err != nil {
		return nil
	}
	c.Rollback()
	for _, key := range keys {
		now := after[keyName(key)].rows
		if len(now) == 0 {
			continue
		}
		was, err := key.Orphans(c, maxOrphans)
		if err != nil && c.HasTable(key.Child) {
			return nil
		}
		if added := newOrphans(was, now, false); len(added) > 0 {
			return brokenKey(key, added)
		}
	}
	return nil
}
