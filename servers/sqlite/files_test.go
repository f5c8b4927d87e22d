package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestExportQuery(t *testing.T) {
	dir := servertest.Tree(t, nil)
	s := serve(t, ":memory:", "--files", dir)
	const sql = `SELECT '=1+1' AS "=a", ' @x' b, -5 c, 'x;=y' d, NULL e, '' e, zeroblob(33) f`
	blob := strings.Repeat("00", 33)
	servertest.Contains(t, s.Text("export_query", args{"query": sql, "path": "a.csv"}), "1 row", "3 texts")
	s.Text("export_query", args{"query": sql, "path": "a.jsonl"})
	want := map[string]string{
		"a.csv":   "'=a,b,c,d,e,e,f\n" + `'=1+1,' @x,-5,"x;=y",,"",x'` + blob + "'\n",
		"a.jsonl": `{"=a":"=1+1","b":" @x","c":-5,"d":"x;=y","e":null,"e_2":"","f":{"bytes":33,"hex":"` + blob + `"}}` + "\n",
	}
	s.Fails(fault.Conflict, "export_query", args{"query": "SELECT 1", "path": "a.csv"})
	s.Fails(fault.InvalidArgument, "export_query", args{"query": "SELECT 1", "path": "a.xlsx"})
	s.Fails(fault.NotFound, "export_query", args{"query": "SELECT 1", "path": "none/a.csv"})
	s.Fails(fault.Denied, "export_query", args{"query": "CREATE TABLE t (a)", "path": "b.csv"})
	s.Fails(fault.InvalidArgument, "export_query", args{"query": "SELECT 1 UNION ALL SELECT json('{')", "path": "a.csv", "overwrite": true})
	serve(t, ":memory:", "--files", dir, "--max-value", "1KiB").Fails(fault.TooLarge, "export_query", args{"query": "SELECT zeroblob(600), zeroblob(600)", "path": "b.csv"})
	equal(t, contents(t, dir), want)
	s.Text("export_query", args{"query": counting + "SELECT i FROM n LIMIT ?", "params": "[20000]", "path": "a.csv", "overwrite": true})
	equal(t, strings.Count(readFile(t, filepath.Join(dir, "a.csv")), "\n"), 20001)
}

func TestFilesStayInTheirFolder(t *testing.T) {
	path, outside := makeDB(t, shop), servertest.Tree(t, map[string]string{"x.csv": "a\n1\n"})
	dir := filepath.Dir(path)
	served, queries := filepath.Join(dir, "served.csv"), filepath.Join(dir, "q.yaml")
	writeFile(t, served, "a\n1\n")
	writeFile(t, queries, "resources: [{uri: 'a://b', text: c}]")
	must(t, os.Symlink(outside, filepath.Join(dir, "link")))
	before, s := contents(t, dir), serve(t, path, served, "--write", "--files", dir, "--queries", queries)
	for _, name := range []string{filepath.Join(outside, "x.csv"), "../x.csv", "link/x.csv", ".env", "shop.db", "shop.db-wal", "served.csv", "q.yaml"} {
		s.Fails(fault.Denied, "export_query", args{"database": "shop", "query": "SELECT 1", "path": name, "format": "csv", "overwrite": true})
		s.Fails(fault.Denied, "backup_database", args{"database": "shop", "path": name, "overwrite": true})
	}
	for _, name := range []string{"link/x.csv", "shop.db"} {
		s.Fails(fault.Denied, "import_csv", args{"database": "shop", "path": name})
	}
	s.Fails(fault.Denied, "import_csv", args{"database": "csv", "path": "served.csv", "table_name": "copy"})
	equal(t, contents(t, dir), before)
	equal(t, contents(t, outside), map[string]string{"x.csv": "a\n1\n"})
}

func TestBackupDatabase(t *testing.T) {
	path, dir := makeDB(t, shop+"PRAGMA journal_mode=WAL"), servertest.Tree(t, map[string]string{"used.db-wal": "pages"})
	run(t, outsider(t, path), "INSERT INTO t VALUES (4); BEGIN; INSERT INTO t VALUES (5)")
	s := serve(t, path, "--files", dir)
	servertest.Contains(t, s.Text("backup_database", args{"path": "copy.db"}), "Copied shop (28 KiB)", "The disk has")
	s.Fails(fault.Conflict, "backup_database", args{"path": "copy.db"})
	s.Fails(fault.Conflict, "backup_database", args{"path": "used.db"})
	s.Text("backup_database", args{"path": "copy.db", "overwrite": true})
	equal(t, len(contents(t, dir)), 2)
	equal(t, query(serve(t, filepath.Join(dir, "copy.db")), "SELECT max(x) x, (SELECT * FROM pragma_integrity_check) c FROM t"), "x | c\n4 | ok")
}

func TestAppendSuitsTheColumns(t *testing.T) {
	dir := servertest.Tree(t, map[string]string{"vague.csv": "price;paid\n1.234;TRUE\n", "large.csv": "price\n5 123 456\n", "clear.csv": "price;paid;code\n1,5;TRUE;1.10\n2;false;n/a\n"})
	s := serve(t, makeDB(t, "CREATE TABLE bills (price REAL, paid BOOLEAN, code TEXT)"), "--write", "--files", dir)
	servertest.Contains(t, s.Fails(fault.InvalidArgument, "import_csv", args{"path": "vague.csv", "table_name": "bills", "append": true}), `"1.234" on line 2`)
	reply := s.Text("import_csv", args{"path": "clear.csv", "table_name": "bills", "append": true})
	equal(t, strings.Contains(reply, "bills.code") || strings.Contains(reply, "bills.paid"), false)
	s.Text("import_csv", args{"path": "large.csv", "table_name": "bills", "append": true})
	equal(t, query(s, "SELECT * FROM bills"), "price | paid | code\n1.5 | 1 | 1.10\n2.0 | 0 | n/a\n5123456.0 | NULL | NULL")
}

func TestImportOfLongTextsFitsTheHeap(t *testing.T) {
	dir := servertest.Tree(t, map[string]string{"docs.csv": "id,body\n" + strings.Repeat("1,"+strings.Repeat("x", 100_000)+"\n", 100)})
	s := serve(t, makeDB(t, shop), "--write", "--files", dir, "--max-heap", "8MiB")
	s.Text("import_csv", args{"path": "docs.csv"})
	equal(t, query(s, "SELECT sum(length(body)) n FROM docs"), "n\n10000000")
}

func TestImportCSV(t *testing.T) {
	dir := servertest.Tree(t, map[string]string{
		"My sales.csv": "Report\n\nid;price;code\n1;1.234,5;007\n2;3;8\n",
		"genres.csv":   "name,Genre ID\n1.10,7\n2.50,8\n",
		"clash.csv":    "Name\nNew\nRock\n",
		"gbk.csv":      "city\n\xb1\xb1\xbe\xa9\n",
		"long.csv":     "i,s\n" + strings.Repeat("1,abc\n", 1001),
	})
	s := serve(t, makeDB(t, shop), "--write", "--files", dir)
	servertest.Contains(t, s.Text("import_csv", args{"path": "My sales.csv"}), "2 rows into My_sales(id INTEGER, price REAL, code TEXT)", `"Report"`)
	s.Fails(fault.Conflict, "import_csv", args{"path": "My sales.csv"})
	equal(t, query(s, "SELECT * FROM My_sales"), "id | price | code\n1 | 1234.5 | 007\n2 | 3.0 | 8")
	s.Text("import_csv", args{"path": "long.csv", "table_name": "my_sales", "overwrite": true})
	equal(t, query(s, "SELECT sum(i) i, sum(s = 'abc') s FROM My_sales"), "i | s\n1001 | 1001")

	s.Text("import_csv", args{"path": "genres.csv", "table_name": "Genre", "append": true})
	servertest.Contains(t, s.Fails(fault.Conflict, "import_csv", args{"path": "clash.csv", "table_name": "Genre", "append": true}), "line 3", "UNIQUE")
	servertest.Contains(t, s.Fails(fault.Conflict, "import_csv", args{"path": "clash.csv", "table_name": "Genre", "overwrite": true}), "Track.GenreId")
	servertest.Contains(t, s.Fails(fault.InvalidArgument, "import_csv", args{"path": "long.csv", "table_name": "Genre", "append": true}), `column "i"`)
	equal(t, query(s, "SELECT * FROM Genre WHERE GenreId > 3"), "GenreId | Name\n7 | 1.10\n8 | 2.50")

	servertest.Contains(t, s.Fails(fault.InvalidArgument, "import_csv", args{"path": "gbk.csv"}), "line 2", "Set encoding")
	s.Text("import_csv", args{"path": "gbk.csv", "encoding": "gbk", "header_line": 0, "table_name": `x"); DROP TABLE t; --`})
	equal(t, query(s, `SELECT * FROM "x""); DROP TABLE t; --"`), "column_1\ncity\n北京")
}
