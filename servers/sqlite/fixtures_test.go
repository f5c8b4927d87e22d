package main

import (
	"database/sql"
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const (
	program = "servers/sqlite"
	// shop is the script of most tests' database.
	shop = `
		CREATE TABLE Genre (GenreId INTEGER PRIMARY KEY, Name TEXT NOT NULL UNIQUE);
		CREATE TABLE Track (TrackId INTEGER PRIMARY KEY, Name TEXT, GenreId INTEGER REFERENCES Genre (GenreId) ON DELETE CASCADE, Added DATE);
		CREATE INDEX TrackByGenre ON Track (GenreId);
		CREATE TABLE t (x); CREATE TABLE u (x);
		INSERT INTO Genre VALUES (1, 'Rock'), (2, 'Jazz'), (3, 'Folk');
		INSERT INTO Track VALUES (1, 'One', 1, '2024-01-05'), (2, 'Two', 1, NULL), (3, 'Three', 2, NULL);
		INSERT INTO t VALUES (1), (2), (3); INSERT INTO u VALUES (1), (2);`
	// counting yields 1, 2, 3 and so on without end, as n(i).
	counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
)

type args = servertest.Args

// outsider opens a database as another program would.
func outsider(t testing.TB, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func run(t testing.TB, db *sql.DB, script string) {
	t.Helper()
	_, err := db.Exec(script)
	must(t, err)
}

// makeDB builds shop.db in a folder of its own.
func makeDB(t testing.TB, script string) string {
	t.Helper()
	path := filepath.Join(servertest.Tree(t, nil), "shop.db")
	db := outsider(t, path)
	run(t, db, "PRAGMA synchronous=OFF;"+script)
	must(t, db.Close())
	return path
}

func serve(t testing.TB, args ...string) *servertest.Session {
	t.Helper()
	return servertest.Start(t, program, args...)
}

func query(s *servertest.Session, sql string) string { return s.Text("read_query", args{"query": sql}) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

// contents returns every file under dir with its bytes.
func contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path[len(dir)+1:]] = readFile(t, path)
		}
		return err
	}))
	return files
}

func parseCSV(t testing.TB, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	return rows
}
