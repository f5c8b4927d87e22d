package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const pkg = "servers/filesystem"

type (
	args  = servertest.Args
	files = map[string]string
)

// A fixture is a server on a new folder, with a journal of its own.
type fixture struct {
	*servertest.Session
	t           *testing.T
	root, state string
}

func serve(t *testing.T, tree files, flags ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, root: servertest.Tree(t, tree), state: servertest.Tree(t, nil)}
	return f.another(append([]string{f.root}, flags...)...)
}

func (f *fixture) command(arguments ...string) *exec.Cmd {
	cmd := servertest.Command(f.t, pkg, arguments...)
	cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+f.state)
	return cmd
}

// another starts a second server on the same journal.
func (f *fixture) another(arguments ...string) *fixture {
	return &fixture{servertest.Host{}.Start(f.t, f.command(arguments...)), f.t, f.root, f.state}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%.3000s", diff)
	}
}

func (f *fixture) at(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) put(name, content string) {
	f.t.Helper()
	must(f.t, os.MkdirAll(filepath.Dir(f.at(name)), 0o755))
	must(f.t, os.WriteFile(f.at(name), []byte(content), 0o644))
}

func (f *fixture) link(name, target string) {
	if os.Symlink(target, f.at(name)) != nil {
		servertest.Missing(f.t, "symbolic links")
	}
}

func (f *fixture) holds(name, want string) {
	f.t.Helper()
	got, err := os.ReadFile(f.at(name))
	must(f.t, err)
	equal(f.t, string(got), want)
}

// short returns a call's text with paths from the root, and slashes.
func (f *fixture) short(tool string, a args) string {
	f.t.Helper()
	return filepath.ToSlash(strings.ReplaceAll(f.Text(tool, a), f.root+string(filepath.Separator), ""))
}

func edits(path, oldText, newText string) args {
	return args{"path": path, "edits": []args{{"oldText": oldText, "newText": newText}}}
}

func with(a args, name string, value any) args {
	a = maps.Clone(a)
	a[name] = value
	return a
}

// snapshot describes every entry under root: its mode, and its bytes or target.
func snapshot(t testing.TB, root string) files {
	t.Helper()
	all := files{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(filepath.Join(root, name))
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(root, name))
			content = string(data)
		}
		all[name] = info.Mode().String() + " " + content
		return err
	}))
	return all
}

func TestTheToolsFitTheirBudget(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, pkg, t.TempDir()))
		equal(t, len(s.ToolNames()), 20)
		s.Text("write_file", args{"path": "a", "content": "b"})
		equal(t, s.Text("read_text_file", args{"path": "a"}), "b")
	})
	raw := servertest.StartRaw(t, servertest.Command(t, pkg, t.TempDir()))
	raw.Initialize(servertest.Handshake, "{}")
	if size := len(raw.Ask(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)); size > 12_000 || size < 1000 {
		t.Errorf("tools/list is %d bytes", size)
	}
}

func TestBadSettingsNameTheFix(t *testing.T) {
	root := servertest.Tree(t, files{"file": ""})
	for want, arguments := range map[string][]string{
		"does not exist": {filepath.Join(root, "missing")},
		"not a folder":   {filepath.Join(root, "file")},
		"--deny-path":    {root, "--deny-path", "[a"},
		"--undo-size":    {root, "--undo-size", "5"},
		"command line":   {"--http", "0", "--no-auth"},
	} {
		servertest.Contains(t, servertest.Refused(t, servertest.Command(t, pkg, arguments...)), want)
	}
}

func TestReadOnly(t *testing.T) {
	docs := servertest.Tree(t, files{"d.txt": "d"})
	f := serve(t, files{"a": "a"}, "--read-only-dir", docs)
	doc := filepath.Join(docs, "d.txt")
	equal(t, f.Text("list_allowed_directories", nil), "Allowed directories:\n"+f.root+"\n"+docs+" (read-only)")
	f.Fails(fault.Denied, "write_file", args{"path": doc, "content": ""})
	f.Fails(fault.Denied, "delete_file", args{"path": doc})
	f.Fails(fault.Denied, "move_file", args{"source": doc, "destination": "b"})
	f.Fails(fault.Denied, "replace_in_files", args{"path": doc, "pattern": "d", "replacement": "e"})
	f.Text("copy_file", args{"source": docs, "destination": "docs"})
	f.holds("docs/d.txt", "d")
	equal(t, slices.Sorted(slices.Values(f.another(f.root, "--read-only").ToolNames())), []string{
		"directory_tree", "get_file_info", "list_allowed_directories", "list_directory", "list_directory_with_sizes",
		"read_media_file", "read_multiple_files", "read_text_file", "search_content", "search_files", "wait_for_change",
	})
}

func TestClientRoots(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		top := servertest.Tree(t, files{"named/a": "named", "of the client/a": "offered"})
		offered := filepath.Join(top, "of the client")
		host := servertest.Host{Revision: revision, Roots: []string{uriOfPath(offered)}}
		s := host.Start(t, servertest.Command(t, pkg))
		equal(t, s.Text("read_text_file", args{"path": "a"}), "offered") // the first call waits for them
		s.Text("write_file", args{"path": "b", "content": "b"})
		s.Fails(fault.Denied, "read_text_file", args{"path": "../named/a"})
		_, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uriOfPath(filepath.Join(offered, "a"))})
		must(t, err)

		s = host.Start(t, servertest.Command(t, pkg, filepath.Join(top, "named")))
		equal(t, s.Text("read_text_file", args{"path": "a"}), "named")
		s.Fails(fault.Denied, "read_text_file", args{"path": filepath.Join(offered, "a")})

		s = servertest.Host{Revision: revision}.Start(t, servertest.Command(t, pkg))
		servertest.Contains(t, s.Fails(fault.Denied, "list_directory", args{"path": "."}), "command line")
	})
}

func TestARootThatComesAndGoes(t *testing.T) {
	drive := filepath.Join(servertest.Tree(t, nil), "drive")
	f := serve(t, files{"a": "a"}, drive)
	file := filepath.Join(drive, "sub", "x")
	for range 2 {
		servertest.Contains(t, f.Text("list_allowed_directories", nil), drive+" (missing)")
		f.Fails(fault.Unavailable, "read_text_file", args{"path": file})
		f.Fails(fault.Unavailable, "write_file", args{"path": file, "content": "x"})
		f.Fails(fault.Unavailable, "search_files", args{"path": drive, "pattern": "*"})
		equal(t, f.Text("read_text_file", args{"path": "a"}), "a")
		must(t, os.Mkdir(drive, 0o755))
		f.Text("write_file", args{"path": file, "content": "x"})
		must(t, os.RemoveAll(drive))
		f.Fails(fault.Unavailable, "undo_change", nil)
	}
}

func TestNoToolReachesWhatIsProtectedOrOutside(t *testing.T) {
	top := servertest.Tree(t, files{"data/.env": "KEY=hidden", "data/pay.csv": "hidden", "data/ok.pem": "shown", "data/a": "a", "data/.git/config": "hidden", "data-secret/x": "hidden"})
	f := &fixture{t: t, root: filepath.Join(top, "data"), state: filepath.Join(top, "data", "state")}
	f = f.another(f.root, "--deny-path", "*.csv", "--allow-path", "ok.pem")
	f.link("alias", ".env")
	f.link("out", "../data-secret")
	f.Text("write_file", args{"path": "gone", "content": "hidden"})
	f.Text("delete_file", args{"path": "gone"})
	before := snapshot(t, top)
	for _, path := range []string{".env", ".ENV", "pay.csv", "alias", "out/x", filepath.Join(top, "data-secret", "x"), "state/mcpkit/journal/2.0.old"} {
		for _, tool := range []string{"read_text_file", "read_media_file", "get_file_info", "list_directory", "directory_tree", "wait_for_change"} {
			f.Fails(fault.Denied, tool, args{"path": path})
		}
		f.Fails(fault.Denied, "search_content", args{"path": path, "pattern": "h"})
		f.Fails(fault.Denied, "write_file", args{"path": path, "content": ""})
		f.Fails(fault.Denied, "edit_file", with(edits(path, "hidden", ""), "dryRun", true))
		f.Fails(fault.Denied, "copy_file", args{"source": path, "destination": "copy"})
		if path != "alias" { // the link itself is no secret
			f.Fails(fault.Denied, "move_file", args{"source": path, "destination": "moved"})
			f.Fails(fault.Denied, "move_file", args{"source": "a", "destination": path})
			f.Fails(fault.Denied, "delete_file", args{"path": path})
		}
		servertest.Lacks(t, f.Text("read_multiple_files", args{"paths": []string{path}}), "hidden")
		if !filepath.IsAbs(path) {
			path = f.at(path)
		}
		if _, err := f.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uriOfPath(path)}); err == nil || !strings.Contains(err.Error(), "denied") {
			t.Errorf("the resource %s: %v", path, err)
		}
	}
	f.Fails(fault.Denied, "write_file", args{"path": ".git/hooks/pre-commit", "content": ""})
	f.Fails(fault.Denied, "delete_file", args{"path": "state", "recursive": true, "permanent": true})
	f.Fails(fault.Denied, "move_file", args{"source": "state", "destination": "moved"})
	equal(t, f.Text("search_content", args{"path": ".", "pattern": "hidden", "include_ignored": true}), "No matches found\n[skipped 4 protected paths]")
	servertest.Contains(t, f.Text("replace_in_files", args{"path": ".", "pattern": "hidden", "replacement": "", "include_ignored": true}), "Nothing was replaced")
	servertest.Lacks(t, f.Text("search_files", args{"path": ".", "pattern": "*"}), ".env", "pay.csv", "journal")
	servertest.Contains(t, f.Text("directory_tree", args{"path": "."}), ".env (protected)", "mcpkit/ (protected)")
	equal(t, f.Text("read_text_file", args{"path": "ok.pem"}), "shown")
	isJournal := func(name, _ string) bool { return strings.Contains(name, "journal/") }
	after := snapshot(t, top)
	maps.DeleteFunc(before, isJournal)
	maps.DeleteFunc(after, isJournal)
	equal(t, after, before)
}

func TestALinkedFolderProtectsAsItsNameWould(t *testing.T) {
	f := serve(t, files{
		"dots/docker/config.json": "hidden", "dots/docker/notes": "shown", "dots/config/gh/hosts.yml": "hidden",
		"dots/code/tasks.json": "task",
	})
	for name, target := range (files{".docker": "dots/docker", ".config": "dots/config", ".vscode": "dots/code", "second": ".docker"}) {
		f.link(name, filepath.FromSlash(target))
	}
	for _, path := range []string{".docker", ".config", ".config/gh", "second"} {
		equal(t, f.Text("search_content", args{"path": path, "pattern": "hidden"}), "No matches found\n[skipped 1 protected path]")
		servertest.Lacks(t, f.Text("replace_in_files", args{"path": path, "pattern": "hid", "replacement": "", "dryRun": true}), "hidden")
		servertest.Contains(t, f.Text("directory_tree", args{"path": path}), "(protected)")
		servertest.Contains(t, f.Text("copy_file", args{"source": path, "destination": "copy"}), "Left out 1 path")
		servertest.Lacks(t, fmt.Sprint(snapshot(t, f.at("copy"))), "hidden")
		f.Text("undo_change", nil)
	}
	equal(t, f.short("search_content", args{"path": ".docker", "pattern": "shown"}), "dots/docker/notes:1:shown\n[skipped 1 protected path]")
	f.Fails(fault.Denied, "move_file", args{"source": ".config/gh", "destination": "open"})
	servertest.Contains(t, f.Text("replace_in_files", args{"path": ".vscode", "pattern": "task", "replacement": ""}), "Nothing was replaced", "read-only")
	f.Fails(fault.Denied, "replace_in_files", args{"path": ".vscode/tasks.json", "pattern": "task", "replacement": ""})
	f.holds("dots/code/tasks.json", "task")
	servertest.Lacks(t, f.Fails(fault.NotFound, "read_text_file", args{"path": ".docker/config.jsn"}), "config.json")
	servertest.Lacks(t, f.Fails(fault.NotFound, "edit_file", edits(".vscode/task.json", "task", "")), "tasks.json")

	inside := f.another(f.at(".docker"), f.at(".config"))
	inside.Fails(fault.Denied, "read_text_file", args{"path": "config.json"})
	inside.Fails(fault.Denied, "write_file", args{"path": f.at(".config/autostart/x"), "content": ""})
	servertest.Lacks(t, inside.Text("search_content", args{"path": f.at(".config"), "pattern": "hid"}), "hidden")
	equal(t, f.another(f.root, "--allow-path", f.at(".docker/config.json")).Text("read_text_file", args{"path": ".docker/config.json"}), "hidden")
}
