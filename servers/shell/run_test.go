//go:build !windows

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestCommandLine(t *testing.T) {
	bin := filepath.Dir(servertest.Binary(t, pkg))
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		return nil
	}})
}

func TestSyntax(t *testing.T) {
	root := project(t, map[string]string{"sub/b.txt": "beta\n", "-n": "dash\n"})
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := session{servertest.Host{Revision: revision}.Start(t, servertest.Command(t, pkg, root)), t}
		for command, want := range map[string]string{
			"cat":                                  "",
			"false && echo a || echo b; echo c":    "b\nc\n",
			"! false\necho $?":                     "0\n",
			"cd sub && cat *.txt":                  "beta\n",
			"cd sub | true; pwd":                   root + "\n",
			"cat missing 2>/dev/null; true":        "",
			"cat missing 2>&1 | wc -l | tr -d ' '": "1\n",
			"cat missing |& grep -c missing":       "1\n",
			"echo x >&2":                           "[stderr]\nx\n",
			"sort -r < a.txt":                      "foo12\nalpha\n",
			"cat <<'E'\n$x \\\\ `y`\nE":            "$x \\\\ `y`\n",
			"cat <<-E\n\t\\$x\n\tE":                "$x\n",
			"cat <<< 'a b'":                        "a b\n",
			"cat ?n":                               "dash\n",
			"tail +2 a.txt":                        "foo12\n",
			"egrep 'x|al' a.txt":                   "alpha\n",
			"which nonesuch || command -v ls | grep -c /ls$": "1\n",
			"[ -d sub ] && [ ! -d a.txt ] && echo y":         "y\n",
			"head a.txt -1":                                  "alpha\n",
			`echo -ne 'a\tb\n'`:                              "a\tb\n",
			`printf '%s\n' "\bfoo\d+" '|'`:                   "\\bfoo\\d+\n|\n",
			"printf %999999s x | head -c 1":                  " \n",
		} {
			s.prints(command, want)
		}
		if got := s.run("grep zzz a.txt"); got != "[exit code 1]" {
			t.Errorf("no match gave %q", got)
		}
		servertest.Contains(t, s.Text("run_command", args{"command": "cat - b.txt", "cwd": "sub", "stdin": "in\n"}), "in\nbeta\n")
		s.Fails(fault.Denied, "run_command", args{"command": "ls", "cwd": ".."})
		servertest.Contains(t, s.Fails(fault.InvalidArgument, "run_command", args{"command": `grep "$x" a.txt`}), "single quotes")
		for _, bad := range []string{"echo 'a", "", "ls\x00"} {
			s.Fails(fault.InvalidArgument, "run_command", args{"command": bad})
		}
	})
}

func TestWrite(t *testing.T) {
	root := project(t, map[string]string{".git/hooks/": "", "policy.yaml": "write: true\nallow: [cp, ln -s, mkdir]\n"})
	start(t, root).denies("echo x > new.txt", "--write")
	s := start(t, "--sandbox=off", "--policy", filepath.Join(root, "policy.yaml"), root)
	s.prints("mkdir d && cd d && echo a > x.txt && echo b >> x.txt && cat *.txt", "a\nb\n")
	for _, command := range []string{
		"echo x > ../outside/new", "echo x > .git/hooks/pre-commit", "echo x >> .bashrc", "echo x > policy.yaml", "echo x > .env",
		"cp a.txt .git/hooks/pre-commit", "cp a.txt ../outside/new", "cp --target-directory=../outside a.txt", "cp -t../outside a.txt",
	} {
		s.denies(command)
	}
	// A link that an earlier command makes is checked when its turn comes.
	s.hides("cd d && ln -s .. up && cat up/../outside/secret.txt", "the rest was not run")
	for _, line := range []string{"echo x > first; rm a.txt", "echo x > first\nrm a.txt", "echo x > first; ls $(rm a.txt)", "echo x > first; cat ../x"} {
		s.denies(line)
	}
	absent(t, filepath.Join(root, "first"))
}

func TestOutput(t *testing.T) {
	root := project(t, map[string]string{"wide.txt": strings.Repeat("語", 50_000), "latin.txt": "caf\xe9\n", "binary": strings.Repeat("a\xff", 50_000)})
	s := start(t, root)
	for _, command := range []string{"cat wide.txt", "cat wide.txt; cat wide.txt >&2", "cat binary"} {
		text := s.run(command)
		if len(text) > 32<<10 || len(text) < 14<<10 || !utf8.ValidString(text) || strings.Contains(text, "\uFFFD") != (command == "cat binary") {
			t.Errorf("%s gave %d bytes: %.100q", command, len(text), text)
		}
		servertest.Contains(t, text, "bytes left out]", "[exit code 0]")
	}
	servertest.Contains(t, s.run("cat latin.txt"), "not UTF-8", "--encoding")
	start(t, "--encoding", "latin1", root).prints("cat latin.txt", "café\n")
}

func TestHugeLineAtFlatMemory(t *testing.T) {
	s := start(t, "--allow", "sh", project(t, nil))
	text := s.run(`sh -c 'printf first; head -c 600000000 /dev/zero; printf last'`)
	servertest.Contains(t, strings.ReplaceAll(text, "\x00", ""), "first\n[5999", " bytes left out]\nlast\n")
	if peak := servertest.PeakMemory(t, s.Cmd.Process.Pid); peak > 32<<20 && !servertest.HasRaceDetector() {
		t.Errorf("the server held %d bytes", peak)
	}
}

func TestEverydayLinesMatchBash(t *testing.T) {
	for _, program := range []string{"git", "rg", "jq", "file"} {
		servertest.Program(t, program)
	}
	root := project(t, map[string]string{
		"README.md": "# Demo\n\nTODO: more.\n", "docs/user guide.md": "# Guide\n", "go.mod": "module demo\n", ".gitignore": "node_modules\n.env\n",
		"package.json": `{"name":"demo","scripts":{"test":"x"}}`, "data.csv": "name,n\nb,2\na,10\n", "app.log": "1 INFO 200\n2 ERROR 500\n3 WARN 404\n",
		"src/main.go": "package main\n\n// TODO: flags\nfunc main() {\n\tPrintln(Add(1, 2))\n}\n", "src/util.go": "package main\n\nfunc Add(a, b int) int\n",
		"src/deep/x_test.go": "package deep\n",
	})
	bash(t, root, "set -e; git init -q; git add .; git commit -qm one; echo // >> src/main.go; git commit -qam two; git tag v1\n"+
		"echo y >> go.mod; git stash -q; echo x >> README.md; echo KEY=1 > .env; git remote add origin https://example.com/demo.git")
	s, serverRemarks := start(t, root), regexp.MustCompile(`\[(stderr|exit code|\d+ left out)`)
	// The second list has no line that the preset should refuse.
	for name, mayRefuse := range map[string]int{"everyday.txt": 5, "fixing.txt": 0} {
		corpus, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var refused []string
		lines := strings.Split(strings.TrimSpace(string(corpus)), "\n")[1:]
		for _, line := range lines {
			reply := s.Call("run_command", args{"command": line})
			if reply.IsError {
				refused = append(refused, line+": "+reply.Text)
				continue
			}
			got := reply.Text[:serverRemarks.FindStringIndex(reply.Text)[0]]
			if want := bash(t, root, line); strings.TrimSpace(got) != strings.TrimSpace(want) {
				t.Errorf("%s\n got: %q\nwant: %q", line, reply.Text, want)
			}
		}
		if len(lines) < 100 || len(refused) > mayRefuse {
			t.Errorf("of the %d lines in %s, the preset refused:\n%s", len(lines), name, strings.Join(refused, "\n"))
		}
	}
}
