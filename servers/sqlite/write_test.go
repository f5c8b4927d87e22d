package main

import (
	"path/filepath"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestWriteQuery(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		path := makeDB(t, shop)
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, program, path, "--write"))
		for _, c := range []struct{ sql, params, want string }{
			{"INSERT INTO Genre (Name) VALUES (?) RETURNING *", `["Pop"]`, "Committed: 1 row changed; last inserted rowid 4.\nGenreId | Name\n4 | Pop"},
			{"REPLACE INTO Genre VALUES (4, 'Soul')", "", "Committed: 1 row changed; last inserted rowid 4."},
			{"DELETE FROM Genre WHERE GenreId = 1", "", "Committed: 1 row changed, and 2 more by triggers and foreign keys."},
			{"BEGIN; UPDATE t SET x = ? WHERE x = 1; CREATE TABLE n (a); UPDATE t SET x = ? WHERE x = 2; COMMIT;", "[10, 20]", "Committed: 2 rows changed by 3 statements."},
			{"CREATE TEMP TABLE scratch AS SELECT 1", "", "Committed: 0 rows changed."},
			{"CREATE TEMP TABLE scratch AS SELECT 1", "", "Committed: 0 rows changed."},
		} {
			equal(t, s.Text("write_query", args{"query": c.sql, "params": c.params}), c.want)
		}
		var stored string
		must(t, outsider(t, path).QueryRow("SELECT group_concat(x) || (SELECT max(Name) FROM Genre) FROM t").Scan(&stored))
		equal(t, stored, "10,20,3Soul")
		servertest.Contains(t, s.Text("write_query", args{"query": counting + "INSERT INTO u SELECT i FROM n LIMIT 9000 RETURNING x"}), "9000 rows changed", "more returned rows]")
	})
}

func TestFailedWritesChangeNothing(t *testing.T) {
	path := makeDB(t, shop)
	dir := filepath.Dir(path)
	before, s := contents(t, dir), serve(t, path, "--write")
	const insert = "INSERT INTO t VALUES (9);\n"
	for _, c := range []struct {
		sql  string
		code fault.Code
		want string
	}{
		{insert + "INSERT INTO Genre VALUES (1, 'Again')", fault.Conflict, "line 2"},
		{insert + "INSERT INTO Genre (Nme) VALUES ('x')", fault.InvalidArgument, "Did you mean Name?"},
		{insert + "INSERT INTO Track (GenreId) VALUES (99)", fault.Conflict, "Track.GenreId -> Genre.GenreId"},
		{insert + "INSERT OR ROLLBACK INTO Track (GenreId) VALUES (99)", fault.Conflict, "Track.GenreId -> Genre.GenreId"},
		{"PRAGMA defer_foreign_keys=ON; INSERT INTO Track (GenreId) VALUES (99)", fault.Conflict, "Track.GenreId -> Genre.GenreId"},
		{"PRAGMA defer_foreign_keys=ON; INSERT INTO Track (GenreId) VALUES (99); PRAGMA defer_foreign_keys=OFF", fault.Conflict, "Track.GenreId -> Genre.GenreId"},
		{"BEGIN", fault.Denied, "one transaction"},
		{"BEGIN;" + insert, fault.Denied, "one transaction"},
		{insert + "COMMIT", fault.Denied, "one transaction"},
		{"BEGIN;" + insert + "ROLLBACK", fault.Denied, "one transaction"},
		{"BEGIN;" + insert + "COMMIT; nonsense", fault.InvalidArgument, "syntax error"},
		{"PRAGMA foreign_keys=OFF; INSERT INTO Track (GenreId) VALUES (99); PRAGMA foreign_keys=ON", fault.Conflict, "1 row would refer to nothing, as with the value 99"},
		{"PRAGMA foreign_keys=OFF; DELETE FROM Genre WHERE GenreId = 1", fault.Conflict, "Track.GenreId -> Genre.GenreId ON DELETE CASCADE: 2 rows"},
		{"PRAGMA foreign_keys=OFF; CREATE TABLE n (x REFERENCES t (x)); INSERT INTO n VALUES (1)", fault.InvalidArgument, "foreign key mismatch"},
		{"PRAGMA writable_schema=ON; DELETE FROM sqlite_schema WHERE name = 'u'", fault.Denied, "may not be modified"},
		{insert + "ATTACH '" + filepath.Join(dir, "x") + "' AS x", fault.Denied, "other files"},
		{"VACUUM INTO '" + filepath.Join(dir, "x") + "'", fault.Denied, "VACUUM"},
		{"UPDATE sqlite_dbpage SET data = zeroblob(4096) WHERE pgno = 2", fault.InvalidArgument, "read-only"},
	} {
		for _, dryRun := range []bool{false, true} {
			servertest.Contains(t, s.Fails(c.code, "write_query", args{"query": c.sql, "dry_run": dryRun}), c.want, "Nothing was changed")
		}
	}
	s.Fails(fault.InvalidArgument, "write_query", args{"query": insert, "params": "[1]"})
	equal(t, s.Text("write_query", args{"query": "DELETE FROM t", "dry_run": true}),
		"Dry run, rolled back: 3 rows changed.\nIt deletes every row of t (3 rows).\nA real run needs destructive: true.")
	hasty := serve(t, path, "--write", "--timeout", "200ms")
	servertest.Contains(t, hasty.Fails(fault.Timeout, "write_query", args{"query": insert + counting + "SELECT count(*) FROM n"}), "nothing was changed")
	equal(t, contents(t, dir), before)
}

func TestLossesNeedConsent(t *testing.T) {
	path := makeDB(t, shop+`CREATE TABLE empty (a, b); CREATE TABLE one (k PRIMARY KEY, n) WITHOUT ROWID; INSERT INTO one VALUES (1, 0);
		CREATE TABLE sparse (a, b); INSERT INTO sparse VALUES (1, NULL), (2, NULL);
		CREATE TRIGGER tally AFTER INSERT ON u BEGIN UPDATE one SET n = n + 1; UPDATE sparse SET a = a + 1; END;
		CREATE VIEW v AS SELECT rowid AS id, x FROM t; CREATE TRIGGER through INSTEAD OF UPDATE ON v BEGIN UPDATE t SET x = new.x WHERE rowid = old.id; END;
		CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('a'), ('b');
		CREATE VIRTUAL TABLE boxes USING rtree(id, lo, hi); INSERT INTO boxes VALUES (1, 0, 5), (2, 1, 6);`)
	before, s := readFile(t, path), serve(t, path, "--write")
	for sql, want := range map[string]string{
		"DELETE FROM t":                                          "deletes every row of t (3 rows)",
		"DELETE FROM t WHERE x > 0":                              "deletes every row of t (3 rows)",
		"UPDATE t SET x = 0 WHERE 1 = 1":                         "updates every row of t (3 rows)",
		"UPDATE v SET x = 0":                                     "updates every row of t (3 rows)",
		"UPDATE one SET n = 5":                                   "updates every row of one (1 row)",
		"DROP TABLE t":                                           "drops the table t, which holds 3 rows",
		"ALTER TABLE Track DROP Added":                           "drops the column Track.Added, which holds 1 value",
		"DELETE FROM docs":                                       "deletes every row of docs (2 rows)",
		"DELETE FROM boxes":                                      "deletes every row of boxes (2 rows)",
		"DROP TABLE docs":                                        "drops the table docs, which holds 2 rows",
		"DELETE FROM Genre WHERE GenreId < 3":                    "deletes every row of Track (3 rows)",
		"DELETE FROM t WHERE x < 3; DELETE FROM t WHERE x = 3":   "deletes every row of t",
		"DELETE FROM t; INSERT INTO t VALUES (1)":                "deletes every row of t",
		"REPLACE INTO Track (TrackId) SELECT TrackId FROM Track": "replaces every row of Track (3 rows)",
		"CREATE TABLE IF NOT EXISTS t (x); DROP TABLE t":         "drops the table t",
		"CREATE TABLE z (x); DROP TABLE z; ALTER TABLE t RENAME TO z; DROP TABLE z": "drops the table z",
	} {
		servertest.Contains(t, s.Fails(fault.Denied, "write_query", args{"query": sql}), want, "destructive: true")
	}
	equal(t, readFile(t, path) == before, true)
	for _, sql := range []string{
		"DROP TABLE empty", "INSERT INTO u VALUES (3)", "ALTER TABLE sparse DROP b", "UPDATE one SET n = 9 WHERE k = 1", "REPLACE INTO one VALUES (1, 2)",
		"DELETE FROM docs WHERE rowid = 1", "INSERT INTO boxes VALUES (3, 0, 1)", "DELETE FROM boxes WHERE id = 1", "UPDATE v SET x = 0 WHERE id = 1",
		"CREATE TABLE z AS SELECT * FROM t; UPDATE z SET x = 1; DROP TABLE z", "ALTER TABLE Track RENAME Name TO Title", "ANALYZE; ANALYZE",
	} {
		servertest.Contains(t, s.Text("write_query", args{"query": sql}), "Committed")
	}
	equal(t, s.Text("write_query", args{"query": "DELETE FROM t", "destructive": true}), "Committed: 3 rows changed.\nIt deletes every row of t (3 rows).")
	equal(t, query(s, "SELECT count(*) n FROM t"), "n\n0")
}

func TestDumpsApply(t *testing.T) {
	// As the sqlite3 shell writes it, with a child before its parent.
	const dump = `PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE c(id integer primary key autoincrement, p references p(id) on delete cascade, s);
INSERT INTO c VALUES(1,1,unistr('a\u000ab'));
CREATE TABLE p(id integer primary key);
INSERT INTO p VALUES(1);
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES('p',NULL,'1');
PRAGMA writable_schema=ON;
CREATE TABLE IF NOT EXISTS sqlite_sequence(name,seq);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('c',7);
PRAGMA writable_schema=OFF;
COMMIT;
`
	// Keys that were broken before are no reason to refuse it.
	s := serve(t, makeDB(t, shop+"INSERT INTO Track (GenreId) VALUES (99); CREATE TABLE odd (x REFERENCES t (x))"), "--write")
	s.Text("write_query", args{"query": dump})
	s.Text("write_query", args{"query": "INSERT INTO c (p) VALUES (1)"})
	s.Fails(fault.Conflict, "write_query", args{"query": "INSERT INTO c (p) VALUES (2)"})
	const rows = "id | p | s\n1 | 1 | \"a\\nb\"\n8 | 1 | NULL"
	equal(t, query(s, "SELECT * FROM c"), rows)

	// SQLite's recipe for changing a table must not cascade.
	s.Text("write_query", args{"destructive": true, "query": `PRAGMA foreign_keys=OFF; BEGIN; CREATE TABLE p2 (id INTEGER PRIMARY KEY, name);
		INSERT INTO p2 (id) SELECT id FROM p; DROP TABLE p; ALTER TABLE p2 RENAME TO p; COMMIT; PRAGMA foreign_keys=ON`})
	equal(t, query(s, "SELECT * FROM c"), rows)
}

func TestPublishedScriptsApplyWhole(t *testing.T) {
	t.Parallel()
	s := serve(t, ":memory:", "--write")
	s.Text("write_query", args{"query": readFile(t, servertest.Data(t, "sakila/sqlite-sakila-schema.sql"))})
	equal(t, query(s, "SELECT type, count(*) n FROM sqlite_schema WHERE type != 'index' AND name NOT LIKE 'sqlite%' GROUP BY 1"), "type | n\ntable | 16\ntrigger | 30\nview | 5")

	s = serve(t, ":memory:", "--write")
	s.Text("write_query", args{"query": readFile(t, servertest.Data(t, "chinook/Chinook_Sqlite.sql"))})
	equal(t, query(s, "SELECT count(*) n FROM Track"), "n\n3503")
}
