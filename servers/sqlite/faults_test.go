package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// bulk outgrows SQLite's cache, so that it reaches the file before it commits.
const bulk = counting + "INSERT INTO u SELECT zeroblob(4000) FROM n LIMIT 1500;"

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

func TestKilledDuringAWrite(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 8 {
		mode, endless := []string{"DELETE", "WAL"}[round%2], round < 2
		path := makeDB(t, shop+"PRAGMA journal_mode="+mode)
		script := "INSERT INTO t VALUES (4);" + bulk + "INSERT INTO t VALUES (5);"
		if endless {
			script += counting + "SELECT count(*) FROM n"
		}
		victim := servertest.StartRaw(t, servertest.Command(t, program, path, "--write"))
		victim.Send(servertest.CallLine(1, "write_query", fmt.Sprintf(`{"query":%q}`, script), servertest.ModernMeta))
		for at, deadline := 100_000+random.Int64N(3_000_000), time.Now().Add(servertest.Wait); sizeOf(path)+sizeOf(path+"-wal") < at; runtime.Gosched() {
			if time.Now().After(deadline) {
				t.Fatal("the write never reached the disk")
			}
		}
		time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
		must(t, victim.Cmd.Process.Kill())
		victim.ExitCode()

		if endless && mode == "DELETE" {
			servertest.Contains(t, serve(t, path).Fails(fault.Unavailable, "read_query", args{"query": "SELECT * FROM t"}), "cut off", "--write")
		}
		s := serve(t, path, "--write")
		if got := query(s, "SELECT (SELECT count(*) FROM t) t, count(*) u FROM u"); got != "t | u\n3 | 2" && (endless || got != "t | u\n5 | 1502") {
			t.Errorf("%s mode holds part of the script: %q", mode, got)
		}
		equal(t, query(s, "PRAGMA integrity_check"), "integrity_check\nok")
	}
}

func TestWaitsForALock(t *testing.T) {
	t.Parallel()
	path := makeDB(t, shop)
	s, hasty, other := serve(t, path, "--write"), serve(t, path, "--timeout", "200ms"), outsider(t, path)
	for tool, sql := range map[string]string{"read_query": "SELECT * FROM t", "write_query": "INSERT INTO t VALUES (4)"} {
		run(t, other, "BEGIN EXCLUSIVE")
		hasty.Fails(fault.Timeout, "read_query", args{"query": "SELECT * FROM t"})
		released := make(chan error)
		time.AfterFunc(700*time.Millisecond, func() { _, err := other.Exec("ROLLBACK"); released <- err })
		s.Text(tool, args{"query": sql})
		must(t, <-released)
	}
	run(t, other, "BEGIN EXCLUSIVE")
	servertest.Contains(t, s.Fails(fault.Unavailable, "write_query", args{"query": "INSERT INTO t VALUES (5)"}), "locked", "call again")
}

func TestTwoServersWriteAtOnce(t *testing.T) {
	t.Parallel()
	path := makeDB(t, shop+"PRAGMA journal_mode=WAL")
	servers, done := []*servertest.Session{serve(t, path, "--write"), serve(t, path, "--write")}, make(chan string)
	for i := range 20 {
		go func() {
			reply, err := servers[i%2].Try(context.Background(), "write_query", args{"query": "UPDATE t SET x = x + 1 WHERE rowid = 1"})
			done <- fmt.Sprint(reply.Text, err)
		}()
	}
	for range 20 {
		servertest.Contains(t, <-done, "Committed")
	}
	equal(t, query(servers[0], "SELECT x FROM t WHERE rowid = 1"), "x\n21")
}

func TestReadingLeavesTheFileAlone(t *testing.T) {
	t.Parallel()
	path := makeDB(t, shop+"PRAGMA journal_mode=WAL")
	before, s := readFile(t, path), serve(t, path)
	equal(t, query(s, "PRAGMA journal_mode"), "journal_mode\nwal")
	equal(t, query(s, "SELECT count(*) n FROM t"), "n\n3")
	equal(t, readFile(t, path) == before, true)
	if runtime.GOOS != "linux" {
		return
	}
	servertest.Eventually(t, "the file to be closed", func() bool {
		links, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.Cmd.Process.Pid))
		for _, link := range links {
			if target, _ := os.Readlink(link); strings.HasPrefix(target, path) {
				return false
			}
		}
		return err == nil && len(links) > 0
	})
}

func TestDamagedAndReplacedFiles(t *testing.T) {
	t.Parallel()
	path := makeDB(t, shop)
	var page int
	must(t, outsider(t, path).QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = 't'").Scan(&page))
	damaged := []byte(readFile(t, path))
	copy(damaged[(page-1)*4096:], strings.Repeat("\xff", 100))
	writeFile(t, path, string(damaged))
	s := serve(t, path)
	servertest.Contains(t, s.Fails(fault.Unavailable, "read_query", args{"query": "SELECT * FROM t"}), "malformed", "integrity_check")
	servertest.Contains(t, s.Text("describe_table", args{"table_name": "t"}), "rows not counted", "columns:\n  x")
	equal(t, query(s, "SELECT count(*) n FROM u"), "n\n2")
	if runtime.GOOS == "windows" { // which does not let an open file be replaced
		return
	}
	must(t, os.Rename(makeDB(t, "CREATE TABLE fresh (a)"), path))
	equal(t, s.Text("list_tables", nil), "fresh(a)")
	must(t, os.Remove(path))
	s.Fails(fault.Unavailable, "list_tables", nil)
	equal(t, contents(t, filepath.Dir(path)), map[string]string{})
}

// A limit on the size of files stands in for a full disk, which needs no privilege.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	small, big := makeDB(t, shop), makeDB(t, shop+bulk)
	dir := filepath.Dir(small)
	writeFile(t, filepath.Join(dir, "old.csv"), "kept")
	writeFile(t, filepath.Join(dir, "big.csv"), "a,b\n"+strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", 2000))
	before := contents(t, dir)
	cmd := servertest.Command(t, program, small, big, "--write", "--files", dir)
	cmd.Path = servertest.Program(t, "sh")
	cmd.Args = append([]string{"sh", "-c", `ulimit -f 1000 && exec "$@"`, "sh"}, cmd.Args...)
	s := servertest.Host{}.Start(t, cmd)
	for tool, call := range map[string]args{
		"write_query":     {"database": "shop", "query": "INSERT INTO t VALUES (4);" + bulk},
		"import_csv":      {"database": "shop", "path": "big.csv"},
		"export_query":    {"database": "shop_2", "query": "SELECT * FROM u", "path": "old.csv", "overwrite": true},
		"backup_database": {"database": "shop_2", "path": "copy.db"},
	} {
		servertest.Contains(t, s.Fails(fault.Unavailable, tool, call), "free space")
		if !maps.Equal(contents(t, dir), before) {
			t.Errorf("%s changed the folder", tool)
		}
	}
	equal(t, s.Text("read_query", args{"database": "shop", "query": "SELECT count(*) n FROM t"}), "n\n3")
}
