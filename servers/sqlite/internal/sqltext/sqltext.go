// Package sqltext quotes names and finds the strings and comments in SQL. It
// guards nothing: SQLite alone decides what a statement does. Start at [tokenEnd].
package sqltext

import (
	"iter"
	"strconv"
	"strings"
)

// reserved are the keywords that SQLite never takes for a name.
const reserved = " add all alter and as autoincrement between case check collate commit constraint create default deferrable" +
	" delete distinct drop else escape except exists foreign from group having in index insert intersect into is isnull join" +
	" limit not nothing notnull null on or order primary references returning select set table then to transaction union" +
	" unique update using values when where "

// Quote returns a name in backticks, which SQLite never takes for text.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Standard returns a name in double quotes, for SQL that is stored or shown.
func Standard(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Display returns a name as it should be typed, in quotes only if it needs them.
func Display(name string) string {
	if name != "" && isWordByte(name[0]) && name[0] > '9' && tokenEnd(name, 0) == len(name) &&
		!strings.Contains(reserved, " "+strings.ToLower(name)+" ") {
		return name
	}
	return Standard(name)
}

// Words joins the letters and digits of text with underscores, as a name for a new table.
func Words(text string) string {
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }), "_")
	if name == "" || strings.HasPrefix(strings.ToLower(name), "sqlite_") { // SQLite keeps those for itself
		return "_" + name
	}
	return name
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|' ' && b|' ' <= 'z'
}

// tokenEnd returns the end of the comment, quoted text, word or other byte at start.
func tokenEnd(sql string, start int) int {
	through := func(from int, closer string) int {
		if i := strings.Index(sql[from:], closer); i >= 0 {
			return from + i + len(closer)
		}
		return len(sql)
	}
	end := start + 1
	switch first := sql[start]; {
	case strings.HasPrefix(sql[start:], "--"):
		return through(start+2, "\n")
	case strings.HasPrefix(sql[start:], "/*"):
		return through(start+2, "*/")
	case first == '[':
		return through(end, "]")
	case first == '\'' || first == '"' || first == '`':
		for end = through(end, sql[start:start+1]); end < len(sql) && sql[end] == first; {
			end = through(end+1, sql[start:start+1])
		}
	case isWordByte(first):
		for end < len(sql) && isWordByte(sql[end]) {
			end++
		}
	}
	return end
}

// TokenAt returns the token that starts at an offset, or "" at the end.
func TokenAt(sql string, offset int) string {
	if offset >= len(sql) {
		return ""
	}
	return sql[offset:tokenEnd(sql, offset)]
}

func tokens(sql string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(sql); {
			end := tokenEnd(sql, start)
			if !yield(sql[start:end]) {
				return
			}
			start = end
		}
	}
}

// SkipBlank returns the first offset from this one on that is not in a space, a
// comment or an empty statement.
func SkipBlank(sql string, offset int) int {
	const byteOrderMark = "\uFEFF"
	for offset < len(sql) {
		switch rest := sql[offset:]; {
		case strings.HasPrefix(rest, byteOrderMark):
			offset += len(byteOrderMark)
		case strings.IndexByte(" \t\r\n\f;", rest[0]) >= 0, strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "/*"):
			offset = tokenEnd(sql, offset)
		default:
			return offset
		}
	}
	return offset
}

// WithStrictNames returns sql with backticks for double quotes, at the same offsets.
func WithStrictNames(sql string) string {
	if !strings.Contains(sql, `"`) {
		return sql
	}
	var strict strings.Builder
	for token := range tokens(sql) {
		if last := len(token) - 1; last > 0 && token[0] == '"' && token[last] == '"' && !strings.ContainsAny(token[1:last], "\"`") {
			token = "`" + token[1:last] + "`"
		}
		strict.WriteString(token)
	}
	return strict.String()
}

// HasWord reports whether sql holds a keyword outside its strings and comments.
func HasWord(sql, word string) bool {
	for token := range tokens(sql) {
		if strings.EqualFold(token, word) {
			return true
		}
	}
	return false
}

// HasLineComment reports whether sql holds a -- comment.
func HasLineComment(sql string) bool {
	for token := range tokens(sql) {
		if strings.HasPrefix(token, "--") {
			return true
		}
	}
	return false
}

// OneLine returns sql without its comments and line breaks.
func OneLine(sql string) string {
	var line strings.Builder
	gap := false
	for token := range tokens(sql) {
		if token != ";" && SkipBlank(token, 0) == len(token) {
			gap = line.Len() > 0
			continue
		}
		if gap {
			line.WriteByte(' ')
		}
		line.WriteString(token)
		gap = false
	}
	return line.String()
}

// Line returns the number of the line that holds an offset.
func Line(sql string, offset int) int { return 1 + strings.Count(sql[:min(offset, len(sql))], "\n") }

// Distinct returns the names with _2, _3 and so on after each repeat, in any letter case.
func Distinct(names []string) []string {
	uses := map[string]int{}
	for _, name := range names {
		uses[strings.ToLower(name)] = 0
	}
	distinct := make([]string, len(names))
	for i, name := range names {
		key := strings.ToLower(name)
		uses[key]++
		for distinct[i] = name; uses[key] > 1; uses[key]++ {
			distinct[i] = name + "_" + strconv.Itoa(uses[key])
			if _, taken := uses[strings.ToLower(distinct[i])]; !taken {
				break
			}
		}
	}
	return distinct
}
