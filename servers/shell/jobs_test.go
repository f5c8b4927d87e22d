//go:build !windows

package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// stubborn starts two processes that ignore TERM, and lists them in pids.
const stubborn = `trap '' TERM; echo so far; $1 sleep 300 & echo $$ $! > pids; wait`

func TestProcessTreeEnds(t *testing.T) {
	ways := map[string]func(s session, command string, started func()){
		"deadline": func(s session, command string, started func()) {
			servertest.Contains(s.t, s.Fails(fault.Timeout, "run_command", args{"command": command, "timeout_seconds": 3}), "so far\n[stopped")
			started()
		},
		"cancel": func(s session, command string, started func()) {
			ctx, cancel := context.WithCancel(s.t.Context())
			defer cancel()
			go func() { _, _ = s.Try(ctx, "run_command", args{"command": command}) }()
			started()
		},
		"job_kill": func(s session, command string, started func()) {
			s.Text("run_command", args{"command": command, "background": true})
			started()
			servertest.Contains(s.t, s.Text("job_kill", args{"job_id": "job-1"}), "so far", "[killed]")
		},
	}
	for name, signal := range map[string]os.Signal{"server stops": syscall.SIGTERM, "server is killed": syscall.SIGKILL} {
		ways[name] = func(s session, command string, started func()) {
			s.Text("run_command", args{"command": command, "background": true})
			started()
			_ = s.Cmd.Process.Signal(signal)
		}
	}
	for name, end := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, command := project(t, map[string]string{"stubborn.sh": stubborn}), "sh stubborn.sh"
			if runtime.GOOS == "linux" {
				command += " setsid"
			}
			var pids []string
			end(start(t, "--write", "--allow", "sh", root), command, func() { pids = pidsIn(t, filepath.Join(root, "pids"), 2) })
			allGone(t, pids)
		})
	}
}

func TestLeftoverDoesNotHoldTheCall(t *testing.T) {
	text := start(t, "--allow", "sh", project(t, nil)).run(`sh -c 'sleep 300 & echo $!'`)
	servertest.Contains(t, text, "[exit code 0]")
	allGone(t, strings.Fields(text)[:1])
}

func TestLongCommandBecomesAJob(t *testing.T) {
	root := project(t, map[string]string{"slow.sh": "echo first; until [ -e go ]; do sleep 0.05; done; echo second; exit 3"})
	s := start(t, "--allow", "sh", "--timeout", "run_command=1s", root)
	text := s.Text("run_command", args{"command": "sh slow.sh", "timeout_seconds": 120})
	servertest.Contains(t, text, "job-1 is still running")
	bash(t, root, "set -e; touch go")
	text += s.Text("job_output", args{"job_id": "job-1", "wait_seconds": 30})
	if strings.Count(text, "first") != 1 || !strings.HasSuffix(text, "second\n[exit code 3]") {
		t.Errorf("the job gave %q", text)
	}
}

func TestJobsAreBounded(t *testing.T) {
	s := start(t, "--allow", "sleep", project(t, nil))
	for range 8 {
		s.Text("run_command", args{"command": "sleep 300", "background": true})
	}
	s.Fails(fault.Unavailable, "run_command", args{"command": "true", "background": true})
	s.Text("job_kill", args{"job_id": "job-1"})
	for range 30 {
		id := strings.TrimSuffix(strings.Fields(s.Text("run_command", args{"command": "true", "background": true}))[1], ";")
		s.Text("job_output", args{"job_id": id, "wait_seconds": 30})
	}
	s.Fails(fault.NotFound, "job_output", args{"job_id": "job-1"})
	servertest.Contains(t, s.Text("job_output", args{"job_id": "job-2"}), "still running")
}

func TestFinishedCallsKeepNoJob(t *testing.T) {
	s := start(t, project(t, nil))
	s.Text("run_command", args{"command": "echo unread", "background": true})
	for range 40 {
		s.Text("run_command", args{"command": "true", "timeout_seconds": 600})
	}
	servertest.Contains(t, s.Text("job_output", args{"job_id": "job-1", "wait_seconds": 30}), "unread")
}

func TestJobsBelongToTheirCaller(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "one"}, tokenfile.Token{Name: "two"})
	listener := servertest.Listen(t, servertest.Command(t, pkg, "--token-file", tokens, project(t, nil)))
	one, two := servertest.Host{}.Dial(t, listener, secrets["one"]), servertest.Host{}.Dial(t, listener, secrets["two"])
	one.Text("run_command", args{"command": "cat a.txt", "background": true})
	two.Fails(fault.NotFound, "job_output", args{"job_id": "job-1"})
	two.Fails(fault.NotFound, "job_kill", args{"job_id": "job-1"})
	servertest.Contains(t, one.Text("job_output", args{"job_id": "job-1", "wait_seconds": 30}), "alpha")
}
