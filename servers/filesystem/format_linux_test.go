package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// firstFormat is a journal of version 1, with ROOT for the allowed folder. Users
// have such journals, so it must never be edited to suit the code.
var firstFormat = files{
	"ledger": "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x24\x00\x00\x00\x00\x00\x00\x00" + strings.Repeat("\x00", 16),
	"records/0": `
30 ` + "    " + `
31 {"version":1,"time":"2027-01-02T17:57:21.5Z","caller":"local","tool":"replace_in_files","state":"done","bytes":12294,"steps":[{"action":"replace","path":"\"ROOT/f\"",` + oldToNew + `}],"aside":{"steps":1,"folder":"\"ROOT\""}}`,
	"records/1": `
32 {"version":1,"time":"2027-01-02T17:57:22Z","caller":"local","tool":"write_file","state":"done","bytes":8193,"steps":[{"action":"append","path":"\"ROOT/f\"","size":3}]}
33 {"version":1,"time":"2027-01-02T17:57:23Z","caller":"local","tool":"copy_file","state":"interrupted","bytes":12288,"steps":[{"action":"mkdir","path":"\"ROOT/n\""},{"action":"create","path":"\"ROOT/n/c\""}]}
33 {"version":1,"time":"2027-01-02T17:57:23Z","caller":"local","tool":"copy_file","state":"done","bytes":12288,"steps":[{"action":"mkdir","path":"\"ROOT/n\""},{"action":"create","path":"\"ROOT/n/c\"","after":"folder 3cb5815997e69581bbdf1878c8e95bb3bbc18e5effdb07eea16d2264ae5d36d3"}]}
34 {"version":1,"time":"2027-01-02T17:57:24Z","caller":"local","tool":"move_file","state":"done","bytes":8192,"steps":[{"action":"move","path":"\"ROOT/caf\\xe9\"","from":"\"ROOT/d\""}]}
35 {"version":1,"time":"2027-01-02T17:57:25Z","caller":"local","tool":"delete_file","state":"interrupted","bytes":10244,"steps":[{"action":"remove","path":"\"ROOT/gone\""}]}
35 {"version":1,"time":"2027-01-02T17:57:25Z","caller":"local","tool":"delete_file","state":"do
36 {"version":1,"time":"2027-01-02T17:57:26Z","caller":"local","tool":"delete_file","state":"done","permanent":true,"bytes":4096,"steps":[{"action":"remove","path":"\"ROOT/lost\""}]}`,
	"31.steps": `[{"action":"replace","path":"\"ROOT/e\"",` + oldToNew + `}]`,
	"31.0.old": "old", "31.1.old": "old", "32.0.new": "+", "35.0.old": "back",
}

const oldToNew = `"before":"cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4","after":"11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437"`

func TestAJournalOfTheFirstFormatIsUndone(t *testing.T) {
	f := serve(t, files{"e": "new", "f": "new+", "n/c/x": "x", "caf\xe9": "moved"}, "--undo-age", "1000000h")
	f.link("n/c/l", "x")
	for name, content := range firstFormat {
		must(t, os.MkdirAll(filepath.Dir(f.journal(name)), 0o700))
		must(t, os.WriteFile(f.journal(name), []byte(strings.ReplaceAll(content, "ROOT", f.root)), 0o600))
	}
	servertest.Contains(t, f.Text("create_directory", args{"path": "later"}), "(change 37)") // this prunes
	servertest.Contains(t, f.short("list_changes", nil), "lost (permanent)", "gone (interrupted)", "f and 1 other file")
	for id := 35; id > 30; id-- {
		servertest.Contains(t, f.Text("undo_change", args{"id": id}), fmt.Sprintf("Undid change %d:", id))
	}
	for name, want := range (files{"e": "old", "f": "old", "d": "moved", "gone": "back"}) {
		f.holds(name, want)
	}
	equal(t, f.Text("list_directory", args{"path": "."}), "[FILE] d\n[FILE] e\n[FILE] f\n[FILE] gone\n[DIR] later")
}
