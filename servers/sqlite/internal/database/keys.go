package database

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/schema"
)

// maxOrphans is how many broken keys a database can have when a script turns keys off.
const maxOrphans = 1_000_000

// A keySwitch lets a script turn foreign keys off, and checks them at its end.
// To defer them would not do: a dump fills a table before its parent exists,
// and to rebuild a parent table would cascade to its children.
type keySwitch struct {
	conn *engine.Conn
	// before is nil until keys are first turned off or deferred.
	before census
	// rebuilt holds the tables that were dropped or renamed, whose rows may have new rowids.
	rebuilt map[string]bool
}

func (k *keySwitch) turn(on bool) error {
	if !on {
		if err := k.remember(); err != nil {
			return err
		}
	}
	return k.conn.EnforceKeys(on)
}

// remember notes what is broken already, the first time that SQLite's own check is relaxed.
func (k *keySwitch) remember() error {
	if k.before != nil {
		return nil
	}
	keys, err := schema.ForeignKeys(k.conn)
	if err == nil {
		k.before, err = takeCensus(k.conn, keys)
	}
	k.rebuilt = map[string]bool{}
	return err
}

func (k *keySwitch) observe(stmt *engine.Stmt) {
	for _, action := range stmt.Actions {
		if k.before != nil && freesName(stmt, action) {
			k.rebuilt[strings.ToLower(action.Table)] = true
		}
	}
}

// check fails if a row breaks a key in a way that it did not before.
func (k *keySwitch) check() error {
	if k.before == nil {
		return nil
	}
	keys, err := schema.ForeignKeys(k.conn)
	if err != nil {
		return err
	}
	for _, key := range keys {
		was := k.before[keyName(key)]
		if was.err != nil {
			continue
		}
		// More than there were is enough to hold a new one.
		now, err := key.Orphans(k.conn, maxOrphans+1)
		if err != nil {
			return err
		}
		if added := newOrphans(was.rows, now, k.rebuilt[strings.ToLower(key.Child)]); len(added) > 0 {
			return brokenKey(key, added).Hint("Foreign keys must hold when the script ends, and while they are off nothing cascades")
		}
	}
	return nil
}

// A census holds the orphans of each key, by [keyName].
type census map[string]orphans

type orphans struct {
	rows []schema.Orphan
	// err is set if the key cannot be checked, as when it names no unique column.
	err error
}

func keyName(key schema.ForeignKey) string {
	return strings.ToLower(fmt.Sprintf("%q %q %q %q", key.Child, key.From, key.Parent, key.To))
}

func takeCensus(c *engine.Conn, keys []schema.ForeignKey) (census, error) {
	found, room := census{}, maxOrphans
	for _, key := range keys {
		rows, err := key.Orphans(c, room+1)
		if err != nil && !errors.Is(err, fault.InvalidArgument) {
			return nil, err
		}
		if room -= len(rows); room < 0 {
			return nil, fault.TooLarge.Errorf("over %d rows break foreign keys already, as of %s, which is too many to tell from new ones", maxOrphans, key).
				Hint("Repair them with foreign keys on, and not deferred")
		}
		found[keyName(key)] = orphans{rows, err}
	}
	return found, nil
}

// newOrphans returns those of now that are not in was. With byValue, any row stands for any other.
func newOrphans(was, now []schema.Orphan, byValue bool) []schema.Orphan {
	identity := func(orphan schema.Orphan) schema.Orphan {
		if byValue {
			orphan.Row = ""
		}
		return orphan
	}
	known := map[schema.Orphan]int{}
	for _, orphan := range was {
		known[identity(orphan)]++
	}
	return slices.DeleteFunc(now, func(orphan schema.Orphan) bool {
		left := known[identity(orphan)]
		if left > 0 {
			known[identity(orphan)]--
		}
		return left > 0
	})
}

func brokenKey(key schema.ForeignKey, rows []schema.Orphan) *fault.Error {
	count := english.Count(len(rows), "row")
	if len(rows) >= maxOrphans {
		count = "at least " + count
	}
	return fault.Conflict.Errorf("FOREIGN KEY constraint failed: %s: %s would refer to nothing, as with the value %.80s", key, count, rows[0].Value)
}
