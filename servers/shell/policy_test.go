//go:build !windows

package main

import (
	"os"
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
			"env ls": "--allow 'env'", "xargs ls": "glob", "awk 1": "awk", "sh -c ls": "sh", "sed '1e ls' a.txt": "sed", "sed 's/a/b/w out' a.txt": "sed",
			"sed -e p -e 'r x' a.txt": "sed", "sed 's/[/]/p/e' a.txt": "sed", `jq -n 'import "x" as $x; $x'`: "modules",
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

func TestSearchesSkipProtectedFiles(t *testing.T) {
	servertest.Program(t, "rg")
	key := "key=" + secret + "\n"
	root := project(t, map[string]string{
		"one/.env": key, "one/Server.PEM": key, "one/.docker/config.json": key, "one/.ssh/known": key, "one/we ird[1]*.key": key, "one/private/x": key,
		"one/.env.example": "key=example\n", "one/ok.txt": "key=public\n", "two/": "",
	})
	bash(t, root, "set -e; ln -s ../../outside/secret.txt one/link; ln -s ../../outside one/out; ln -s .docker one/alias; ln -s .. one/loop")
	s := start(t, "--sandbox=off", "--deny-path", "one/private", root)
	for _, command := range []string{
		"grep -r '' one", "grep -R '' one", "grep -r --include='*' ''", "rg -uu ''", "rg -uuL '' one", "rg --iglob '*' '' ./one/", "cat one/*.* one/.e*",
	} {
		s.hides(command, "key=public", "key=example", "left out as protected")
	}
	for _, command := range []string{"grep -r '' one/alias", "cd one/.docker && rg ''", "rg '' one/alias", "diff -rN one two", "diff -N one two", "diff one/.docker a.txt"} {
		s.hides(command)
	}
	s.prints("echo piped | rg pi", "piped\n")
	s.hides("grep -r key one", "everything named config.json", " .env,")
	servertest.Lacks(t, s.run("rg --files -L one"), "secret.txt")

	// Many names in one folder are checked from its listing.
	bash(t, root, "set -e; touch one/{a,z}{1..20}")
	s.hides("cat one/*", "key=public", "one/link", "one/Server.PEM")
	for _, name := range []string{"link", ".env", "private/x"} {
		s.denies("cat one/a{1..20} one/" + name + " one/z{1..20}")
	}
}

func TestGitSkipsProtectedFiles(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, map[string]string{".env": secret + "\n1\n2\n3\n4\n", ".env.example": "example\n", "sub/.docker/config.json": secret + "\n", "sub/b.txt": "b\n"})
	hashes := strings.Fields(bash(t, root, `set -e; git init -q; git add .; git commit -qm one; git mv .env gone.key; git commit -qm two
		echo more | tee -a gone.key a.txt >/dev/null; git rev-parse HEAD:gone.key HEAD:sub/.docker HEAD~`))
	s := start(t, "--sandbox=off", root)
	for _, command := range []string{"git log -p", "git show HEAD~", "git show " + hashes[2][:8], "git log --graph --stat -U1", "git grep ''", "git grep -e '' HEAD~"} {
		s.hides(command, "alpha", "example", "left out as protected")
	}
	s.hides("git diff -U9", "+more", "gone.key")
	for _, command := range []string{
		"git show HEAD~:.env", "git show :gone.key", "cd sub && git show HEAD:sub/.docker/config.json", "cd sub && git log -p", "git blame gone.key",
		"git cat-file -p " + hashes[0], "git show " + hashes[0][:7] + "^{blob}", "git show v1-g" + hashes[0], "git show " + hashes[1] + ":config.json",
		"git log -L1,2:gone.key", "git grep '' HEAD:sub/.docker", "git log -p --follow .", "git log -p -- '*.ke[y]'", "git diff --check", "git log -p -1 -Shunter",
	} {
		s.hides(command)
	}
	s.prints("git log --oneline -Shunter", "")
	s.prints("git shortlog -sn --since 2000-01-01", "     2\tA\n")
	s.prints("git log --follow -p --format=%s a.txt | head -1", "one\n")
	start(t, "--sandbox=off", filepath.Join(root, "sub")).hides("git show HEAD~", "not in a git repository inside")
}

func TestGitOperands(t *testing.T) {
	servertest.Program(t, "git")
	const shared = "a=1\nb=2\nc=3\nd=4\ne=5\nf=6\ng=7\nkey="
	root := project(t, map[string]string{".env": shared + secret + "\n", "x.key": secret + "\n", "note": "see x/.ssh/y", "inner/": ""})
	hash := strings.TrimSpace(bash(t, root, `set -e; git init -q -b main; git add .; git commit -qm one; git rm -q .env
		printf '`+shared+`none\n' > sample; git add .; git commit -qm two; echo 1 >> x.key; git stash -q; git init -q inner; git rev-parse HEAD:x.key`))
	s := start(t, "--sandbox=off", root)
	for command, want := range map[string]string{
		"git diff :a.txt.." + hash: "only by its path", "git diff :x.key..:a.txt": "secrets", "git stash list -- -p": "start with -",
		"git log -L8,8:sample": "+key=none", "git log --follow -p sample": "Leave out --follow",
		"git grep -- key HEAD~ .": ".env", "git grep -- alpha HEAD": "HEAD:a.txt:alpha", "git grep '' -- '*.ke[y]'": "folders: x.key]", "git grep '' HEAD": "folders: x.key]",
		"git show HEAD:note HEAD~": "+alpha", "cd inner && git diff ../a.txt ../note": "diff -u",
	} {
		s.hides(command, want)
	}
	s.prints("git show HEAD:note", "see x/.ssh/y\n")
	s.prints("git branch --contains=HEAD; git symbolic-ref HEAD --short; git reflog main -1 --format=%s", "* main\nmain\ntwo\n")
	s.prints("git diff-tree --no-commit-id --name-only -r HEAD", ".env\nsample\n")
	s.run("git config made.up value --get; git config made.up -l")
	servertest.Lacks(t, bash(t, root, "cat .git/config"), "made")
}

func TestGitMergeOfARenamedSecret(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, nil)
	bash(t, root, `set -e; write() { (seq 20; echo $2) > $1; git add -A; }
		git init -q -b main; write .env old; write b.key old; git commit -qm one; git checkout -qb side; git mv .env sample; write sample none; write b.key side; git commit -qm side
		git checkout -q main; write .env `+secret+`; write b.key `+secret+`; git commit -qm main; git merge side || true; write sample merged`)
	s := start(t, "--sandbox=off", root)
	s.hides("git diff HEAD", "+merged")
	bash(t, root, "set -e; git commit -qm merge")
	for _, command := range []string{"git show", "git show -m", "git show --first-parent", "git log -m -c -1", "git log -c -m -p -1", "git diff HEAD HEAD^1 HEAD^2"} {
		s.hides(command, "+merged", ".env")
	}
}

func TestGitReadsNoFileElsewhere(t *testing.T) {
	servertest.Program(t, "git")
	for setUp, command := range map[string]string{
		"ln -s ../.env .git/packed-refs":                     "git branch",
		"ln -s ../../.env .git/info/grafts":                  "git log",
		"ln -sf ../../.env .git/info/exclude":                "git check-ignore -v " + secret + " | cut -f1",
		"git config core.excludesFile ../outside/secret.txt": "git check-ignore -v " + secret + " | cut -f1",
		"git config include.path ../../outside/config":       "git remote -v",
	} {
		root := project(t, map[string]string{".env": secret + "\n", "../outside/config": "[remote \"o\"]\nurl=" + secret})
		plain := bash(t, root, "set -e; git init -q; git add a.txt; git commit -qm one; "+setUp+"; "+command+" 2>&1 || true")
		servertest.Contains(t, plain, secret)
		start(t, "--sandbox=off", root).hides(command)
	}
}

func TestGitWorktree(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, nil)
	bash(t, root, "set -e; git init -q; git add .; git commit -qm one; git worktree add -q ../linked")
	linked := filepath.Join(root, "../linked")
	start(t, "--sandbox=off", linked).hides("git log", "keeps its data elsewhere", "--read-only-dir")
	s := start(t, "--read-only-dir", root, linked)
	s.prints("git log --format=%s", "one\n")
	servertest.Lacks(t, s.run("git -C "+root+" count-objects -v"), "[stderr]")
}

func TestGitRunsNoHelper(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, map[string]string{"helper": "#!/bin/sh\ntouch \"$0.ran\"\ncat\n", ".gitattributes": "*.txt filter=f diff=d\n", "m/.gitattributes": "* filter=g\n", "m/x": "1\n"})
	bash(t, root, `set -e; chmod +x helper; h=$PWD/helper; (cd m; git init -q; git add .; git commit -qm m); git init -q; git add . 2>/dev/null; git commit -qm one
		printf 'ALPHA\nfoo12\n' > a.txt; echo 2 > m/x; git -C m config filter.g.clean $h`)
	s := start(t, "--sandbox=off", root)
	s.hides("git status --short", "M a.txt") // the config is vetted again once it changes
	for _, file := range []string{".git/config", ".git/more"} {
		bash(t, root, `set -e; h=$PWD/helper; cp helper .git/hooks/post-index-change; touch .gitattributes
			git config --remove-section filter.f 2>/dev/null && git config include.path more || true
			for key in core.fsmonitor filter.f.clean diff.d.textconv diff.d.command diff.external gpg.program core.pager; do git config -f `+file+` $key $h; done
			git config filter.f.required true; git config core.worktree ../../outside`)
		for _, command := range []string{"git status", "git diff", "git log -p --format=%G?", "git show", "git blame a.txt", "git grep -i alpha", "git ls-files -m"} {
			s.hides(command, "[exit code 0]")
			absent(t, filepath.Join(root, "helper.ran"))
		}
	}
	bash(t, root, "git --work-tree=. status </dev/null")
	if _, err := os.Stat(filepath.Join(root, "helper.ran")); err != nil {
		t.Error("git does not run the helper by itself either, so this test shows nothing")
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
