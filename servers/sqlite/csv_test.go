package main

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestCSVFilesAreTables(t *testing.T) {
	dir := servertest.Tree(t, map[string]string{
		"sales.csv": "who,amount\n1,10\n2,5\n1,1\nTotal,16\n", "people.TSV": "id\tname\tborn\n1\tZo\xeb\t01/02/2000\n2\tAl\t03/04/2001\n", "bad.csv": "a,b\n1,\"2\n",
	})
	sales := filepath.Join(dir, "sales.csv")
	s := serve(t, sales, filepath.Join(dir, "people.TSV"), filepath.Join(dir, "bad.csv"), "--write", "--encoding", "windows-1252")
	const join = "SELECT name, sum(amount) n FROM sales JOIN people ON id = who GROUP BY id"
	equal(t, query(s, join), "name | n\nZoë | 11\nAl | 5\n"+`[note: sales leaves out line 5, which holds the totals: "Total 16"]`)
	for _, name := range []string{"sales.csv", "Sales", sales} {
		equal(t, s.Text("read_query", args{"query": "SELECT count(*) n FROM people", "database": name}), "n\n2")
	}
	servertest.Contains(t, s.Text("profile_table", args{"table_name": "people"}), "none repeats\n[note: people.born is text as typed")
	servertest.Contains(t, query(s, "SELECT max(born) FROM people"), "day or the month first")
	servertest.Contains(t, s.Text("list_tables", nil), "bad cannot be read: bad.csv: line 2", "sales(who INTEGER, amount INTEGER)\n  -- sales leaves out")
	servertest.Contains(t, s.Fails(fault.InvalidArgument, "read_query", args{"query": "SELECT * FROM bad"}), "never closed")
	servertest.Contains(t, s.Fails(fault.Denied, "write_query", args{"query": "DELETE FROM sales WHERE who = 1"}), "never writable")

	for _, amount := range []string{"7", "8", "9"} { // the size stays, and the time barely moves
		writeFile(t, sales, "who,amount\n2,"+amount+"\n")
		equal(t, query(s, join), "name | n\nAl | "+amount)
	}
	must(t, os.Remove(sales))
	servertest.Contains(t, s.Fails(fault.NotFound, "read_query", args{"query": join}), "does not exist")
	writeFile(t, sales, "who,amount,paid\n1,3,TRUE\n")
	equal(t, query(s, join), "name | n\nZoë | 3")
	servertest.Contains(t, s.Text("list_tables", nil), "sales.paid holds the texts 'true' and 'false'")
}

func TestNoCopyOfACSVFileIsLeft(t *testing.T) {
	path, temp := filepath.Join(servertest.Tree(t, map[string]string{"a.csv": "a\n1\n"}), "a.csv"), t.TempDir()
	start := func() *servertest.Raw {
		cmd := servertest.Command(t, program, path)
		cmd.Env = append(cmd.Env, "TMPDIR="+temp, "TMP="+temp)
		raw := servertest.StartRaw(t, cmd)
		servertest.Contains(t, raw.Ask(servertest.CallLine(1, "list_tables", "{}", servertest.ModernMeta)), "a(a INTEGER)")
		equal(t, len(contents(t, temp)), 1)
		return raw
	}
	killed := start()
	must(t, killed.Cmd.Process.Kill())
	killed.ExitCode()
	next := start()
	must(t, next.Stdin.Close())
	equal(t, next.ExitCode(), 0)
	equal(t, len(contents(t, temp)), 0)
}

func TestCSVSpectrum(t *testing.T) {
	dir := servertest.Data(t, "csv-spectrum")
	files, err := filepath.Glob(filepath.Join(dir, "csvs", "*.csv"))
	must(t, err)
	equal(t, len(files), 11)
	s := serve(t, files...)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".csv")
		var want []map[string]string
		must(t, json.Unmarshal([]byte(readFile(t, filepath.Join(dir, "json", name+".json"))), &want))
		var asText []string
		for column := range want[0] {
			asText = append(asText, "'"+column+"', coalesce(CAST(["+column+"] AS TEXT), '')")
		}
		var reply struct {
			Rows [1][1]string `json:"rows"`
		}
		sql := "SELECT json_group_array(json_object(" + strings.Join(asText, ", ") + ")) FROM " + name
		must(t, json.Unmarshal([]byte(s.Text("read_query", args{"query": sql, "format": "json"})), &reply))
		var got []map[string]string
		must(t, json.Unmarshal([]byte(reply.Rows[0][0]), &got))
		equal(t, got, want)
	}
}
