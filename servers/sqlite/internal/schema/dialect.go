package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// foreignWords says what SQLite has in place of other databases' words.
var foreignWords = []struct{ words, hint string }{
	{"show describe", "list_tables and describe_table show the schema"},
	{"top fetch", "SQLite has LIMIT n, at the end"},
	{"ilike", "SQLite's LIKE ignores the case of ASCII letters"},
	{
		"year month day quarter extract date_trunc date_part datepart date_format to_char now getdate curdate interval dateadd date_add datediff",
		"For dates SQLite has strftime('%Y-%m', d), date('now', '-7 days') and julianday(a) - julianday(b)",
	},
	{"stddev stdev stddev_pop stddev_samp variance var_pop var_samp", "The population variance is avg(x*x) - avg(x)*avg(x), and sqrt() is available"},
	{"percentile percentile_cont percentile_disc quantile", "Use median(), or the window functions ntile() and percent_rank()"},
}

// inSQLite returns a hint on a word in sql that only other databases have, or "".
func inSQLite(sql string) string {
	for _, foreign := range foreignWords {
		if slices.ContainsFunc(strings.Fields(foreign.words), func(word string) bool { return sqltext.HasWord(sql, word) }) {
			return foreign.hint
		}
	}
	return ""
}

// placeSyntaxError quotes what leads up to the token at offset, as that token may occur often.
func placeSyntaxError(sql string, offset int) string {
	const shownBytes = 30
	offset = min(offset, len(sql))
	before := strings.Join(strings.Fields(strings.ToValidUTF8(sql[max(0, offset-shownBytes):offset], "")), " ")
	token := sqltext.TokenAt(sql, offset)
	// A word such as day is also a common name, so only the two at the error count.
	hint := inSQLite(before[strings.LastIndexByte(before, ' ')+1:] + " " + token)
	switch {
	case strings.HasPrefix(sql[offset:], "::"):
		hint = "SQLite has CAST(x AS type)"
	case before == "" && token == ".":
		hint = "Dot commands are the sqlite3 shell's; " + foreignWords[0].hint
	}
	if before == "" {
		return hint
	}
	return strings.TrimSuffix(fmt.Sprintf("It follows %q. %s", before, hint), ". ")
}
