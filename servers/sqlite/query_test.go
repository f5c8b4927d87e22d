package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestAnswersAreExact(t *testing.T) {
	path := makeDB(t, shop+`CREATE VIEW old AS SELECT "as text" AS a;
		CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('red fox');
		CREATE VIRTUAL TABLE boxes USING rtree(id, lo, hi); INSERT INTO boxes VALUES (1, 0, 5);`)
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, program, path))
		for sql, want := range map[string]string{
			"WITH a AS (SELECT 1 AS n) SELECT * FROM a":                                         "n\n1",
			"-- first\n/* second */ SELECT 1 AS n; -- last":                                     "n\n1",
			"SELECT 9007199254740993 AS n, 1.0 AS r, 0.1 + 0.2 AS s":                            "n | r | s\n9007199254740993 | 1.0 | 0.30000000000000004",
			"SELECT Added, '[1, 2]' j, 'りんご' k, 9e999 i FROM Track LIMIT 1":                     "Added | j | k | i\n2024-01-05 | [1, 2] | りんご | 9e999",
			"SELECT t.Name, g.Name FROM Track t JOIN Genre g USING (GenreId) WHERE TrackId = 1": "Name | Name\nOne | Rock",
			"SELECT 2 AS b, 1 AS a WHERE 0":                                                     "b | a\n[no rows]",
			"SELECT NULL a, '' b, 'NULL' c, 'x | y' d, 'x' || char(10) || 'y' e, '\"\"' f":      "a | b | c | d | e | f\n" + `NULL | "" | "NULL" | "x | y" | "x\ny" | "\"\""`,
			"SELECT x'00ff' a, 'x''00ff''' b, x'' c, CAST(x'ff41' AS TEXT) d":                   "a | b | c | d\n" + `x'00ff' | "x'00ff'" | x'' | "\xffA"`,
			"SELECT zeroblob(1048576) b":                                                        "b\nx'" + strings.Repeat("00", 32) + "…' (1048576 bytes)",
			`SELECT "Name" FROM "Genre" WHERE Name REGEXP '^(?i)r.ck$'`:                         "Name\nRock",
			"SELECT median(x) a, median(iif(x < 3, x, NULL)) b, median(NULL) c FROM t":          "a | b | c\n2.0 | 1.5 | NULL",
			"SELECT median(x) OVER (ORDER BY x DESC ROWS 1 PRECEDING) m FROM t":                 "m\n3.0\n2.5\n1.5",
			`SELECT "a" FROM old`:                                        "a\nas text",
			"SELECT body FROM docs WHERE docs MATCH 'fox'":               "body\nred fox",
			"SELECT id FROM boxes WHERE lo < 1":                          "id\n1",
			"SELECT printf('%.20000cb', 'a') REGEXP '^a+b$|c{999}' AS m": "m\n1",
			"PRAGMA journal_mode":                                        "journal_mode\ndelete",
		} {
			equal(t, query(s, sql), want)
		}
		const odd = `SELECT NULL a, '' a, 'NULL' b, '1' c, 1 d, 'x,"y"' e, x'01' f, -9e999 g`
		equal(t, s.Text("read_query", args{"query": odd, "format": "json"}),
			`{"columns":["a","a","b","c","d","e","f","g"],"rows":[[null,"","NULL","1",1,"x,\"y\"",{"bytes":1,"hex":"01"},-9e999]]}`)
		equal(t, s.Text("read_query", args{"query": odd, "format": "csv"}), "a,a,b,c,d,e,f,g\n"+`,"",NULL,1,1,"x,""y""",x'01',-9e999`)
		equal(t, parseCSV(t, s.Text("read_query", args{"query": "SELECT Added FROM Track", "format": "csv"})), [][]string{{"Added"}, {"2024-01-05"}, {""}, {""}})
	})
}

func TestParams(t *testing.T) {
	s := serve(t, ":memory:")
	for _, c := range []struct {
		sql    string
		params any
		want   string
	}{
		{"?, ?", `[9007199254740993, "'; DROP TABLE t; --"]`, "9007199254740993 | '; DROP TABLE t; --"},
		{"?, ?, ?, ?", []any{int64(9007199254740993), nil, true, ""}, `9007199254740993 | NULL | 1 | ""`},
		{"?2, ?1, ?2", `[1, 2.5]`, "2.5 | 1 | 2.5"},
		{"$2, $1", `["a", "b"]`, "b | a"},
		{":a, @b, $c, :a", args{"a": 1, "@b": "two", "c": 3}, "1 | two | 3 | 1"},
		{"sum(value) FROM json_each(:ids)", `{"ids": [1, 2, 4]}`, "7"},
	} {
		_, row, _ := strings.Cut(s.Text("read_query", args{"query": "SELECT " + c.sql, "params": c.params}), "\n")
		equal(t, row, c.want)
	}
	for _, c := range [][3]string{
		{"?", "", "parameter 1 has no value"},
		{"?, ?", "[1]", "parameter 2 has no value"},
		{"?", "[1, 2]", "position 2"},
		{"'?'", "[1]", "outside any quotes"},
		{":a", `{"b": 1}`, ":a has no value"},
		{":a", `{"a": 1, "b": 1}`, "a value for b"},
		{"?", "[99999999999999999999]", "64-bit"},
		{"?", "five", "JSON array or object"},
	} {
		servertest.Contains(t, s.Fails(fault.InvalidArgument, "read_query", args{"query": "SELECT " + c[0], "params": c[1]}), c[2])
	}
}

func TestTooManyParams(t *testing.T) {
	call := args{"query": "SELECT ?", "params": "[" + strings.Repeat("1,", 250_000) + "1]"}
	servertest.Contains(t, serve(t, ":memory:").Fails(fault.TooLarge, "read_query", call), "json_each")
}

func TestMistakesAreExplained(t *testing.T) {
	s := serve(t, makeDB(t, shop))
	for sql, want := range map[string]string{
		"SELECT Nme FROM Genre":                         "Did you mean Name?",
		`SELECT "Nme" FROM Genre`:                       "Did you mean Name?",
		`SELECT * FROM Genre WHERE Name = "Rock"`:       "single quotes",
		"SELECT 'a' REGEXP '('":                         "RE2",
		"SELECT median(Name) FROM Genre":                "not a number",
		"SELECT Added FROM Genre":                       "It is in Track, which the query does not read",
		"SELECT g.Added FROM Genre g, Track":            "It is in Track; check the table or alias",
		"SELECT Name FROM Genre, Track":                 "Put a table or alias before it",
		"SELECT Name,\n  FROM Genre":                    `It follows "SELECT Name,"`,
		"SELECT TOP 5 * FROM Genre":                     "LIMIT n",
		"SELECT year(Added) FROM Track":                 "strftime('%Y-%m', d)",
		"SELECT extract(year FROM Added) FROM Track":    "strftime(",
		"SELECT x::text FROM t":                         "CAST(x AS type)",
		"SHOW TABLES":                                   "list_tables",
		".schema":                                       "list_tables",
		"SELECT 'a' REGEXP printf('%.40000c', 'a')":     "can have 32768 bytes",
		"SELECT 'a' REGEXP printf('(%.99c){999}', 'a')": "can have 32768 bytes",
		"-- nothing":                                    "no SQL statement",
		"SELECT 1\x00 WHERE 0":                          "NUL",
	} {
		servertest.Contains(t, s.Fails(fault.InvalidArgument, "read_query", args{"query": sql}), want)
	}
	for _, table := range []string{"Trak", "shop.Track"} {
		servertest.Contains(t, s.Fails(fault.NotFound, "read_query", args{"query": "SELECT * FROM " + table}), "Did you mean Track?")
	}
}

func TestReadQueryRefusesToWrite(t *testing.T) {
	path := makeDB(t, shop)
	dir := filepath.Dir(path)
	before, s := contents(t, dir), serve(t, path, "--write")
	for _, sql := range []string{
		"WITH a AS (SELECT 1) DELETE FROM t", "SELECT 1; ATTACH '%s' AS x", "ATTACH '%s' AS x", "VACUUM INTO '%s'", "VACUUM",
		"PRAGMA journal_mode=DELETE", "PRAGMA query_only=0", "PRAGMA user_version=7", "SELECT 1; PRAGMA hard_heap_limit=1",
		"BEGIN", "SAVEPOINT a", "CREATE TEMP TABLE z (a)", "INSERT INTO t VALUES (1) RETURNING x", "ANALYZE",
	} {
		s.Fails(fault.Denied, "read_query", args{"query": strings.Replace(sql, "%s", filepath.Join(dir, "x"), 1)})
	}
	equal(t, contents(t, dir), before)
	equal(t, query(s, "SELECT count(*) n FROM t"), "n\n3")
}

func TestARepeatedQuerySeesOthersChanges(t *testing.T) {
	path := makeDB(t, shop)
	s, other := serve(t, path), outsider(t, path)
	call := args{"query": "SELECT * FROM u WHERE x >= ?", "params": "[1]", "limit": 1}
	equal(t, s.Text("read_query", call), "x\n1\n[more: call again with offset=1]")
	run(t, other, "ALTER TABLE u ADD y DEFAULT 'new'") // which fails if the unfinished query holds its lock
	call["params"] = "[2]"
	equal(t, s.Text("read_query", call), "x | y\n2 | new")
	run(t, other, "DROP TABLE u")
	s.Fails(fault.NotFound, "read_query", call)
}

func TestPaging(t *testing.T) {
	s := serve(t, ":memory:")
	sql := counting + "SELECT i FROM n LIMIT 110"
	servertest.Contains(t, s.Text("read_query", args{"query": sql, "limit": 100}), "\n100\n[more: call again with offset=100]")
	equal(t, s.Text("read_query", args{"query": sql, "offset": 108, "limit": 2}), "i\n109\n110")
	equal(t, s.Text("read_query", args{"query": sql, "offset": 200}), "i\n[no rows]\n[note: the offset is past the end; the result has 110 rows]")
	equal(t, s.Text("read_query", args{"query": counting + "SELECT i FROM n", "limit": 1, "format": "json"}),
		`{"columns":["i"],"rows":[[1]],"notes":["more: call again with offset=1"]}`)

	long := query(s, "SELECT replace(hex(zeroblob(500000)), '0', 'é') a, 'kept' b UNION ALL SELECT 1, 2")
	servertest.Contains(t, long, "é…[cut: 1000000 characters in all] | kept", "substr(", "offset=1]")
	servertest.Lacks(t, long, "\uFFFD", "Ask for less")
}

func TestEndlessQueriesStop(t *testing.T) {
	t.Parallel()
	endless := []string{counting + "SELECT count(*) FROM n", counting + "SELECT i FROM n WHERE i = 1"}
	s := serve(t, ":memory:", "--timeout", "read_query=300ms")
	for _, sql := range append(endless, "SELECT printf('%.200000c', 'a') REGEXP '(a?a?a?a?a?a?a?a?a?a?){900}b'") {
		servertest.Contains(t, s.Fails(fault.Timeout, "read_query", args{"query": sql}), "was stopped", "--timeout")
	}

	// With every slot taken by a query that was not stopped, the last call would never start.
	s = serve(t, ":memory:", "--timeout", "45s")
	for i := range parallelCalls + 1 {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if _, err := s.Try(ctx, "read_query", args{"query": endless[i%2]}); err == nil {
			t.Fatal("an endless query ended")
		}
		cancel()
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go s.Try(ctx, "read_query", args{"query": endless[0]}) //nolint:errcheck // it only has to be running
	for range 20 {
		equal(t, query(s, "SELECT 1 n"), "n\n1")
	}
}

func TestMemoryLimits(t *testing.T) {
	t.Parallel()
	s := serve(t, ":memory:", "--max-heap", "8MiB", "--max-value", "7.5MiB")
	servertest.Contains(t, s.Fails(fault.TooLarge, "read_query", args{"query": "SELECT randomblob(9000000)"}), "7.5 MiB", "--max-value")
	// The text takes most of the heap at once, which keeps this quick under the race detector.
	const text = "CAST(zeroblob(7700000) AS TEXT)"
	median := counting + "SELECT median(i) m FROM (SELECT i FROM n LIMIT %d) WHERE i IS NOT " + text
	equal(t, query(s, fmt.Sprintf(median, 3)), "m\n2.0")
	for _, sql := range []string{"SELECT " + text + ", CAST(zeroblob(2000000) AS TEXT)", fmt.Sprintf(median, -1)} {
		servertest.Contains(t, s.Fails(fault.TooLarge, "read_query", args{"query": sql}), "8.0 MiB", "--max-heap")
	}
	equal(t, query(s, "SELECT 1 n"), "n\n1")
}

func TestSeveralDatabases(t *testing.T) {
	s := serve(t, makeDB(t, shop), "--db-path", makeDB(t, "CREATE TABLE other (a, [order])"), ":memory:", "--write")
	servertest.Contains(t, s.Fails(fault.InvalidArgument, "read_query", args{"query": "SELECT 1"}), "shop, memory, shop_2")
	s.Text("write_query", args{"query": "CREATE TABLE m (a); INSERT INTO m VALUES (5)", "database": "memory"})
	equal(t, s.Text("read_query", args{"query": "SELECT a FROM m", "database": "MEMORY"}), "a\n5")
	s.Fails(fault.NotFound, "read_query", args{"query": "SELECT * FROM other", "database": "shop"})
	servertest.Contains(t, s.Text("list_tables", nil), "database shop:\nGenre(", "database shop_2:\nother(a, \"order\")", "database memory:\nm(a)")
}

func TestChinookAgreesWithTheShell(t *testing.T) {
	t.Parallel()
	path, shell := servertest.Data(t, "chinook/Chinook_Sqlite.sqlite"), servertest.Program(t, "sqlite3")
	s := serve(t, path, "--max-result-bytes", "4MiB")
	revenue := "SELECT g.Name, round(sum(l.UnitPrice * l.Quantity), 2) FROM InvoiceLine l JOIN Track USING (TrackId) JOIN Genre g USING (GenreId) GROUP BY 1 ORDER BY 2 DESC, 1"
	queries := []string{revenue, "SELECT strftime('%Y', InvoiceDate), BillingCountry, rank() OVER (ORDER BY Total) FROM Invoice ORDER BY InvoiceId"}
	for table := range strings.FieldsSeq("Album Artist Customer Employee Genre Invoice InvoiceLine MediaType Playlist PlaylistTrack Track") {
		queries = append(queries, "SELECT * FROM "+table+" ORDER BY 1, 2")
	}
	for _, sql := range queries {
		theirs, err := exec.Command(shell, "-readonly", "-csv", "-header", path, sql).Output()
		must(t, err)
		equal(t, parseCSV(t, s.Text("read_query", args{"query": sql, "limit": 10000, "format": "csv"})), parseCSV(t, string(theirs)))
	}
	servertest.Contains(t, query(s, revenue+" LIMIT 1"), "Rock | 826.65")
}

func TestTextIsNotTakenForANote(t *testing.T) {
	equal(t, query(serve(t, ":memory:"), "SELECT '[no rows]' a"), "a\n\"[no rows]\"")
}
