package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// unshared returns the command of a server in namespaces of its own, where a
// shell in the root has first run setup. Without setup it has no privileges.
func (f *fixture) unshared(setup string, arguments ...string) *exec.Cmd {
	flags := []string{"--user"}
	if setup != "" {
		flags = []string{"--map-root-user", "--mount", "sh", "-c", setup + ` && exec "$0" "$@"`}
	}
	unshare := servertest.Program(f.t, "unshare")
	if exec.Command(unshare, "--map-root-user", "--mount", "true").Run() != nil {
		servertest.Missing(f.t, "user namespaces")
	}
	cmd := f.command(append([]string{f.root}, arguments...)...)
	cmd.Path, cmd.Args, cmd.Dir = unshare, append(append([]string{unshare}, flags...), cmd.Args...), f.root
	return cmd
}

// serveUnshared returns a fixture whose root is seen through the server's own mounts.
func serveUnshared(t *testing.T, tree files, setup string, arguments ...string) *fixture {
	f := &fixture{t: t, root: servertest.Tree(t, tree)}
	f.state = f.at("state")
	f.Session = servertest.Host{}.Start(t, f.unshared(setup, arguments...))
	if setup != "" {
		f.root = fmt.Sprintf("/proc/%d/root%s", f.Cmd.Process.Pid, f.root)
	}
	return f
}

func TestAnEditKeepsAllElseAboutAFile(t *testing.T) {
	f := serve(t, files{"single": "old", "linked": "old"})
	must(t, os.Link(f.at("linked"), f.at("second")))
	describe := func(name string) string {
		var stat unix.Stat_t
		must(t, unix.Stat(f.at(name), &stat))
		value := make([]byte, 4)
		_, err := unix.Getxattr(f.at(name), "user.tag", value)
		return fmt.Sprint(stat.Mode, stat.Uid, stat.Gid, stat.Nlink, string(value), err)
	}
	for _, name := range []string{"single", "linked"} {
		_ = os.Chown(f.at(name), 1234, 5678)                         // only root can
		_ = unix.Setxattr(f.at(name), "user.tag", []byte("blue"), 0) // not on every file system
		must(t, os.Chmod(f.at(name), 0o751))
		before := describe(name)
		f.Text("edit_file", edits(name, "old", "newer"))
		equal(t, describe(name), before)
	}
	f.holds("second", "newer")
	if info, err := os.Stat(f.journal("")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the journal is not private: %v", err)
	}
}

func TestPipesDevicesAndOddNames(t *testing.T) {
	f := serve(t, files{"dir/a": "a", "dir/two\nlines": "", "dir/caf\xe9": "old"}, "--read-only-dir", "/dev")
	must(t, syscall.Mkfifo(f.at("dir/.gitignore"), 0o600))
	for _, path := range []string{"dir/.gitignore", "/dev/null"} {
		f.Fails(fault.InvalidArgument, "read_text_file", args{"path": path})
		f.Fails(fault.InvalidArgument, "read_media_file", args{"path": path})
		f.Fails(fault.InvalidArgument, "search_content", args{"path": path, "pattern": "a"})
	}
	f.Fails(fault.InvalidArgument, "write_file", args{"path": "dir/.gitignore", "content": "a"})
	equal(t, f.short("search_content", args{"path": ".", "pattern": "a"}), "dir/a:1:a")
	servertest.Contains(t, f.Text("list_directory", args{"path": "dir"}), `[FILE] "two\nlines"`, `[FILE] "caf\xe9"`)
	f.Text("replace_in_files", args{"path": ".", "pattern": "old", "replacement": "new"})
	f.Text("undo_change", nil)
	f.holds("dir/caf\xe9", "old")
	servertest.Contains(t, f.Text("copy_file", args{"source": "dir", "destination": "copy"}), "Left out 1 path")
}

func TestWithoutPrivileges(t *testing.T) {
	f := serveUnshared(t, files{"a/x": "text", "closed/x": "text", "z/x": "text", "z/shut": "text", "fixed/in/x": "old"}, "")
	for name, mode := range map[string]os.FileMode{"closed": 0, "z/shut": 0, "fixed/in": 0o555} {
		must(t, os.Chmod(f.at(name), mode))
		t.Cleanup(func() { _ = os.Chmod(f.at(name), 0o700) })
	}
	servertest.Contains(t, f.short("search_content", args{"path": ".", "pattern": "text"}), "a/x:1:text\nz/x:1:text\n",
		"[could not use 2 paths: closed: permission denied; z/shut: permission denied]")
	servertest.Contains(t, f.short("directory_tree", args{"path": "."}), "z/\n  shut\n  x\n", "closed: permission denied")
	f.Text("write_file", args{"path": "fixed/in/x", "content": "new"})
	f.holds("fixed/in/x", "new")
	f.Text("copy_file", args{"source": "fixed", "destination": "copy"})
	f.Text("undo_change", nil)
	f.Fails(fault.Denied, "copy_file", args{"source": "z", "destination": "copy"})
	servertest.Lacks(t, f.Text("list_directory", args{"path": "."}), "copy", ".mcpkit")
}

func TestMounts(t *testing.T) {
	f := serveUnshared(t, files{"real": "old", "bound": "", "holder/drive/": "", "dir/sub/x": "x", "dir/.env": "KEY"},
		"mount --bind real bound && mount -t tmpfs none holder/drive", "holder/../holder/drive")
	f.Text("write_file", args{"path": "bound", "content": "newer"})
	f.holds("real", "newer")
	f.link("dir/link", "sub")
	must(t, os.Chmod(f.at("dir/sub/x"), 0o751))
	before := snapshot(t, f.at("dir"))
	f.Text("move_file", args{"source": "dir", "destination": "holder/drive/dir"})
	equal(t, snapshot(t, f.at("holder/drive/dir")), before)
	servertest.Lacks(t, f.Text("list_directory", args{"path": "."}), "dir\n", ".mcpkit")
	f.Text("delete_file", args{"path": "holder/drive/dir", "recursive": true}) // the journal is on the other device
	f.Text("undo_change", nil)
	f.Text("undo_change", nil)
	equal(t, snapshot(t, f.at("dir")), before)

	f = serveUnshared(t, files{"holder/drive/": ""}, "mount -t tmpfs none holder/drive")
	servertest.Contains(t, f.Fails(fault.Denied, "delete_file", args{"path": "holder", "recursive": true}), "mounted")
}

func TestAFullDisk(t *testing.T) {
	large := strings.Repeat("new ", 100_000)
	f := serveUnshared(t, files{"disk/": "", "large": large}, "mount -t tmpfs -o size=256k none disk")
	for _, name := range []string{"a", "linked", "z"} {
		f.put("disk/"+name, "old")
	}
	f.put("disk/z", strings.Repeat("old", 100))
	must(t, os.Link(f.at("disk/linked"), f.at("disk/second")))
	before := snapshot(t, f.at("disk"))
	for _, c := range []struct {
		tool string
		a    args
	}{
		{"write_file", args{"path": "disk/a", "content": large}},
		{"write_file", args{"path": "disk/a", "content": large, "append": true}},
		{"write_file", args{"path": "disk/a", "content": large, "append": true, "permanent": true}},
		{"write_file", args{"path": "disk/linked", "content": large}},
		{"write_file", args{"path": "disk/new/file", "content": large}},
		{"replace_in_files", args{"path": "disk", "pattern": "old", "replacement": large[:4000]}},
		{"copy_file", args{"source": "large", "destination": "disk/large"}},
		{"move_file", args{"source": "large", "destination": "disk/large"}},
	} {
		servertest.Contains(t, f.Fails(fault.Unavailable, c.tool, c.a), "no space")
		equal(t, snapshot(t, f.at("disk")), before)
	}
	f.holds("large", large)
	equal(t, f.Text("list_changes", nil), "No changes")

	f = serveUnshared(t, files{"state/": "", "large": large}, "mount -t tmpfs -o size=64k none state")
	servertest.Contains(t, f.Fails(fault.Unavailable, "write_file", args{"path": "large", "content": ""}), "journal", "permanent=true")
	f.Fails(fault.Unavailable, "delete_file", args{"path": "large"})
	f.holds("large", large)
	_ = os.WriteFile(f.at("state/filler"), []byte(large), 0o600) // as much as fits
	f.Text("delete_file", args{"path": "large", "permanent": true})
}

func TestUndoMovesOnWhenTheJournalIsFull(t *testing.T) {
	f := serveUnshared(t, files{"state/": "", "0": "text"}, "mount -t tmpfs -o size=64k none state")
	const moves = 20 // their undos take more than is left of a block
	for i := range moves {
		f.Text("move_file", args{"source": fmt.Sprint(i), "destination": fmt.Sprint(i + 1)})
	}
	_ = os.WriteFile(f.at("state/filler"), make([]byte, 64<<10), 0o600) // as much as fits
	for id := moves; id > 0; id-- {
		servertest.Contains(t, f.Text("undo_change", nil), fmt.Sprintf("Undid change %d:", id))
	}
	f.holds("0", "text")
	f.Fails(fault.NotFound, "undo_change", nil)
}

func TestAFileThatClaimsToBeEmptyIsRead(t *testing.T) {
	f := serve(t, files{"empty": ""}, "--read-only-dir", "/proc/sys/kernel")
	const path = "/proc/sys/kernel/ostype"
	equal(t, f.Text("read_text_file", args{"path": path}), "Linux\n")
	equal(t, f.Text("search_content", args{"path": path, "pattern": "Linux"}), path+":1:Linux")
	equal(t, f.Text("search_content", args{"path": "empty", "pattern": "^", "regex": true}), "No matches found")
}

func TestCallsLeaveNoDescriptorOpen(t *testing.T) {
	f := serve(t, wordTree(), "--max-result-bytes", "1KiB")
	open := func() int {
		entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", f.Cmd.Process.Pid))
		must(t, err)
		return len(entries)
	}
	f.Text("read_text_file", args{"path": "local"})
	before, random := open(), rand.New(rand.NewPCG(10, 10))
	for range 100 {
		f.Call(randomChange(random))
		f.Call("search_content", args{"path": "d1", "pattern": "a"}) // these end early
		f.Call("search_files", args{"path": ".", "pattern": "*"})
		f.Call("read_multiple_files", args{"paths": []string{"x", "a", "local"}})
		f.Call("undo_change", nil)
	}
	const ofTheRuntime = 2 // its poller starts when first needed
	servertest.Eventually(t, "all to be closed", func() bool { return open() <= before+ofTheRuntime })
}

func TestRunningOutOfWatchesIsReported(t *testing.T) {
	const setup = "echo 4 >/proc/sys/user/max_inotify_watches" // of this namespace alone
	f := &fixture{t: t, root: servertest.Tree(t, files{"few/": "", "many/1/2/3/4/5/": ""}), state: t.TempDir()}
	raw := servertest.StartRaw(t, f.unshared(setup))
	raw.Initialize(servertest.Handshake, "{}")
	servertest.Contains(t, raw.Ask(servertest.CallLine(2, "wait_for_change", `{"path":"many"}`)), "unavailable", "ran out of watches")
	servertest.Contains(t, waitFor(t, raw, "few", func() { must(t, os.Rename(f.at("many"), f.at("few/many"))) }), "some changes may be missing", "ran out of watches")
}
