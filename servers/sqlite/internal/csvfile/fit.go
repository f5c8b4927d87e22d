package csvfile

import (
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// Fit makes column i suit one that exists, with this name and declared SQL type.
// It fails where SQLite would have to guess at the file's numbers.
func (t *Table) Fit(i int, name, sqlType string) error {
	c := &t.Columns[i]
	declares := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToUpper(sqlType), part) })
	}
	isOwn := func(note Note) bool { return note.Column == c.Name }
	whyText := slices.IndexFunc(t.Notes, func(note Note) bool { return isOwn(note) && strings.HasPrefix(note.Text, textWarning) })
	switch numbers := &c.seen.numbers; {
	case declares("CHAR", "TEXT", "CLOB"):
		if c.seen.isAll(numbers.count) {
			c.class, t.Notes = text, slices.DeleteFunc(t.Notes, isOwn)
		}
	case sqlType == "" || declares("BLOB", "ANY"): // these store what they are given
	case c.class == boolean:
		c.asBit, t.Notes = true, slices.DeleteFunc(t.Notes, func(note Note) bool { return isOwn(note) && !note.Warns })
	case c.seen.isAll(numbers.count) && c.seen.mayBeCodes(): // the table says that they are not
		c.class, c.reading, t.Notes = numeric, decimalComma, slices.DeleteFunc(t.Notes, isOwn)
		t.noteMissing(c)
	case whyText >= 0 && (numbers.either.any() || numbers.respelt.any()):
		why := strings.TrimPrefix(t.Notes[whyText].Text, textWarning)
		return fault.InvalidArgument.Errorf("the column %.80q is %.40s, but the file's values cannot all be read as numbers: %s", name, sqlType, why).
			Hint("Import into a new table, and convert them with write_query")
	}
	c.Name = name
	return nil
}
