package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

func randomChange(random *rand.Rand) (string, args) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	path := func() string {
		return pick("", "", "a/", "b/", "a/b/", "link/") + pick("a", "b", "x", "y", "hard", "link", "utf16")
	}
	word := func() string { return pick("one", "two", "é\n", "\r\n") }
	switch random.IntN(9) {
	case 0, 1:
		return "write_file", args{"path": path(), "content": word() + word(), "append": random.IntN(3) == 0}
	case 2:
		return "edit_file", args{"path": path(), "edits": []args{{"oldText": word(), "newText": word(), "replaceAll": true}}}
	case 3:
		return "replace_in_files", args{"path": ".", "pattern": word(), "replacement": word()}
	case 4:
		return "create_directory", args{"path": path()}
	case 5:
		return "delete_file", args{"path": path(), "recursive": true}
	}
	return pick("move_file", "move_file", "copy_file"), args{"source": path(), "destination": path()}
}

func TestAnyChangesThenUndoRestoreTheTree(t *testing.T) {
	t.Parallel()
	f := serve(t, files{"x": "one\r\ntwo\n", "a/x": "two", "a/b/y": "\x00\xff", "a/.env": "KEY", "a/.git/config": "c", "b/": "", "utf16": utf16LE("one")})
	f.link("link", "a")
	must(t, os.Link(f.at("x"), f.at("hard")))
	must(t, os.Chmod(f.at("a/x"), 0o751))
	restarted, changes := f.another(f.root), 0
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 8))
		history := []files{snapshot(t, f.root)}
		for range 40 {
			tool, a := randomChange(random)
			reply, now := f.Call(tool, a), snapshot(t, f.root)
			if strings.HasPrefix(reply.Text, string(fault.Internal)) {
				t.Fatal(tool, a, reply.Text)
			}
			if !reply.IsError && strings.Contains(reply.Text, "(change ") {
				history = append(history, now)
			}
			equal(t, now, history[len(history)-1]) // a refusal changes nothing
		}
		changes += len(history) - 1
		for i := len(history) - 2; i >= 0; i-- {
			restarted.Text("undo_change", nil)
			equal(t, snapshot(t, f.root), history[i])
		}
		f.Fails(fault.NotFound, "undo_change", nil)
	}
	if changes < 150 {
		t.Errorf("only %d changes were made", changes)
	}
}

func TestUndoNeverOverwritesALaterChange(t *testing.T) {
	for _, c := range []struct {
		tool  string
		a     args
		later string
	}{
		{"write_file", args{"path": "a", "content": "12345"}, "a"},
		{"write_file", args{"path": "a", "content": "1234", "append": true}, "a"},
		{"write_file", args{"path": "new", "content": "12345"}, "new"},
		{"move_file", args{"source": "a", "destination": "b"}, "a"},
		{"copy_file", args{"source": "dir", "destination": "copy"}, "copy/.env"},
		{"delete_file", args{"path": "a"}, "a"},
		{"create_directory", args{"path": "new"}, "new/x"},
	} {
		f := serve(t, files{"a": "a", "dir/x": "x"})
		f.Text(c.tool, c.a)
		f.put(c.later, "later")
		before := snapshot(t, f.root)
		f.Fails(fault.Conflict, "undo_change", nil)
		f.Fails(fault.Conflict, "undo_change", nil)
		equal(t, snapshot(t, f.root), before)
	}
}

func TestUndoByIDAndTheList(t *testing.T) {
	f := serve(t, nil)
	for _, name := range []string{"a", "b", "c"} {
		f.Text("write_file", args{"path": name, "content": name})
	}
	equal(t, f.short("undo_change", args{"id": 2}), "Undid change 2: write_file b")
	f.Fails(fault.Conflict, "undo_change", args{"id": 2})
	f.Fails(fault.NotFound, "undo_change", args{"id": 9})
	lines := strings.Split(f.short("list_changes", nil), "\n")
	for i, want := range []string{"3 write_file c", "2 write_file b (undone)", "1 write_file a"} {
		fields := strings.SplitN(lines[i], " ", 3)
		equal(t, fields[0]+" "+fields[2], want)
	}
	for _, elsewhere := range []*fixture{f.another(t.TempDir()), f.another(t.TempDir(), "--read-only-dir", f.root)} {
		equal(t, elsewhere.Text("list_changes", nil), "No changes")
		elsewhere.Fails(fault.NotFound, "undo_change", nil)
		elsewhere.Fails(fault.NotFound, "undo_change", args{"id": 3})
	}
}

func TestAChangeToManyFilesIsSeenWhereItsFolderIs(t *testing.T) {
	tree := files{}
	for i := range 20 {
		tree[fmt.Sprintf("top/%d/f%02d", i%2, i)] = "old"
	}
	f := serve(t, tree)
	before := snapshot(t, f.root)
	f.Text("replace_in_files", args{"path": ".", "pattern": "old", "replacement": "new"})
	equal(t, f.another(f.at("top/1")).Text("list_changes", nil), "No changes")
	after := snapshot(t, f.root)
	f.another(f.root, "--deny-path", "f00").Fails(fault.Denied, "undo_change", nil)
	equal(t, snapshot(t, f.root), after)
	equal(t, f.short("undo_change", nil), "Undid change 1: replace_in_files top/1/f19 and 19 other files")
	servertest.Contains(t, f.short("list_changes", nil), "top/1/f19 and 19 other files (undone)")
	equal(t, snapshot(t, f.root), before)

	split := f.another(f.at("top/0"), f.at("top/1"), "--read-only-dir", f.root)
	split.Text("replace_in_files", args{"path": f.root, "pattern": "old", "replacement": "new"})
	split.Text("undo_change", nil)
	equal(t, snapshot(t, f.root), before)
}

func TestCallersHaveTheirOwnHistory(t *testing.T) {
	f := &fixture{t: t, root: servertest.Tree(t, nil), state: t.TempDir()}
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "one"}, tokenfile.Token{Name: "two"})
	listener := servertest.Listen(t, f.command(f.root, filepath.Dir(tokens), "--token-file", tokens))
	one, two := servertest.Host{}.Dial(t, listener, secrets["one"]), servertest.Host{}.Dial(t, listener, secrets["two"])
	one.Text("write_file", args{"path": "a", "content": "a"})
	equal(t, two.Text("list_changes", nil), "No changes")
	two.Fails(fault.NotFound, "undo_change", nil)
	two.Fails(fault.NotFound, "undo_change", args{"id": 1})
	two.Fails(fault.Denied, "read_text_file", args{"path": tokens})
	one.Text("undo_change", nil)
}

func (f *fixture) journal(name string) string {
	return filepath.Join(f.state, "mcpkit", "journal", name)
}

func TestTheJournalIsBounded(t *testing.T) {
	large, part := strings.Repeat("x", 2<<20), strings.Repeat("x", 300<<10)
	f := serve(t, files{"large": large, "other": large, "part": part}, "--undo-size", "1MiB")
	for tool, a := range map[string]args{"delete_file": {"path": "large"}, "write_file": {"path": "other", "content": ""}} {
		servertest.Contains(t, f.Fails(fault.TooLarge, tool, a), "permanent=true")
		f.holds(a["path"].(string), large)
		f.Text(tool, with(a, "permanent", true))
		servertest.Contains(t, f.Fails(fault.Conflict, "undo_change", nil), "permanent")
	}
	for i := range 10 {
		f.Text("write_file", args{"path": "part", "content": fmt.Sprint(part, i)})
	}
	if kept := len(fmt.Sprint(snapshot(t, f.state))); kept > 1<<20 {
		t.Errorf("the journal holds %d bytes", kept)
	}
	f.Text("undo_change", nil)
	f.holds("part", part+"8")
	f.Fails(fault.NotFound, "undo_change", args{"id": 3})

	forgetful := f.another(f.root, "--undo-age", "1ms")
	time.Sleep(2 * time.Millisecond)
	equal(t, forgetful.Text("list_changes", nil), "No changes")
	forgetful.Text("create_directory", args{"path": "new"})
	if kept := len(fmt.Sprint(snapshot(t, f.state))); kept > 4096 {
		t.Errorf("the journal still holds %d bytes", kept)
	}
}

func TestADamagedJournalLosesNothingElse(t *testing.T) {
	f := serve(t, files{"a": "a", "b": "b", "c": "c"})
	for _, name := range []string{"a", "b", "c"} {
		f.Text("write_file", args{"path": name, "content": "new"})
	}
	records, err := os.ReadFile(f.journal("records/0"))
	must(t, err)
	whole, _, _ := strings.Cut(string(records), "\n3 ")
	for name, content := range (files{"ledger": "", "records/0": whole + "\n3 {\"version\":1,\"ti", "2.0.old": "rot"}) {
		must(t, os.WriteFile(f.journal(name), []byte(content), 0o600))
	}
	servertest.Contains(t, f.Fails(fault.Unavailable, "undo_change", nil), "damaged")
	f.holds("b", "new")
	servertest.Contains(t, f.Text("write_file", args{"path": "d", "content": ""}), "(change 4)")
	f.Text("undo_change", args{"id": 1})
	f.holds("a", "a")
	must(t, os.WriteFile(f.journal("ledger"), []byte("\x02"+strings.Repeat("\x00", 31)), 0o600))
	servertest.Contains(t, f.Fails(fault.Unavailable, "write_file", args{"path": "a", "content": "new"}), "newer format")
}

// killAt calls a tool on a new server, and kills that as soon as due reports true.
func (f *fixture) killAt(due func() bool, tool string, a args) {
	doomed, answered := f.another(f.root), make(chan struct{})
	go func() {
		_, _ = doomed.Try(f.t.Context(), tool, a) // it may or may not come to an answer
		close(answered)
	}()
	for waiting := true; waiting && !due(); {
		select {
		case <-answered:
			waiting = false
		default:
		}
	}
	must(f.t, doomed.Cmd.Process.Kill())
	<-answered
}

func TestAKillLeavesTheOldOrTheNewOrAWayBack(t *testing.T) {
	old, changed := strings.Repeat("old line\n", 200_000), strings.Repeat("newer line\n", 200_000)
	tree := files{"plain": old, "linked": old}
	for i := range 40 {
		tree[fmt.Sprint("many/", i)] = "old"
	}
	f := serve(t, tree)
	must(t, os.Link(f.at("linked"), f.at("second name")))
	before, random, interrupted := snapshot(t, f.root), rand.New(rand.NewPCG(9, 9)), 0
	for round := range 24 {
		tool, a := "write_file", args{"path": []string{"plain", "linked", "new/file", ""}[round%4], "content": changed}
		if a["path"] == "" {
			tool, a = "replace_in_files", args{"path": "many", "pattern": "old", "replacement": "new"}
		}
		var deadline time.Time
		f.killAt(func() bool {
			if records, _ := os.ReadFile(f.journal("records/0")); deadline.IsZero() && strings.Contains(string(records), fmt.Sprintf("\n%d {", round+1)) {
				deadline = time.Now().Add(time.Duration(random.IntN(1+round*300)) * time.Microsecond)
			}
			return !deadline.IsZero() && time.Now().After(deadline)
		}, tool, a)
		for _, name := range []string{"plain", "new/file"} {
			if got, err := os.ReadFile(f.at(name)); err == nil && string(got) != old && string(got) != changed {
				t.Fatalf("round %d: %s is torn", round, name)
			}
		}
		interrupted += strings.Count(f.Text("list_changes", nil), "(interrupted)")
		if reply := f.Call("undo_change", nil); reply.IsError && !strings.Contains(reply.Text, "no change to undo") {
			t.Fatalf("round %d: %s", round, reply.Text)
		}
		equal(t, snapshot(t, f.root), before)
	}
	if interrupted == 0 {
		t.Error("no kill landed inside a change")
	}
}

// interrupt leaves the journal as if the end of the latest change was never written down.
func (f *fixture) interrupt() {
	records, err := os.ReadFile(f.journal("records/0"))
	must(f.t, err)
	must(f.t, os.WriteFile(f.journal("records/0"), records[:len(records)-5], 0o600))
	servertest.Contains(f.t, f.Text("list_changes", nil), "(interrupted)")
}

func TestAChangeKilledWhenItsCopyHasAppearedIsUndone(t *testing.T) {
	f := serve(t, files{"dir/x": "x"})
	before := snapshot(t, f.root)
	for _, c := range []struct {
		tool string
		a    args
	}{
		{"copy_file", args{"source": "dir", "destination": "new"}},
		{"move_file", args{"source": "dir", "destination": "new"}},
		{"delete_file", args{"path": "dir", "recursive": true}},
	} {
		f.Text(c.tool, c.a)
		f.interrupt()
		if c.tool != "copy_file" { // between devices, the source is there until the end
			f.put("dir/x", "other")
			f.Fails(fault.Conflict, "undo_change", nil)
			f.put("dir/x", "x")
		}
		f.Text("undo_change", nil)
		equal(t, slices.Sorted(maps.Keys(snapshot(t, f.root))), slices.Sorted(maps.Keys(before)))
	}
}

func TestALedgerThatIsBehindReusesNoNumber(t *testing.T) {
	f := serve(t, nil)
	for i := 1; i < 70; i += 2 {
		servertest.Contains(t, f.Text("create_directory", args{"path": fmt.Sprint(i)}), fmt.Sprintf("(change %d)", i))
		ledger, err := os.ReadFile(f.journal("ledger"))
		must(t, err)
		f.Text("create_directory", args{"path": fmt.Sprint(i + 1)})
		must(t, os.WriteFile(f.journal("ledger"), ledger, 0o600))
	}
	page := f.short("list_changes", args{"offset": 50})
	equal(t, strings.Count(page, "create_directory"), 20)
	equal(t, page[:3], "20 ")
}

func TestAHalfWrittenFileIsToldFromALaterEdit(t *testing.T) {
	f := serve(t, files{"f": "old old old"})
	must(t, os.Link(f.at("f"), f.at("g")))
	f.Text("write_file", args{"path": "f", "content": "NEW NEW"})
	f.interrupt()
	f.put("f", "mended by hand")
	f.Fails(fault.Conflict, "undo_change", nil)
	f.put("f", "NEW Nld old")
	f.Text("undo_change", nil)
	f.holds("g", "old old old")
}
