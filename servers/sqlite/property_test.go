package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// allPages follows a tool's offsets to the end.
func allPages(t *testing.T, s *servertest.Session, tool string, call args) (pages []string) {
	more := regexp.MustCompile(`more: call again with offset=(\d+)(?:\]|"\]\})$`)
	for last := 0; ; {
		pages = append(pages, s.Text(tool, call))
		match := more.FindStringSubmatch(pages[len(pages)-1])
		if match == nil {
			return pages
		}
		next, _ := strconv.Atoi(match[1])
		if next <= last {
			t.Fatalf("%s went from offset %d to %d", tool, last, next)
		}
		call["offset"], last = next, next
	}
}

func anyOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestReadQueryNeverChangesAByte(t *testing.T) {
	t.Parallel()
	path := makeDB(t, shop+"CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('a'), ('b')")
	dir, random := filepath.Dir(path), rand.New(rand.NewPCG(1, 2))
	before := contents(t, dir)
	cmd := servertest.Command(t, program, path, "--write")
	cmd.Dir = dir
	s := servertest.Host{}.Start(t, cmd)
	statement := func() string {
		return anyOf(random, "", "", "", "EXPLAIN ", "/* SELECT */ ", "WITH a AS (SELECT 1) ", ";") + anyOf(random,
			"SELECT * FROM t", "SELECT * FROM docs('a')", "SELECT * FROM pragma_table_info('t')", "SELECT * FROM pragma_optimize", "PRAGMA integrity_check",
			"DELETE FROM t", "UPDATE t SET x = 9 RETURNING x", "REPLACE INTO u VALUES (7)", "DROP TABLE u", "ALTER TABLE t ADD y", "CREATE TABLE n AS SELECT 1",
			"INSERT INTO docs (docs) VALUES ('optimize')", "UPDATE sqlite_dbpage SET data = zeroblob(4096)", "REINDEX", "ANALYZE", "BEGIN IMMEDIATE", "COMMIT",
			"VACUUM", "VACUUM INTO 'copy.db'", "ATTACH 'new.db' AS n", "ATTACH 'shop.db' AS again", "SELECT load_extension('x')",
			"PRAGMA "+anyOf(random, "journal_mode", "user_version", "query_only", "writable_schema", "wal_checkpoint", "optimize", "incremental_vacuum", "page_size")+
				anyOf(random, "", "=0", "=1", "(wal)"))
	}
	answered := 0
	for range 600 {
		sql := statement()
		if random.IntN(4) == 0 {
			sql += "; " + statement()
		}
		reply := s.Call("read_query", args{"query": sql})
		servertest.Lacks(t, reply.Text, "internal: ")
		if !reply.IsError {
			answered++
		}
		if now := contents(t, dir); len(now) != 1 || now["shop.db"] != before["shop.db"] {
			t.Fatalf("%q changed the folder", sql)
		}
	}
	if answered < 60 {
		t.Errorf("only %d statements ran", answered)
	}
}

func TestPagesJoinToTheWhole(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	value := func() string {
		text := strings.Repeat(anyOf(random, "a", "é", "|", `"`, "\n", ",", " "), random.IntN(60))
		return anyOf(random, "NULL", "''", "x'00ff'", "'[more: call again with offset=1]'", "'"+text+"'", "'"+text+"'",
			fmt.Sprint(random.Int64()), fmt.Sprint(random.NormFloat64()))
	}
	script := "BEGIN; CREATE TABLE r (a, b, c);"
	for range 150 {
		script += fmt.Sprintf("INSERT INTO r VALUES (%s, %s, %s);", value(), value(), value())
	}
	path := makeDB(t, script+"COMMIT")
	roomy, tight := serve(t, path, "--max-result-bytes", "1MiB"), serve(t, path, "--max-result-bytes", "1KiB")
	rowsOf := func(format string, pages ...string) (rows []string) {
		for _, page := range pages {
			var parsed struct {
				Rows []jsontext.Value `json:"rows"`
			}
			if format != "json" {
				_, body, _ := strings.Cut(regexp.MustCompile(`\n\[more: [^\n]*$`).ReplaceAllString(page, ""), "\n")
				rows = append(rows, strings.Split(body, "\n")...)
				continue
			}
			must(t, json.Unmarshal([]byte(page), &parsed))
			for _, row := range parsed.Rows {
				rows = append(rows, string(row))
			}
		}
		return rows
	}
	for _, format := range []string{"table", "json", "csv"} {
		whole := rowsOf(format, roomy.Text("read_query", args{"query": "SELECT * FROM r", "format": format, "limit": 150}))
		if len(whole) < 150 {
			t.Fatalf("the whole has %d lines", len(whole))
		}
		for _, limit := range []int{1 + random.IntN(4), 1000} {
			equal(t, rowsOf(format, allPages(t, tight, "read_query", args{"query": "SELECT * FROM r", "format": format, "limit": limit})...), whole)
		}
	}
}
