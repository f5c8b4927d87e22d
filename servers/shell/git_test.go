//go:build !windows

package main

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// These tests run with the sandbox off: the policy must hold alone.

// tangledHistory has renames, merges, a stash and changes that are not committed.
// Each line that only a protected file ever held has the secret.
const tangledHistory = `set -e; git init -q -b main; git config maintenance.auto false; mkdir -p sub/.docker private
	hidden=(.env 'sub/a b.pem' 'sub/"é\.key' $'new\nline.key' sub/.docker/config.json private/plan); n=0
	change() {
		n=$((n+1))
		for f in "${hidden[@]}"; do
			printf "hunter2 $n \n\n-- a/x hunter2 $n\n++ b/x hunter2 $n\ndiff --git hunter2 $n\n\n1\n2\n3\n4\n5\n6\n7\nhunter2 end $n" > "$f"
		done
		for f in a.txt sub/config.json z.txt; do echo "public $n" > $f; done
	}
	commit() { git add -A; GIT_COMMITTER_DATE="@$((1700000000 + n)) +0000" git commit -qm "public commit $n"; }
	(seq 50; echo hunter2) > moved.key; change; commit
	git checkout -qb side; git mv moved.key sample; seq 50 > sample; change; commit; change; commit
	git checkout -q main; echo hunter2 more >> moved.key; change; commit
	git merge -q side >/dev/null || true; change; (seq 50; echo merged) > sample; commit; git tag -a -m 'public tag' v1
	n=$((n+1)); echo hunter2 alone >> sub/.docker/config.json; commit
	git rm -rq private; unset 'hidden[5]'; change; commit
	change; echo hunter2 > untracked.key; git stash -qu
	change; git add -A; change
	git config diff.mnemonicPrefix true; git config diff.suppressBlankEmpty true; git config diff.renames copies; git config core.quotePath false`

// Whatever the flags, the preset shows all that git does but the protected lines.
func TestGitPatchesMatchGit(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, nil)
	bash(t, root, tangledHistory)
	const state = "set -e; find . -type f ! -name index -exec cksum {} + | sort"
	before := bash(t, root, state)
	defer func() {
		if after := bash(t, root, state); after != before {
			t.Errorf("the files changed from\n%s\nto\n%s", before, after)
		}
	}()
	s := start(t, "--sandbox=off", "--deny-path=private", "--max-result-bytes=500000", root)
	diffFlags := []string{"-p", "-p", "-U0", "-U9", "-W", "-R", "-a", "-w", "-z", "-M", "--stat", "--raw", "--no-prefix", "--no-renames", "--color=always", "--diff-filter=MR"}
	logFlags := append([]string{"-m", "-c", "--cc", "--first-parent", "--oneline", "--format=%s", "--format=", "--pretty=format:%s", "-3"}, diffFlags...)
	flagsOf := map[string][]string{
		"log -p": logFlags, "log -p --graph --all": logFlags, "log --cc --graph v1": logFlags, "log -p --follow -- sample": logFlags, "log -L49,51:sample": {"--graph", "--oneline", "-m"},
		"show": logFlags, "show v1": logFlags, "show HEAD~ HEAD:a.txt side": logFlags, "show stash stash^3": logFlags, "-C sub log -p -- .": logFlags,
		"diff": diffFlags, "diff --cached": diffFlags, "diff HEAD~4": diffFlags, "diff v1^...side": diffFlags, "diff side -- .env '*.txt'": diffFlags, "stash show": diffFlags,
	}
	public := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			if _, rest, found := strings.Cut(line, "public "); found {
				lines = append(lines, strings.TrimSpace(rest))
			}
		}
		return lines
	}
	random, filtered := rand.New(rand.NewPCG(1, 2)), 0
	for _, command := range slices.Sorted(maps.Keys(flagsOf)) {
		for range 12 {
			before, after, _ := strings.Cut(command, " -- ")
			for range random.IntN(4) {
				before += " " + flagsOf[command][random.IntN(len(flagsOf[command]))]
			}
			line := strings.TrimSuffix("git "+before+" -- "+after, " -- ")
			got, plain := s.run(line), bash(t, root, strings.ReplaceAll(line, "=always", "=never"))
			if strings.Contains(got, secret) || !slices.Equal(public(got), public(plain)) {
				t.Fatalf("%s gave:\n%s\nand git gives:\n%s", line, got, plain)
			}
			if strings.Contains(plain, secret) {
				filtered++
				servertest.Contains(t, got, "lines left out", "left out as protected")
			}
		}
	}
	if filtered < 100 {
		t.Errorf("only %d lines had a secret to hide", filtered)
	}
	for command, want := range map[string]string{
		"git diff --word-diff": "the rest is left out", "git diff --word-diff a.txt": "{+10+}", "git diff v1 v1^1 v1^2": "each parent", "git diff --check": ".env",
		"git stash show": "a.txt", "git diff HEAD:a.txt side:z.txt": "+public 3", "git diff HEAD:sub side:sub": "only for a file", "git log --oneline -- .env": "commit 1",
		"git log -p --all -Gpublic": "+public 1", "cd sub && git log -p -1 -Gpublic": "b/z.txt", "git grep -L public": "sample",
		"git log --follow -S1 sample": "moved.key", "git log --follow --oneline -Spublic a.txt": "[exit code 0]",
	} {
		s.hides(command, want)
	}
	// What a search leaves out does not depend on what the files hold.
	for _, command := range []string{"git log --all -m -S", "git log --oneline -1 -G", "git diff --name-only -G", "git grep -c -e", "git grep -l HEAD~3 -e"} {
		if hit, miss := s.run(command+secret), s.run(command+"absent"); hit != miss {
			t.Errorf("%s tells %q from %q", command, hit, miss)
		}
	}
}

func TestGitDropsOnlyProtectedHunks(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, map[string]string{"z.key": secret + "\n", "q.sql": "-- a\n-- see a//b\n1\n2\n"})
	bash(t, root, `set -e; commit() { git add -A; git commit -qm $1; }
		git init -q; (seq 20; echo hunter2) > $'new\nline.key'; commit one; echo hunter2 more >> z.key; commit two
		rm new*; (seq 20; echo none) > sample; echo 1 > q.sql; commit three`)
	s := start(t, "--sandbox=off", root)
	for _, start := range []string{"-", "+", "@@", ""} {
		s.hides("git log -p --format='"+start+" %s' z.key", start+" two\n", start+" one\n")
	}
	s.hides("git show -U0 q.sql", "--- see a//b\n@@", "\n-2\n")
	s.hides("git log -L21,21:sample", "line break")
	s.hides("git log -L21,21:sample --graph", "line break")
	s.denies("git log -L21,21:sample --no-prefix")
	// A count undoes --no-walk.
	servertest.Lacks(t, s.run("git log --no-walk -9 --format=%s -S'hunter2 more'"), "two")
}

func TestGitSearchFindsWhatABranchUndid(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, map[string]string{".env": secret})
	bash(t, root, `set -e; git init -q -b main; git add .; git commit -qm one; git checkout -qb side; echo needle > b; git add b; git commit -qm add
		git rm -q b; git commit -qm remove; git checkout -q main; git merge -q --no-ff -m merge side`)
	start(t, "--sandbox=off", root).hides("git log -Sneedle --format=%s", "add\n", "remove\n")
}

func TestGitMasksCredentials(t *testing.T) {
	servertest.Program(t, "rg")
	servertest.Program(t, "git")
	root := project(t, nil)
	bash(t, root, `set -e; git init -q -b main; git add .; git commit -qm one
		git remote add origin https://me:hunter2@example.com/a.git; git remote add token https://hunter2@example.com/b.git; git remote add ssh ssh://git@example.com/c.git
		git remote add short short:d.git; git config url.https://hunter2@example.com/.insteadOf short:
		git config branch.main.remote https://hunter2@example.com/e.git; git config branch.main.merge refs/heads/main
		git config http.https://example.com/.extraHeader 'Authorization: basic hunter2'; git config sendemail.smtpPass hunter2x
		git config credential.helper '!echo password=hunter2'; git config http.proxy me:hunter2@proxy.example.com:8080
		git config lfs.url 'https://example.com/lfs?access_token=hunter2&v=1'; git config push.default current
		git config http.sslCertPasswordProtected true; git config hooks.secretsBranch main`)
	s := start(t, "--sandbox=off", root)
	for command, want := range map[string]string{
		"git remote -v": "origin\thttps://***@example.com/a.git (fetch)", "git remote get-url ssh": "ssh://git@example.com/c.git",
		"git remote get-url short | cut -c9-": "***@example.com/d.git", "git config --list": "core.bare=false", "git config list": "extraheader=***",
		"cat .git/config": "secrets", "grep -r example .": ".git/config", "rg -uu example": ".git/config",
		"git config sendemail.smtppass": "***", "git branch --format='%(push:remotename)'": "***@",
		"git config --get remote.origin.url hunt": "may only read", "git config --get-regexp //hunt": "--list | grep",
		"git config http.proxy": "***@proxy.example.com", "git config lfs.url": "?access_token=***&v=1", "git log @{push}..": "https://***@example.com/e.git",
		"git config core.logAllRefUpdates": "true", "git branch": "* main",
	} {
		s.hides(command, want)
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
		"git log -L8,8:sample": "lines left out", "git log --follow -p sample": "rename from .env",
		"git grep -- key HEAD~ .": ".env", "git grep -- alpha HEAD": "HEAD:a.txt:alpha", "git grep '' -- '*.ke[y]'": "folders: x.key]", "git grep '' HEAD": "folders: x.key]",
		"git show HEAD:note HEAD~": "+alpha", "cd inner && git diff ../a.txt ../note": "diff -u",
	} {
		s.hides(command, want)
	}
	s.prints("git show HEAD:note", "see x/.ssh/y\n")
	s.prints("git branch --contains=HEAD; git symbolic-ref HEAD --short; git reflog main -1 --format=%s", "* main\nmain\ntwo\n")
	s.prints("git diff-tree --no-commit-id --name-only -r HEAD", ".env\nsample\n")
	s.denies("git config made.up value --get")
	s.run("git config made.up -l")
	servertest.Lacks(t, bash(t, root, "cat .git/config"), "made")
}

func TestGitMergeOfARenamedSecret(t *testing.T) {
	servertest.Program(t, "git")
	root := project(t, nil)
	bash(t, root, `set -e; write() { (seq 20; echo $2) > $1; git add -A; }
		git init -q -b main; write .env old; write b.key old; git commit -qm one; git checkout -qb side; git mv .env sample; write sample none; write b.key side; git commit -qm side
		git checkout -q main; write .env `+secret+`; write b.key `+secret+`; git commit -qm main; git merge side || true; write sample merged`)
	s := start(t, "--sandbox=off", root)
	s.hides("git diff HEAD", "lines left out")
	s.hides("git diff HEAD --no-renames", "+merged")
	bash(t, root, "set -e; git commit -qm merge")
	for _, command := range []string{"git show", "git show -m", "git show --first-parent", "git log -m -c -1", "git log -c -m -p -1", "git diff HEAD HEAD^1 HEAD^2"} {
		s.hides(command, "lines left out")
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
