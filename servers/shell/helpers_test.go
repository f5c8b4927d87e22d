//go:build !windows

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	pkg = "servers/shell"
	// secret is the content of every file that must stay unread.
	secret = "hunter2"
)

type args = servertest.Args

type session struct {
	*servertest.Session
	t *testing.T
}

func start(t *testing.T, flags ...string) session {
	return session{servertest.Start(t, pkg, flags...), t}
}

func (s session) run(command string) string {
	s.t.Helper()
	return s.Text("run_command", args{"command": command})
}

func (s session) prints(command, want string) {
	s.t.Helper()
	if got := s.run(command); got != want+"[exit code 0]" {
		s.t.Errorf("%s\n got: %q\nwant: %q", command, got, want)
	}
}

func (s session) denies(command string, wants ...string) {
	s.t.Helper()
	reply := s.Call("run_command", args{"command": command})
	if !reply.IsError || !strings.HasPrefix(reply.Text, string(fault.Denied)) {
		s.t.Errorf("%s was not denied: %s", command, reply.Text)
	}
	servertest.Contains(s.t, reply.Text, wants...)
}

// hides fails the test if the command, run or refused, shows the secret.
func (s session) hides(command string, wants ...string) {
	s.t.Helper()
	text := s.Call("run_command", args{"command": command}).Text
	if strings.Contains(text, secret) {
		s.t.Errorf("%s leaked:\n%s", command, text)
	}
	servertest.Contains(s.t, command+"\n=> "+text, wants...)
}

// project returns a root beside a folder named outside.
func project(t *testing.T, files map[string]string) string {
	all := map[string]string{"outside/secret.txt": secret, "root/a.txt": "alpha\nfoo12\n"}
	for name, content := range files {
		all["root/"+name] = content
	}
	return filepath.Join(servertest.Tree(t, all), "root")
}

// bash runs a test's own script in dir, and returns its stdout.
func bash(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command(servertest.Program(t, "bash"), "-c", "shopt -s globstar 2>/dev/null\n"+script)
	cmd.Dir = dir
	cmd.Env = append(servertest.Env(t.TempDir()), "LC_CTYPE=C.UTF-8", "GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com")
	out, err := cmd.Output()
	if err != nil && strings.HasPrefix(script, "set -e") {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func absent(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Lstat(path); err == nil {
		t.Errorf("%s exists", path)
	}
}

// pidsIn waits for a file to list n process ids.
func pidsIn(t *testing.T, path string, n int) (pids []string) {
	servertest.Eventually(t, "the processes have started", func() bool {
		text, _ := os.ReadFile(path)
		pids = strings.Fields(string(text))
		return len(pids) == n
	})
	return pids
}

func allGone(t *testing.T, pids []string) {
	t.Helper()
	for _, pid := range pids {
		if _, err := strconv.Atoi(pid); err != nil {
			t.Fatal(err)
		}
		servertest.Eventually(t, "process "+pid+" is gone", func() bool {
			state, _ := exec.Command(servertest.Program(t, "ps"), "-o", "stat=", "-p", pid).Output()
			return len(state) == 0 || state[0] == 'Z'
		})
	}
}
