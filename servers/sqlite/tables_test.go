package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestListTables(t *testing.T) {
	s := serve(t, makeDB(t, shop+`CREATE VIEW broken AS SELECT * FROM gone; CREATE VIRTUAL TABLE docs USING fts5(body);
		CREATE TABLE "a ""b" (x, y, PRIMARY KEY (x, y), FOREIGN KEY (x, y) REFERENCES pair);
		PRAGMA writable_schema=ON; INSERT INTO sqlite_schema VALUES ('table', 'old', 'old', 0, 'CREATE VIRTUAL TABLE old USING fts4(a)')`))
	const want = `"a ""b"(x PK, y PK, (x, y) -> pair)
view broken cannot be read: no such table: main.gone
virtual table docs(body)
Genre(GenreId INTEGER PK, Name TEXT)
virtual table old cannot be read: no such module: fts4
t(x)
Track(TrackId INTEGER PK, Name TEXT, GenreId INTEGER -> Genre.GenreId, Added DATE)
u(x)`
	equal(t, s.Text("list_tables", nil), want)
	equal(t, s.Text("list_tables", args{"filter": "GEN"}), "Genre(GenreId INTEGER PK, Name TEXT)")
	servertest.Contains(t, s.Text("list_tables", args{"filter": "zz"}), "none of the 8 tables")
	servertest.Contains(t, s.Text("describe_table", args{"table_name": "old"}), "no such module", "USING fts4(a)")
	servertest.Contains(t, s.Text("describe_table", args{"table_name": `a "b`}), "0 rows", "-> pair")
	resource, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "sqlite://schema/shop"})
	must(t, err)
	equal(t, resource.Contents[0].Text, want)
}

func TestDescribeTable(t *testing.T) {
	s := serve(t, makeDB(t, shop+"CREATE INDEX low ON Genre (lower(Name)); CREATE TRIGGER log AFTER DELETE ON Genre -- why\nBEGIN INSERT INTO t VALUES (1); END"))
	equal(t, s.Text("describe_table", args{"table_name": "genre"}), `Genre: 3 rows
columns:
  GenreId INTEGER PK
  Name TEXT NOT NULL
referenced by:
  Track.GenreId -> Genre.GenreId ON DELETE CASCADE
indexes:
  CREATE INDEX low ON Genre (lower(Name))
  UNIQUE (Name)
triggers:
  CREATE TRIGGER log AFTER DELETE ON Genre BEGIN INSERT INTO t VALUES (1); END
first rows:
  GenreId | Name
  1 | Rock
  2 | Jazz
  3 | Folk`)
	servertest.Contains(t, s.Text("describe_table", args{"table_name": "Track"}), "foreign keys:\n  Track.GenreId -> Genre.GenreId", "TrackByGenre (GenreId)")
	s.Fails(fault.NotFound, "describe_table", args{"table_name": "t); DROP TABLE u; --"})
	equal(t, query(s, "SELECT count(*) n FROM u"), "n\n2")
}

func TestDescribeEndlessView(t *testing.T) {
	t.Parallel()
	s := serve(t, makeDB(t, "CREATE VIEW v AS "+counting+"SELECT i FROM n"))
	servertest.Contains(t, s.Text("describe_table", args{"table_name": "v"}), "rows not counted", "first rows:\n  i\n  1\n  2\n  3")
}

func TestProfileAndExplain(t *testing.T) {
	path := makeDB(t, shop+"CREATE TABLE m (a, b); INSERT INTO m (a) VALUES (5), (5), (5), (2.5), ('x'), ('x'), (NULL)")
	s := serve(t, path)
	equal(t, s.Text("profile_table", args{"table_name": "m"}), `m: 7 rows
column | holds | nulls | distinct | min | max | most common
a | 3 integer, 1 real, 2 text | 1 | 3 | 2.5 | x | 5 (3), x (2)
b | null | 7 | 0 | NULL | NULL | none repeats`)
	servertest.Contains(t, s.Fails(fault.NotFound, "profile_table", args{"table_name": "Genre", "columns": []string{"Nme"}}), "Did you mean Name?")

	plan := args{"query": "DELETE FROM Track WHERE GenreId IN (SELECT x FROM t WHERE x = ?)"}
	servertest.Contains(t, s.Text("explain_query", plan), "\n  SEARCH Track USING", "\n    SCAN t")
	run(t, outsider(t, path), "CREATE INDEX tx ON t (x)")
	servertest.Contains(t, s.Text("explain_query", plan), "\n    SEARCH t USING COVERING INDEX tx")
	equal(t, query(s, "SELECT count(*) n FROM Track"), "n\n3")
}

func TestLargeSchemasArePaged(t *testing.T) {
	t.Parallel()
	var script, columns strings.Builder
	for i := range 200 {
		fmt.Fprintf(&script, "CREATE TABLE table%03d (id INTEGER PRIMARY KEY);", i)
		fmt.Fprintf(&columns, ", column%03d TEXT", i)
	}
	path := makeDB(t, "BEGIN;"+script.String()+"CREATE TABLE wide (id"+columns.String()+"); COMMIT")
	s := serve(t, path, "--max-result-bytes", "1KiB")
	for tool, c := range map[string]struct {
		args args
		line string
	}{
		"list_tables":    {args{}, "table%03d(id INTEGER PK)"},
		"describe_table": {args{"table_name": "wide"}, "  column%03d TEXT"},
		"profile_table":  {args{"table_name": "wide"}, "column%03d | null"},
	} {
		whole := strings.Join(allPages(t, s, tool, c.args), "\n")
		servertest.Lacks(t, whole, "Ask for less")
		for i := range 200 {
			equal(t, strings.Count(whole, fmt.Sprintf(c.line, i)), 1)
		}
	}
}

func TestProfilesAgreeWithGroupBy(t *testing.T) {
	t.Parallel()
	const columns = "mixed, equal, plain, cased, padded, blobs, many"
	const script = `CREATE TABLE m (mixed, equal, plain TEXT, cased TEXT COLLATE NOCASE, padded COLLATE RTRIM, blobs, many);` + counting + `
		INSERT INTO m SELECT iif(i % 3, i % 7 - 3, i % 5 - 2.5), iif(i % 2, 1, 1.0), char(65 + i % 2 * 32 + i % 3 * 200), char(65 + i % 2 * 32),
			iif(i % 2, 'a', 'a '), iif(i = 900, x'00', i % 2), printf('%d%.9000c', i, 'x') FROM n LIMIT 1000;
		CREATE VIEW v AS SELECT mixed, equal, plain COLLATE NOCASE AS plain, cased, padded, blobs, many FROM m`
	for _, encoding := range []string{"UTF-8", "UTF-16le"} {
		s := serve(t, makeDB(t, "PRAGMA encoding='"+encoding+"';"+script))
		for _, table := range []string{"m", "v"} {
			profile := s.Text("profile_table", args{"table_name": table})
			for column := range strings.SplitSeq(columns, ", ") {
				values := "count(DISTINCT %[1]s), min(%[1]s), max(%[1]s)"
				if column == "many" {
					values = "count(DISTINCT %[1]s)"
				}
				_, want, _ := strings.Cut(query(s, fmt.Sprintf("SELECT "+values+" FROM "+table, column)), "\n")
				_, line, _ := strings.Cut(profile, "\n"+column+" | ")
				line, _, _ = strings.Cut(line, "\n")
				servertest.Contains(t, line, " | 0 | "+want+" | ")
			}
		}
	}
}
