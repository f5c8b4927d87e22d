package schema

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

const (
	// tallyBytes bounds the tallies of one pass together.
	tallyBytes = 8 << 20
	// entryBytes is about what a map spends on a value.
	entryBytes = 48
)

// A tally counts a column's values in memory, which is far quicker than to sort them.
type tally struct {
	nulls    int64
	integers map[int64]int64
	reals    map[float64]int64
	texts    map[string]*int64
	bytes    int
}

// tallies reads the table once. A column gets nil if it holds a blob, or if it is
// the largest when memory runs short.
func (t Table) tallies(c *engine.Conn, columns []string) ([]*tally, error) {
	tallies, names := make([]*tally, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		names[i] = sqltext.Quote(column)
		tallies[i] = &tally{integers: map[int64]int64{}, reals: map[float64]int64{}, texts: map[string]*int64{}}
	}
	stmt, err := c.Prepare(fmt.Sprintf("SELECT %s FROM %s", strings.Join(names, ", "), sqltext.Quote(t.Name)))
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	for used := 1; used > 0 && stmt.Next(); {
		used = 0
		row, largest := stmt.Row(), -1
		for i, counted := range tallies {
			if counted == nil || !counted.add(&row[i]) {
				tallies[i] = nil
				continue
			}
			if used += entryBytes + counted.bytes; largest < 0 || counted.bytes > tallies[largest].bytes {
				largest = i
			}
		}
		if used > tallyBytes {
			tallies[largest] = nil
		}
	}
	return tallies, stmt.Err()
}

func (t *tally) add(v *engine.Value) bool {
	entries := len(t.integers) + len(t.reals) + len(t.texts)
	switch {
	case v.Kind == engine.Blob || len(v.Bytes) > tallyBytes:
		return false
	case v.Kind == engine.Null:
		t.nulls++
	case v.Kind == engine.Integer:
		t.integers[v.Int]++
	case v.Kind == engine.Real:
		t.reals[v.Real]++
	default:
		if rows := t.texts[string(v.Bytes)]; rows != nil {
			*rows++
		} else {
			t.texts[v.Text()] = new(int64(1))
		}
	}
	if len(t.integers)+len(t.reals)+len(t.texts) > entries {
		t.bytes += entryBytes + len(v.Bytes)
	}
	return true
}

// groupsLikeSQL reports whether GROUP BY would find the same values in the same
// order. It would not with 1 beside 1.0, or with text that is not compared as UTF-8 bytes.
func (t *tally) groupsLikeSQL(c *engine.Conn, table, column string) (bool, error) {
	for number := range t.reals {
		if len(t.integers) > 0 && number == math.Trunc(number) {
			return false, nil
		}
	}
	if len(t.texts) < 2 {
		return true, nil
	}
	// A union takes the collation of its first column, even of a view's.
	probes := []string{"A", "a", "a ", "\uFFFD", "\U00010000"}
	var sorted []string
	err := c.Each(fmt.Sprintf("SELECT %s FROM %s WHERE 0 UNION SELECT * FROM (VALUES ('%s')) ORDER BY 1", sqltext.Quote(column), sqltext.Quote(table), strings.Join(probes, "'), ('")),
		func(row []engine.Value) { sorted = append(sorted, row[0].Text()) })
	return slices.Equal(sorted, probes), err
}

// each visits the values in SQL's order.
func (t *tally) each(visit func(v engine.Value, rows int64)) {
	visit(engine.Value{}, t.nulls)
	integers, reals := slices.Sorted(maps.Keys(t.integers)), slices.Sorted(maps.Keys(t.reals))
	for len(integers)+len(reals) > 0 {
		if len(reals) == 0 || len(integers) > 0 && cmp.Less(float64(integers[0]), reals[0]) {
			visit(engine.Value{Kind: engine.Integer, Int: integers[0]}, t.integers[integers[0]])
			integers = integers[1:]
		} else {
			visit(engine.Value{Kind: engine.Real, Real: reals[0]}, t.reals[reals[0]])
			reals = reals[1:]
		}
	}
	for _, text := range slices.Sorted(maps.Keys(t.texts)) {
		visit(engine.TextValue(text), *t.texts[text])
	}
}
