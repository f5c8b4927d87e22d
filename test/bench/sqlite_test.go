package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const (
	sqliteSalesRows = 1_000_000
	sqliteTracks    = 3503
	sqliteTables    = 2000
	sqliteWideCols  = 1000
	// sqliteGroupBy has no index to use, and its first group is North.
	sqliteGroupBy = "SELECT region, count(*) AS n, sum(quantity) AS q FROM sales GROUP BY region"
)

// sqliteMake returns a new database, as the sqlite3 shell builds it from a script.
func sqliteMake(b *testing.B, script string) string {
	path := filepath.Join(b.TempDir(), "bench.db")
	cmd := exec.Command(servertest.Program(b, "sqlite3"), "-bail", path)
	cmd.Stdin = strings.NewReader("BEGIN;" + script + "; COMMIT;")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("sqlite3: %v: %s", err, out)
	}
	return path
}

func sqliteSeries(rows int) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)", rows)
}

func sqliteSales(b *testing.B, rows int) string {
	return sqliteMake(b, `CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, product TEXT, quantity INTEGER, price REAL, sold_on TEXT);`+
		sqliteSeries(rows)+` INSERT INTO sales SELECT i, 'North ' || (i * 7919 % 50), 'Product ' || (i * 31 % 997), 1 + i % 9,
		(i * 37 % 10000) / 100.0, date('2020-01-01', (i % 1500) || ' days') FROM n`)
}

// sqliteMusic returns Chinook, or without it a table of the same shape as its Track.
func sqliteMusic(b *testing.B) (path, title string) {
	if data, err := os.ReadFile(filepath.Join(os.Getenv("MCPKIT_TESTDATA"), "chinook", "Chinook_Sqlite.sqlite")); err == nil {
		path = filepath.Join(b.TempDir(), "chinook.db") // the peers open it for writing
		if err := os.WriteFile(path, data, 0o600); err != nil {
			b.Fatal(err)
		}
		return path, "Chinook"
	}
	return sqliteMake(b, `CREATE TABLE Track (TrackId INTEGER PRIMARY KEY, Name, AlbumId, MediaTypeId, GenreId, Composer, Milliseconds, Bytes, UnitPrice);`+
		sqliteSeries(sqliteTracks)+` INSERT INTO Track SELECT i, iif(i = 2, 'Balls to the Wall', 'The song number ' || i), i / 10, 1, i % 25,
		'A composer, and another ' || i, 200000 + i, 6000000 + i, 0.99 FROM n`), "made-up tracks"
}

// sqliteRivals are the three servers on one database.
type sqliteRivals struct{ us, dbhub, toolbox *server }

func sqliteStart(b *testing.B, path string) sqliteRivals {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	toolbox := exec.Command(filepath.Join(peerFile(b, "@toolbox-sdk/server", ".."), "server-linux-"+arch, "bin", "toolbox"),
		"--prebuilt", "sqlite", "--stdio", "--disable-version-check")
	toolbox.Dir, toolbox.Env = b.TempDir(), append(servertest.Env(b.TempDir()), "SQLITE_DATABASE="+path)
	return sqliteRivals{
		us:      start(b, "mcp-sqlite", ours(b, "sqlite", path)),
		dbhub:   start(b, "dbhub", peer(b, "@bytebase/dbhub", "dist/index.js", "--transport", "stdio", "--dsn", "sqlite://"+path)),
		toolbox: start(b, "toolbox", toolbox),
	}
}

func (r sqliteRivals) asking(sql string, wants ...string) []side {
	return []side{
		r.us.calling("read_query", servertest.Args{"query": sql}, wants...),
		r.dbhub.calling("execute_sql", servertest.Args{"sql": sql}, wants...),
		r.toolbox.calling("execute_sql", servertest.Args{"sql": sql}, wants...),
	}
}

func BenchmarkSQLiteRead(b *testing.B) {
	path, title := sqliteMusic(b)
	rivals := sqliteStart(b, path)
	const point = "SELECT * FROM Track WHERE TrackId = %d"
	compare(b, "read_query, the same point query on "+title, 5000, 2, rivals.asking(fmt.Sprintf(point, 2), "Balls to the Wall")...)
	m := compare(b, "read_query, a page of 100 rows on "+title, 1000, 2, rivals.asking("SELECT * FROM Track LIMIT 100", "Balls to the Wall")...)
	atMost("of the smaller reply's bytes", float64(m[0].replyBytes)/float64(min(m[1].replyBytes, m[2].replyBytes)), 0.5)

	// Models send new SQL in each call, which no kept statement helps. Each track is asked for in turn.
	queries := make([][]side, sqliteTracks)
	for i := range queries {
		queries[i] = rivals.asking(fmt.Sprintf(point, i+1), "Milliseconds", fmt.Sprint(i+1))
	}
	sides := slices.Clone(queries[0])
	for i := range sides {
		at := 0
		sides[i].run = func() ([]byte, time.Duration) { at = (at + 1) % len(queries); return queries[at][i].run() }
		sides[i].check = func(reply []byte) { queries[at][i].check(reply) }
	}
	compare(b, "read_query, a new point query in each call", 5000, 2, sides...)
	sqlitePointBytes(b, queries)
}

// sqlitePointBytes weighs the replies over all tracks, so that no row is chosen. The
// floor is our reply with only the values left in its text: no names and no separators.
func sqlitePointBytes(b *testing.B, queries [][]side) {
	var sizes [3]int
	floor := 0
	for _, sides := range queries {
		for i, s := range sides {
			reply, _ := s.run()
			s.check(reply)
			if sizes[i] += len(reply); i == 0 {
				names, row, _ := strings.Cut(textOf(b, reply), "\n")
				floor += len(reply) - len(names+`\n`) - strings.Count(row, " | ")*len(" | ")
			}
		}
	}
	smaller := float64(min(sizes[1], sizes[2]))
	atMost("of the smaller reply's bytes", float64(sizes[0])/smaller, 0.5)
	atMost("of them are our envelope and bare values", float64(floor)/smaller, 0)
}

func BenchmarkSQLiteGroupBy(b *testing.B) {
	rivals := sqliteStart(b, sqliteSales(b, sqliteSalesRows))
	m := compare(b, "read_query, GROUP BY over a million rows", 7, 0, rivals.asking(sqliteGroupBy, "North 49", "20000")...)
	atLeast("times as fast as Toolbox", float64(m[2].median)/float64(m[0].median), 1.7)
	atMost("times dbhub's time", float64(m[0].median)/float64(m[1].median), 1.3)
}

// sqliteCSV writes a file of sales.
func sqliteCSV(b *testing.B, path string, rows int) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "id,region,product,quantity,price,sold_on")
	for i := range rows {
		fmt.Fprintf(out, "%d,North %d,\"Product %d, boxed\",%d,%d.%02d,2024-%02d-%02d\n", i+1, i*7919%50, i*31%997, 1+i%9, i%500, i%100, 1+i%12, 1+i%28)
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkSQLiteImport(b *testing.B) {
	var peaks []int64
	for _, c := range []struct {
		rows, n int
		within  float64
	}{{100, 100, 0}, {sqliteSalesRows / 10, 5, 0}, {sqliteSalesRows, 5, 1.5}} {
		dir := b.TempDir()
		csv, count := filepath.Join(dir, "sales.csv"), fmt.Sprint(c.rows)
		sqliteCSV(b, csv, c.rows)
		us := start(b, "mcp-sqlite", ours(b, "sqlite", filepath.Join(dir, "ours.db"), "--create", "--write", "--files", dir))
		shell := running(b, "sqlite3", func() *exec.Cmd {
			return exec.Command(servertest.Program(b, "sqlite3"), filepath.Join(dir, "shell.db"),
				"DROP TABLE IF EXISTS sales; CREATE TABLE sales (id INTEGER, region TEXT, product TEXT, quantity INTEGER, price REAL, sold_on TEXT)",
				".import --csv --skip 1 '"+csv+"' sales", "SELECT max(rowid) FROM sales")
		}, count)
		m := compare(b, "import_csv, "+count+" rows", c.n, 0, us.calling("import_csv", servertest.Args{"path": csv, "overwrite": true}, count+" rows"), shell)
		atMost("times the shell's time", float64(m[0].median)/float64(m[1].median), c.within)
		peaks = append(peaks, m[0].peak)
	}
	atMost("times the memory for ten times the rows", float64(peaks[2])/float64(peaks[1]), 1.5)
}

func BenchmarkSQLiteSchema(b *testing.B) {
	var many, wide, values strings.Builder
	for i := range sqliteTables {
		fmt.Fprintf(&many, "CREATE TABLE t%04d (id INTEGER PRIMARY KEY, name TEXT, parent INTEGER REFERENCES t%04d (id)); CREATE INDEX i%04d ON t%04d (parent);", i, i/2, i, i)
	}
	for i := range sqliteWideCols {
		fmt.Fprintf(&wide, ", c%d INTEGER", i)
		fmt.Fprintf(&values, ", i * %d %% 100", i)
	}
	music, _ := sqliteMusic(b)
	for _, c := range []struct {
		title, path, table, column string
		n                          int
	}{
		{"a small schema", music, "Track", "Composer", 200},
		{"2,000 tables", sqliteMake(b, many.String()), "t0007", "parent", 40},
		{"a table of 1,000 columns", sqliteMake(b, "CREATE TABLE wide (id"+wide.String()+");"+sqliteSeries(1000)+"INSERT INTO wide SELECT i"+values.String()+" FROM n"), "wide", "c17", 5},
	} {
		rivals := sqliteStart(b, c.path)
		table := servertest.Args{"table_name": c.table}
		compare(b, "list_tables, "+c.title, c.n, 0, rivals.us.calling("list_tables", nil, c.table, c.column))
		compare(b, "list_tables with a filter, "+c.title, c.n, 0, rivals.us.calling("list_tables", servertest.Args{"filter": c.table}, c.column),
			rivals.toolbox.calling("list_tables", servertest.Args{"table_names": c.table}, c.column))
		compare(b, "describe_table, "+c.title, c.n, 0, rivals.us.calling("describe_table", table, c.column))
		compare(b, "profile_table, "+c.title, c.n, 0, rivals.us.calling("profile_table", table, c.column))
		query := fmt.Sprintf("SELECT count(*) FROM %s a JOIN %[1]s b USING (%s)", c.table, c.column)
		compare(b, "explain_query, "+c.title, c.n, 0, rivals.us.calling("explain_query", servertest.Args{"query": query}, "SEARCH"))
	}
}

func BenchmarkSQLiteTools(b *testing.B) {
	for _, c := range []struct{ rows, n int }{{100, 200}, {sqliteSalesRows, 3}} {
		dir, count := b.TempDir(), fmt.Sprint(c.rows)
		queries := filepath.Join(servertest.Tree(b, map[string]string{"q.yaml": `queries:
  - {name: regions, description: Sales by region, sql: "` + sqliteGroupBy + `"}`}), "q.yaml")
		us := start(b, "mcp-sqlite", ours(b, "sqlite", sqliteSales(b, c.rows), "--write", "--files", dir, "--queries", queries))
		for _, call := range []struct {
			tool string
			args servertest.Args
			want string
		}{
			{"regions", nil, "North 49"},
			{"profile_table", servertest.Args{"table_name": "sales"}, count + " rows"},
			{"export_query", servertest.Args{"query": "SELECT * FROM sales", "path": "out.csv", "overwrite": true}, count + " rows"},
			{"backup_database", servertest.Args{"path": "copy.db", "overwrite": true}, "Copied"},
			{"write_query", servertest.Args{"query": "UPDATE sales SET quantity = quantity + 1 WHERE id > 1"}, fmt.Sprint(c.rows-1, " rows")},
		} {
			compare(b, strings.Replace(call.tool, "regions", "a saved query", 1)+", "+count+" rows", c.n, 0, us.calling(call.tool, call.args, call.want))
		}
	}
}
