package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestWrite(t *testing.T) {
	f := serve(t, files{"utf16": utf16LE("old"), "locked": "old"})
	equal(t, f.short("write_file", args{"path": "a/b/c", "content": "one"}), "Wrote 3 bytes to a/b/c (change 1)")
	f.Text("write_file", args{"path": "a/b/c", "content": " é", "append": true, "encoding": "latin1"})
	f.Fails(fault.InvalidArgument, "write_file", args{"path": "a/b/c", "content": "é", "append": true})
	f.holds("a/b/c", "one \xe9")
	f.put("tiny.png", "\x89PNG\r\n\x1a\n")
	f.Fails(fault.InvalidArgument, "write_file", args{"path": "tiny.png", "content": ""})
	f.Text("write_file", args{"path": "utf16", "content": "new"})
	f.Text("write_file", args{"path": "utf16", "content": "er", "append": true})
	f.holds("utf16", utf16LE("newer"))
	must(t, os.Chmod(f.at("locked"), 0o444))
	f.Fails(fault.Denied, "write_file", args{"path": "locked", "content": "new"})
	f.Fails(fault.Denied, "write_file", args{"path": "locked", "content": "new", "append": true})
	f.Fails(fault.Denied, "edit_file", edits("locked", "old", "new"))
	f.holds("locked", "old")
	f.Fails(fault.InvalidArgument, "write_file", args{"path": "a", "content": ""})
	servertest.Contains(t, f.Text("create_directory", args{"path": "a/b"}), "already exists")
	f.Fails(fault.Conflict, "create_directory", args{"path": "locked"})
}

func TestAWriteIsInTheEncodingThatItNames(t *testing.T) {
	f := serve(t, files{"wide": utf16LE("old"), "marked": "\ufeffold", "plain": "old", "empty": "", "zip": "PK\x03\x04\x14\x00\x00\x00"})
	servertest.Contains(t, f.Fails(fault.InvalidArgument, "write_file", args{"path": "wide", "content": "é", "encoding": "utf-8", "append": true}), "byte-order mark")
	f.Fails(fault.InvalidArgument, "write_file", args{"path": "zip", "content": "é", "encoding": "utf-16"})
	for _, c := range []struct {
		path, encoding string
		appends        bool
		want           string
	}{
		{"wide", "utf-8", false, "é"},
		{"marked", "utf-8", false, "\ufeffé"},
		{"marked", "latin1", false, "\xe9"},
		{"plain", "utf-16", false, utf16LE("é")},
		{"new", "utf-16be", false, "\xfe\xff\x00\xe9"},
		{"empty", "utf-16", true, utf16LE("é")},
		{"empty", "utf-16", true, utf16LE("éé")},
		{"log", "utf-16", true, utf16LE("é")},
	} {
		f.Text("write_file", args{"path": c.path, "content": "é", "encoding": c.encoding, "append": c.appends})
		f.holds(c.path, c.want)
	}
}

func TestAFileNeverTakesTheNameOfAFolder(t *testing.T) {
	f := serve(t, files{"a": "a", "dir/x": "x"})
	f.Fails(fault.InvalidArgument, "write_file", args{"path": "new/", "content": ""})
	f.Fails(fault.InvalidArgument, "move_file", args{"source": "a", "destination": "new/"})
	f.Fails(fault.InvalidArgument, "copy_file", args{"source": "a", "destination": "new/"})
	f.Text("move_file", args{"source": "dir/", "destination": "new/"})
	f.holds("new/x", "x")
}

func TestARefusedChangeLeavesWhatAnotherServerIsBuilding(t *testing.T) {
	f := serve(t, files{"dir/x": "x", ".mcpkit-export.tmp": "rows"})
	f.Fails(fault.InvalidArgument, "move_file", args{"source": "dir", "destination": "dir/in"})
	f.holds(".mcpkit-export.tmp", "rows")
}

func TestANegatedGlobLeavesOutFolders(t *testing.T) {
	f := serve(t, files{"a": "old", "sub/vendor/b": "old"})
	for _, glob := range []string{"!vendor", "!vendor/", "!sub/vendor", "!**/vendor/**"} {
		equal(t, f.short("search_content", args{"path": ".", "pattern": "old", "glob": glob}), "a:1:old")
	}
	f.Text("replace_in_files", args{"path": ".", "pattern": "old", "replacement": "new", "glob": "!vendor"})
	f.holds("a", "new")
	f.holds("sub/vendor/b", "old")
}

func TestAFileThatAnotherProgramHasOpen(t *testing.T) {
	f := serve(t, files{"open": "old"})
	file, err := os.Open(f.at("open"))
	must(t, err)
	defer file.Close()
	if f.Call("write_file", args{"path": "open", "content": "new"}).IsError {
		f.holds("open", "old")
	} else {
		f.holds("open", "new")
	}
}

func TestEdit(t *testing.T) {
	f := serve(t, nil)
	for _, c := range []struct{ before, oldText, newText, encoding, after string }{
		{"a\r\nb\nc\r\n", "b\nc", "B\nc", "", "a\r\nB\nc\r\n"},
		{"\xd6\xd0\nx\n", "x", "文", "gbk", "\xd6\xd0\n\xce\xc4\n"},
		{"caf\xe9\nx\n", "x", "y", "latin1", "caf\xe9\ny\n"},
		{utf16LE("é\r\nx\r\n"), "x", "😀\ny", "", utf16LE("é\r\n😀\r\ny\r\n")},
		{"\ufeffx", "x", "$$5 $&", "", "\ufeff$$5 $&"},
		{"all:\n\ta\n\tb\n", "a\nb", "a\nc", "", "all:\n\ta\n\tc\n"},
	} {
		f.put("f", c.before)
		f.Text("edit_file", with(edits("f", c.oldText, c.newText), "encoding", c.encoding))
		f.holds("f", c.after)
	}
	for _, c := range []struct {
		before, oldText, newText, encoding string
		code                               fault.Code
		want                               string
	}{
		{"caf\xe9\nx\n", "x", "y", "", fault.InvalidArgument, "encoding"},
		{"\xd6\nx\n", "x", "y", "gbk", fault.InvalidArgument, "would be lost"},
		{"caf\xe9\nx\n", "x", "中", "latin1", fault.InvalidArgument, "cannot hold"},
		{"x\ny\nx\n", "x", "y", "", fault.Conflict, "lines 1, 3"},
		{"x\n", "", "y", "", fault.InvalidArgument, "empty"},
		{"y\nx  = 1\n", "x = 1", "y", "", fault.NotFound, "line 2:\nx  = 1"},
	} {
		f.put("f", c.before)
		servertest.Contains(t, f.Fails(c.code, "edit_file", with(edits("f", c.oldText, c.newText), "encoding", c.encoding)), c.want)
		f.holds("f", c.before)
	}
	f.put("f", "a\nb\na\n")
	several := []args{{"oldText": "a", "newText": "c", "replaceAll": true}, {"oldText": "c\nb", "newText": "d"}}
	equal(t, f.short("edit_file", args{"path": "f", "edits": several, "dryRun": true}), "--- f\n+++ f\n@@ -1,3 +1,2 @@\n-a\n-b\n-a\n+d\n+c\nDry run: nothing was written")
	servertest.Contains(t, f.Fails(fault.NotFound, "edit_file", args{"path": "f", "edits": append(several, several[0])}), "edit 3")
	f.holds("f", "a\nb\na\n")
}

func TestEditsAtOnceFromTwoServers(t *testing.T) {
	var before, after strings.Builder
	for i := range 20 {
		fmt.Fprintf(&before, "old %02d\n", i)
		fmt.Fprintf(&after, "new %02d\n", i)
	}
	f := serve(t, files{"f": before.String()})
	servers := []*fixture{f, f.another(f.root)}
	together := func(call func(i int) (string, args)) {
		var calls sync.WaitGroup
		for i := range 20 {
			calls.Go(func() {
				tool, a := call(i)
				if reply, err := servers[i%2].Try(t.Context(), tool, a); err != nil || reply.IsError {
					t.Error(reply.Text, err)
				}
			})
		}
		calls.Wait()
	}
	together(func(i int) (string, args) {
		return "edit_file", edits("f", fmt.Sprintf("old %02d", i), fmt.Sprintf("new %02d", i))
	})
	f.holds("f", after.String())
	together(func(int) (string, args) { return "undo_change", nil })
	f.holds("f", before.String())
}

func TestReplaceInFiles(t *testing.T) {
	f := serve(t, files{"a.go": "old(1)\r\nold(2)\r\n", "sub/b.go": "old(3)", "c.txt": "old(4)", "latin.go": "old(5) \xe9", "bin.go": "old(6)\x00", "locked.go": "old(7)"})
	must(t, os.Chmod(f.at("locked.go"), 0o444))
	must(t, os.Link(f.at("sub/b.go"), f.at("sub/same.go")))
	before := snapshot(t, f.root)
	a := args{"path": ".", "pattern": `old\((\d)\)$`, "replacement": "new[$1]", "regex": true, "glob": "*.go"}
	servertest.Contains(t, f.short("replace_in_files", with(a, "dryRun", true)), "+++ sub/b.go", "+new[3]", "would make 3 replacements in 2 files",
		"could not use 2 paths", "latin.go: the file is not valid UTF-8", "locked.go is marked read-only")
	equal(t, snapshot(t, f.root), before)
	servertest.Contains(t, f.Text("replace_in_files", with(a, "regex", false)), "Nothing was replaced", "regex=true")
	f.Text("replace_in_files", a)
	f.holds("a.go", "new[1]\r\nnew[2]\r\n")
	f.holds("sub/same.go", "new[3]")
	f.holds("c.txt", "old(4)")
	f.put("a.go", "edited since")
	f.Fails(fault.Conflict, "undo_change", nil)
	f.holds("sub/b.go", "new[3]") // all or none
	f.put("a.go", "new[1]\r\nnew[2]\r\n")
	servertest.Contains(t, f.Text("undo_change", nil), "and 1 other file")
	equal(t, snapshot(t, f.root), before)
	f.Text("replace_in_files", args{"path": ".", "pattern": ")\nold", "replacement": ")\n$1"})
	f.holds("a.go", "old(1)\r\n$1(2)\r\n")
}

func TestMoveCopyAndDelete(t *testing.T) {
	f := serve(t, files{"a": "a", "b": "b", "dir/x": "x", "repo/.git/HEAD": "c", "repo/.env": "KEY", "repo/main": "m", "no\u00a0break": ""})
	f.link("link", "dir")
	before := snapshot(t, f.root)
	for _, tool := range []string{"move_file", "copy_file"} {
		f.Fails(fault.Conflict, tool, args{"source": "a", "destination": "b"})
		f.Fails(fault.Conflict, tool, args{"source": "a", "destination": "a"})
		f.Fails(fault.Conflict, tool, args{"source": "a", "destination": "dir"})
		f.Fails(fault.NotFound, tool, args{"source": "missing", "destination": "new/x"})
		f.Fails(fault.InvalidArgument, tool, args{"source": "dir", "destination": "dir/new/in"})
	}
	servertest.Contains(t, f.Fails(fault.Conflict, "delete_file", args{"path": "dir"}), "recursive")
	f.Fails(fault.Denied, "delete_file", args{"path": ".", "recursive": true})
	f.Fails(fault.NotFound, "delete_file", args{"path": "missing"})
	equal(t, snapshot(t, f.root), before)
	equal(t, f.Text("list_changes", nil), "No changes")

	f.Text("move_file", args{"source": "link", "destination": "moved"})
	f.Text("delete_file", args{"path": "moved"})
	f.holds("dir/x", "x")
	f.Text("move_file", args{"source": "no break", "destination": "no break"})
	f.holds("no break", "")
	servertest.Contains(t, f.short("copy_file", args{"source": "repo", "destination": "new/copy"}), "Left out 1 path", "\nrepo/.env")
	f.holds("new/copy/.git/HEAD", "c")
	f.Text("move_file", args{"source": "repo", "destination": "new/repo"})
	f.holds("new/repo/.env", "KEY")
	f.Text("delete_file", args{"path": "new", "recursive": true})
	for range 6 {
		f.Text("undo_change", nil)
	}
	equal(t, snapshot(t, f.root), before)
}
