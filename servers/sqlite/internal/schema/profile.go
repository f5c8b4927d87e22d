package schema

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

const (
	// commonValues is how many of the most common values a profile keeps.
	commonValues = 5
	// columnsPerPass lets the first columns of a wide table finish in time.
	columnsPerPass = 16
)

// A Profile sums up the values of one column.
type Profile struct {
	Column                string
	Rows, Nulls, Distinct int64
	// Min and Max are NULL when all values are.
	Min, Max engine.Value
	// Common holds the values that occur more than once, the most common first.
	Common []Frequency
	kinds  [engine.Blob + 1]int64
}

// A Frequency is a value with the number of rows that have it.
type Frequency struct {
	Value engine.Value
	Rows  int64
}

// Profiles yields the profile of each column in turn, at flat memory. An error ends the sequence.
func (t Table) Profiles(c *engine.Conn, columns []string) iter.Seq2[Profile, error] {
	return func(yield func(Profile, error) bool) {
		for batch := range slices.Chunk(columns, columnsPerPass) {
			tallies, err := t.tallies(c, batch)
			if err != nil {
				yield(Profile{}, err)
				return
			}
			for i, column := range batch {
				if p, err := t.profile(c, column, tallies[i]); !yield(p, err) || err != nil {
					return
				}
			}
		}
	}
}

// profile has SQLite sort the column unless its tally will do.
func (t Table) profile(c *engine.Conn, column string, counted *tally) (Profile, error) {
	p := Profile{Column: column}
	if counted != nil {
		if alike, err := counted.groupsLikeSQL(c, t.Name, column); alike || err != nil {
			counted.each(p.add)
			return p, err
		}
	}
	sql := fmt.Sprintf("SELECT %s, count(*) FROM %s GROUP BY 1 ORDER BY 1", sqltext.Quote(column), sqltext.Quote(t.Name))
	err := c.Each(sql, func(row []engine.Value) { p.add(row[0], row[1].Int) })
	return p, err
}

// add takes the distinct values in order.
func (p *Profile) add(v engine.Value, rows int64) {
	p.Rows += rows
	if v.Kind == engine.Null {
		p.Nulls = rows
		return
	}
	p.kinds[v.Kind] += rows
	if p.Distinct++; p.Distinct == 1 {
		p.Min = kept(v, nil)
	}
	p.Max = kept(v, p.Max.Bytes)
	at := len(p.Common)
	for at > 0 && p.Common[at-1].Rows < rows {
		at--
	}
	if rows > 1 && at < commonValues {
		p.Common = slices.Insert(p.Common, at, Frequency{kept(v, nil), rows})
		p.Common = p.Common[:min(len(p.Common), commonValues)]
	}
}

// kept copies a row's value, reusing buffer.
func kept(v engine.Value, buffer []byte) engine.Value {
	v.Bytes = append(buffer[:0], v.Bytes...)
	return v
}

// Kinds names the values' storage class, or counts each if there are several.
func (p *Profile) Kinds() string {
	var counted []string
	for kind, rows := range p.kinds {
		if rows > 0 && rows == p.Rows-p.Nulls {
			return engine.Kind(kind).String()
		} else if rows > 0 {
			counted = append(counted, fmt.Sprintf("%d %s", rows, engine.Kind(kind)))
		}
	}
	return cmp.Or(strings.Join(counted, ", "), engine.Null.String())
}
