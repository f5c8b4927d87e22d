package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// flights has a row that breaks a key in each of its child tables.
const flights = `CREATE TABLE port (id INTEGER PRIMARY KEY); INSERT INTO port VALUES (1), (2), (3);
	CREATE TABLE flight (origin REFERENCES port, goal REFERENCES port ON DELETE RESTRICT);
	INSERT INTO flight (rowid, origin, goal) VALUES (5, 99, 1), (7, 1, 2);
	CREATE TABLE gate (name PRIMARY KEY, port REFERENCES port DEFERRABLE INITIALLY DEFERRED) WITHOUT ROWID;
	INSERT INTO gate VALUES ('a', 99), ('b', 1);`

func TestARepairHidesNoNewBreak(t *testing.T) {
	s := serve(t, makeDB(t, flights), "--write")
	const (
		off     = "PRAGMA foreign_keys=OFF;"
		repair  = "UPDATE flight SET origin = 1 WHERE origin = 99;"
		rebuild = "CREATE TABLE f (origin REFERENCES port, goal REFERENCES port); INSERT INTO f SELECT * FROM flight; DROP TABLE flight; ALTER TABLE f RENAME TO flight;"
	)
	for sql, want := range map[string]string{
		repair + "INSERT INTO flight VALUES (98, 1)":           "flight.origin -> port: 1 row would refer to nothing, as with the value 98",
		repair + "INSERT INTO flight VALUES (99, 1)":           "flight.origin",
		repair + "UPDATE flight SET goal = 99 WHERE rowid = 5": "flight.goal",
		repair + rebuild + "INSERT INTO flight VALUES (98, 1)": "value 98",
		"UPDATE flight SET origin = 98 WHERE origin = 99":      "value 98",
		"UPDATE gate SET port = 100 - port":                    "gate.port",
	} {
		servertest.Contains(t, s.Fails(fault.Conflict, "write_query", args{"query": off + sql, "destructive": true}), want)
	}
	for _, sql := range []string{"UPDATE flight SET goal = 3 WHERE origin = 99", rebuild, repair} {
		s.Text("write_query", args{"query": off + sql, "destructive": true})
	}
}

func TestAParentCanBeRebuiltWithKeysDeferred(t *testing.T) {
	s := serve(t, makeDB(t, "CREATE TABLE p (id PRIMARY KEY); CREATE TABLE c (x REFERENCES p); INSERT INTO p VALUES (1), (2); INSERT INTO c VALUES (1)"), "--write")
	const rebuild = `PRAGMA defer_foreign_keys=ON; CREATE TABLE n (id PRIMARY KEY); INSERT INTO n SELECT * FROM p WHERE id >= ?;
		DROP TABLE p; ALTER TABLE n RENAME TO p; PRAGMA defer_foreign_keys=OFF`
	servertest.Contains(t, s.Fails(fault.Conflict, "write_query", args{"query": rebuild, "params": "[2]", "destructive": true}), "c.x -> p: 1 row")
	s.Text("write_query", args{"query": rebuild, "params": "[1]", "destructive": true})
}

func TestTwoKeysOfOneColumnAreToldApart(t *testing.T) {
	s := serve(t, makeDB(t, `CREATE TABLE p (a UNIQUE, b UNIQUE); INSERT INTO p VALUES (1, 2);
		CREATE TABLE c (x REFERENCES p (a) REFERENCES p (b)); INSERT INTO c VALUES (1), (2)`), "--write")
	for _, column := range []string{"a", "b"} {
		call := args{"query": "PRAGMA foreign_keys=OFF; UPDATE p SET " + column + " = 5", "destructive": true}
		servertest.Contains(t, s.Fails(fault.Conflict, "write_query", call), "c.x -> p."+column+": 1 row")
	}
}

func TestKeyErrorsNameTheKey(t *testing.T) {
	path, dir := makeDB(t, flights), servertest.Tree(t, map[string]string{"flight.csv": "origin,goal\n1,2\n1,44\n"})
	before, s := readFile(t, path), serve(t, path, "--write", "--files", dir)
	for sql, want := range map[string]string{
		"INSERT INTO flight VALUES (1, 'x') RETURNING *": "flight.goal -> port ON DELETE RESTRICT: 1 row would refer to nothing, as with the value 'x'",
		"DELETE FROM port WHERE id = 2":                  "flight.goal -> port ON DELETE RESTRICT: 1 row would refer to nothing, as with the value 2",
		"INSERT INTO gate VALUES ('c', 4), ('d', 5)":     "gate.port -> port: 2 rows would refer to nothing, as with the value 4",
		"DROP TABLE port":                                "flight.origin -> port: 1 row",
		"CREATE TABLE n (a, b, UNIQUE (a, b), FOREIGN KEY (b, a) REFERENCES n (a, b)); INSERT INTO n VALUES (1, 2)": "n(b, a) -> n(a, b): 1 row would refer to nothing, as with the value 2, 1",
	} {
		servertest.Contains(t, s.Fails(fault.Conflict, "write_query", args{"query": sql, "destructive": true}), want)
	}
	servertest.Contains(t, s.Fails(fault.Conflict, "import_csv", args{"path": "flight.csv", "append": true}), "line 3", "flight.goal", "value 44")
	equal(t, readFile(t, path) == before, true)
}

func TestKeysAreCheckedAsSQLiteDoes(t *testing.T) {
	t.Parallel()
	s, other, random := serve(t, ":memory:", "--write"), outsider(t, ":memory:"), rand.New(rand.NewPCG(7, 8))
	kind := func() string { return anyOf(random, "", "INTEGER", "REAL", "TEXT", "TEXT COLLATE NOCASE", "BLOB") }
	value := func() string { return anyOf(random, "1", "1.0", "'1'", "'01'", "'a'", "'A'") }
	outcomes := map[bool]int{}
	for range 300 {
		tables := anyOf(random, "CREATE TABLE p (k %s UNIQUE); CREATE TABLE c (k %s REFERENCES p (k));",
			"CREATE TABLE p (k %s, PRIMARY KEY (k COLLATE NOCASE)) WITHOUT ROWID; CREATE TABLE c (k %s REFERENCES p);",
			"CREATE TABLE p (k %s, PRIMARY KEY (k COLLATE BINARY)) WITHOUT ROWID; CREATE TABLE c (k %s REFERENCES p);")
		script := fmt.Sprintf(tables+"INSERT INTO p VALUES (%s); INSERT INTO c VALUES (%s), (NULL);", kind(), kind(), value(), value())
		var broken bool
		run(t, other, "BEGIN;"+script)
		must(t, other.QueryRow("SELECT count(*) FROM pragma_foreign_key_check").Scan(&broken))
		run(t, other, "ROLLBACK")
		reply := s.Call("write_query", args{"query": "PRAGMA foreign_keys=OFF;" + script, "dry_run": true})
		if outcomes[broken]++; reply.IsError != broken || strings.Contains(reply.Text, "FOREIGN KEY") != broken {
			t.Errorf("%s\ngave %s", script, reply.Text)
		}
	}
	equal(t, min(outcomes[true], outcomes[false]) > 30, true)
}
