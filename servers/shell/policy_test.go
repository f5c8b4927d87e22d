//go:build !windows

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// These tests run with the sandbox off: the policy must hold alone.

func TestRefusals(t *testing.T) {
	root := project(t, map[string]string{".env": secret, "x.go": ""})
	bash(t, root, "set -e; ln -s ../outside/secret.txt link; ln -s ../outside out; ln -s .env plain")
	s := start(t, "--sandbox=off", root)
	s.prints("find . -name '*.go'", "./x.go\n")
	for kind, commands := range map[string]map[string]string{
		"shell syntax": {
			"ls $(rm x)": "substitution", "ls `rm x`": "substitution", "cat <(ls)": "pipe", "ls &": "background", "cat <<E\n$(rm x)\nE": "substitution",
			"for f in *; do ls; done": "glob", "(ls)": "cwd", "echo ${HOME:-x}": "${ }", "ls 3>&1": "2>&1", "f() { ls; }": "syntax",
		},
		"programs that run programs": {
			"env ls": "--allow 'env'", "xargs sh": "sh", "awk 1": "awk", "sh -c ls": "sh", "sed '1e ls' a.txt": "sed", "sed 's/a/b/w out' a.txt": "sed",
			"sed -e p -e 'r x' a.txt": "sed", "sed '1{p;w x}' a.txt": "sed", "xxd a.txt x": "second file", "sed 's/[/]/p/e' a.txt": "sed", `jq -n 'import "x" as $x; $x'`: "modules",
		},
		"flags that run or write": {
			`find . -exec rm {} \;`: "-exec", "find . -delete": "-delete", "find . -fprint x": "-fprint", "sort -o x a.txt": "-o", "rg --pre=sh a": "--pre",
			"git -c core.pager=x log": "-c", "git log --output=x": "--output", "git grep -Ox a": "-O", "uniq a.txt x": "second file", "sed -i p a.txt": "-i",
			"date 01010000": "clock", "git branch new": "list", "git tag new": "list", "git config a.b c": "read", "git stash": "stash", "git reflog expire": "reflog",
			"git symbolic-ref HEAD refs/heads/x": "read", "git stash list -- --output=x": "start with -", "git grep -- a -Ox": "-O",
		},
		"joined, bundled and abbreviated":  {"sort -rox a.txt": "-o", "sort --out=x a.txt": "--out", "sort a.txt --compress-prog=sh": "--compress-prog", "grep -if../x a.txt": "outside"},
		"another program of the same name": {"./cat a.txt": "without a folder", "/bin/cat a.txt": "without a folder"},
		"paths": {
			"ls ..": "outside", "cat link": "outside", "cat out/../outside/secret.txt": "outside", "cat < link": "outside", "cat ../*/*.txt": "outside", "cd ..": "outside",
			"cat li*": "outside", "git -C .. status": "outside", "git --git-dir=../x log": "--git-dir", "grep -f link a.txt": "outside", "ls -I ..": "outside",
			"jq --rawfile x link -n .": "outside", "find . -newer link": "outside", "find -L .": "-L", "wc --files0-from=a.txt": "--files0-from",
			"cat .env": "secrets", "cat plain": "secrets", "cat -- .en?": "secrets", "git diff link a.txt": "outside",
		},
		"environment": {"LD_PRELOAD=x ls": "--env", "export GIT_DIR=x": "--env"},
	} {
		t.Run(kind, func(t *testing.T) {
			for command, want := range commands {
				session{s.In(t), t}.denies(command, want)
			}
		})
	}
	for _, command := range []string{"echo {1..999}{1..999}", strings.Repeat("cat|", 20) + "cat", strings.Repeat("ls;", 200), "echo " + strings.Repeat("x", 1<<20)} {
		s.Fails(fault.TooLarge, "run_command", args{"command": command})
	}
}

func TestProtectedNamesAreNoSecret(t *testing.T) {
	root := project(t, map[string]string{".env": secret, ".ssh/known": secret})
	bash(t, root, "set -e; ln -s ../outside out.key; ln -s ../../outside .ssh/out")
	s := start(t, "--sandbox=off", root)
	s.prints("ls .env .ssh/known; ls .en*; [ -f .env ] && test ! -e .env.local && find .ssh/ -type f -name k* | wc -l | tr -d ' '", ".env\n.ssh/known\n.env\n1\n")
	for _, command := range []string{"ls out.key", "ls out.key/", "ls .ssh/out/secret.txt", "ls .ssh/../..", "ls ../outside", "ls /", "stat ../.env", "wc .env", "ls < .env", "ls < .en?", "file .env"} {
		s.denies(command)
	}
}

func TestXargsDecidesOnEachCommand(t *testing.T) {
	root := project(t, map[string]string{".env": secret, "b c": "beta\n"})
	s := start(t, "--sandbox=off", "--deny", "head b", root)
	s.prints("printf 'a.txt\\0b c' | xargs -0 cat; echo b c | xargs -I{} cat {}; seq 3 | xargs -n2; true | xargs echo none", "alpha\nfoo12\nbeta\nbeta\n1 2\n3\n")
	s.prints(`printf 'a\302\240b c' | xargs -n1; printf 'a\0\0b' | xargs -0 -n1; printf ' d e\n\n' | xargs -I{} echo '<{}>'`, "a\u00a0b\nc\na\n\nb\n<d e>\n")
	s.prints("seq 100000 | xargs | wc -w | tr -d ' '", "100000\n")
	for command, want := range map[string]string{
		"echo .env a.txt ../outside/secret.txt | xargs cat": "foo12\n[2 left out", "echo -o out a.txt | xargs sort": "sort -o is not allowed", "echo b | xargs head": "--deny",
		"echo .env | xargs -I{} grep -f {} a.txt": "1 left out", "echo push | xargs git": "not allowed", "echo a.txt | xargs grep zzz": "[exit code 123]",
		`echo "'b c'" | xargs cat`: "Use -0", "printf %200000s x | xargs -0": "at most", "xargs -a .env": "takes only",
	} {
		s.hides(command, want)
	}
	absent(t, filepath.Join(root, "out"))
}

func TestXargsStopsWithItsReader(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, nil)
	bash(t, root, "set -e; git init -q; git add .; git commit -qm one")
	s := start(t, root)
	s.prints("seq 1000000000 | xargs -n1 echo | head -1", "1\n")
	s.prints("seq 1000000000 | xargs -I{} git log --format=%s | head -1", "one\n")
}

// With a namesake of a protected file, grep gets the parts of the folders.
func TestGrepAroundAProtectedFile(t *testing.T) {
	root := project(t, map[string]string{".docker/config.json": secret, "tests/config.json": "x\n", "tests/z.key": secret, "b/config.json": "x\n"})
	outside := filepath.Join(filepath.Dir(root), "outside")
	bash(t, root, "set -e; mkdir -p ."+outside+"; touch ."+outside+"/../k.key")
	s := start(t, "--sandbox=off", root)
	s.hides("grep -r '' ''", "[exit code 2]")
	s.hides("grep -r --exclude='test*' x", "cannot apply --exclude=test*")
	s.hides("grep -r --include='test*' x .", "cannot apply --include=test*")
	text := s.run("grep -r --exclude-dir=tests/ x .")
	servertest.Contains(t, text, "./b/config.json:x")
	servertest.Lacks(t, text, "tests")
}

func TestSearchesSkipProtectedFiles(t *testing.T) {
	servertest.Program(t, "rg")
	key := "key=" + secret + "\n"
	root := project(t, map[string]string{
		"one/.env": key, "one/Server.PEM": key, "one/.docker/config.json": key, "one/.ssh/known": key, "one/we ird[1]*.key": key, "one/private/x": key,
		"one/config.json": "key=namesake\n", "one/deep/private/x": "key=namesake too\n", "one/deep/link": "key=third\n",
		"one/.env.example": "key=example\n", "one/ok.txt": "key=public\n", "two/": "",
	})
	bash(t, root, "set -e; ln -s ../../outside/secret.txt one/link; ln -s ../../outside one/out; ln -s .docker one/alias; ln -s .. one/loop")
	s := start(t, "--sandbox=off", "--deny-path", "one/private", root)
	for _, command := range []string{
		"grep -r '' one", "grep -R '' one", "grep -r --include='*' ''", "rg -uu ''", "rg -uuL '' one", "rg --iglob '*' '' ./one/",
		"rg -uu '' " + root, "cd two && rg -uu '' ../one", "cd two && rg -uu '' " + root + "/one", "grep -r --exclude='.x*' key .", "grep -rh key one/ two",
	} {
		s.hides(command, "key=public", "key=example", "key=namesake\n", "key=namesake too", "key=third", "left out as protected")
	}
	s.hides("cat one/*.* one/.e*", "key=public", "key=example", "left out as protected")
	for _, command := range []string{"grep -rn namesake", "grep -r namesake .", "grep -Rc third one/deep", "grep -r --include='*.json' --exclude-dir='.d*' namesake one"} {
		if got, _, _ := strings.Cut(s.run(command+" | sort"), "["); got != bash(t, root, command+" | sort") {
			t.Errorf("%s gave %q", command, got)
		}
	}
	for _, command := range []string{"grep -r '' one/alias", "cd one/.docker && rg ''", "rg '' one/alias", "diff -rN one two", "diff -N one two", "diff one/.docker a.txt"} {
		s.hides(command)
	}
	s.prints("echo piped | rg pi", "piped\n")
	s.hides("grep -r key one", "one/.docker/config.json, one/.env,")
	s.hides("diff -rN one two", "everything named config.json")
	servertest.Lacks(t, s.run("rg --files -L one"), "secret.txt")

	// Many names in one folder are checked from its listing.
	bash(t, root, "set -e; touch one/{a,z}{1..20}")
	s.hides("cat one/*", "key=public", "one/link", "one/Server.PEM")
	for _, name := range []string{"link", ".env", "private/x"} {
		s.denies("cat one/a{1..20} one/" + name + " one/z{1..20}")
	}
}

func TestRules(t *testing.T) {
	root := project(t, map[string]string{"policy.yaml": `
deny_paths: [private]
commands:
  - {command: expr, flags: [-v], operands: text}
  - {command: fold, flags: [-s], value_flags: [-w]}
tools:
  - name: greet
    description: Greet someone.
    run: printf '[%s]' {who} --times={times}
    parameters:
      - {name: who, type: string, description: Who}
      - {name: times, type: integer, description: How often, default: 1, max: 3}
  - name: maybe
    description: Print what is given.
    run: printf '[%s]' {word} --n={n} end
    parameters:
      - {name: word, type: string, description: A word, required: false}
      - {name: n, type: integer, description: A number, required: false}
`})
	s := start(t, "--sandbox=off", "--policy", filepath.Join(root, "policy.yaml"), "--allow", "git", "--allow", "rm",
		"--deny", "git push", "--deny", "rm -rf", "--deny", "rm --force", "--deny", "cat", root)
	for _, command := range []string{"git push", "git -C . push", "rm -fr x", "rm -r x -f", "rm --forc x", "cat a.txt"} {
		s.denies(command, "--deny")
	}
	s.prints("fold -sw3 a.txt | head -1", "alp\n")
	s.denies("head private/x", "--deny-path")
	s.denies("fold -b a.txt", "-b", "-s -w")
	s.denies("fold ../outside/secret.txt", "outside")
	servertest.Contains(t, s.Text("greet", args{"who": "a b; $(c) *"}), "[a b; $(c) *][--times=1]")
	s.Fails(fault.InvalidArgument, "greet", args{"who": "--help"})
	s.Fails(fault.InvalidArgument, "greet", args{"who": "a", "times": 9})
	s.Fails(fault.InvalidArgument, "greet", args{})
	for want, given := range map[string]args{"[end]": {}, "[a][end]": {"word": "a"}, "[][--n=0][end]": {"word": "", "n": 0}} {
		if got := s.Text("maybe", given); got != want+"\n[exit code 0]" {
			t.Errorf("%v gave %q", given, got)
		}
	}
	for _, text := range []string{"process.env", "/api: fix it"} {
		servertest.Contains(t, s.Text("greet", args{"who": text}), text)
	}
	s.Fails(fault.Denied, "greet", args{"who": "../outside/secret.txt"})
	servertest.Contains(t, s.Text("show_policy", nil), root+" (read-only)", "git push", "arbitrary code", "NOT enforced", "greet")
	servertest.Contains(t, s.Text("show_policy", args{"command": "git log"}), "--oneline")
}

func TestEnvironmentAndPath(t *testing.T) {
	root := project(t, map[string]string{"bin/cat": "#!/bin/sh\necho planted\n", "../versions/bin/mynode": "#!/bin/sh\necho v24\n"})
	bash(t, root, "set -e; chmod +x bin/cat ../versions/bin/mynode")
	launch := func(flags ...string) session {
		cmd := servertest.Command(t, pkg, append(flags, "--allow", "printenv", "--allow", "mynode", root)...)
		cmd.Env = append(cmd.Env, "TOKEN="+secret, "SHARED=yes", "NODE_OPTIONS="+secret, "PATH=bin:"+root+"/bin:/usr/bin:/bin")
		return session{servertest.Host{}.Start(t, cmd), t}
	}
	s := launch("--env", "SHARED", "--env", "SET=1")
	s.hides("printenv", "SHARED=yes", "SET=1")
	s.prints("cat a.txt", "alpha\nfoo12\n")
	servertest.Contains(t, s.Fails(fault.NotFound, "run_command", args{"command": "mynode"}), "/usr/bin", "--path")
	s = launch("--path", filepath.Join(root, "../versions/bin"), "--path", filepath.Join(root, "bin"))
	s.prints("mynode; cat a.txt", "v24\nalpha\nfoo12\n")
	s.prints("echo "+secret+" | wc -l >/dev/null", "")
	s.denies("ls " + secret + " | rm x")
	s.denies("KEY=" + secret + " head $(touch " + secret + ")")
	for _, target := range []string{"echo wc", "ls rm", "head touch"} {
		servertest.Eventually(t, target+" is audited", func() bool { return strings.Contains(s.Stderr.String(), target) })
	}
	servertest.Lacks(t, s.Stderr.String(), secret)
}
