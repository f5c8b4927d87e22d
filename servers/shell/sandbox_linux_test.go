package main

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// These tests allow an interpreter: the sandbox must hold alone.

func confined(t *testing.T, cmd *exec.Cmd) session {
	s := session{servertest.Host{}.Start(t, cmd), t}
	if !strings.Contains(s.Text("show_policy", nil), "Sandbox: enforced") {
		servertest.Missing(t, "a kernel with Landlock")
	}
	return s
}

func TestSandbox(t *testing.T) {
	servertest.Program(t, "bash")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	// Each attempt works under the flag beside it, and with the sandbox off.
	attempts := map[string]string{
		"cat a.txt; echo x > $TMPDIR/x; echo x > $HOME/x": "",
		"cat ../outside/secret.txt":                       "--read-only-dir",
		"ls ../outside":                                   "--read-only-dir",
		"echo x > new.txt":                                "--write",
		"chmod 600 a.txt":                                 "--write",
		"echo x > ../outside/new.txt":                     "never",
		"grep -aq " + secret + " /proc/$PPID/environ /proc/$PPID/task/*/environ": "never",
		fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", port):                       "--network",
		fmt.Sprintf("exec 3<>/dev/udp/127.0.0.1/%d", port):                       "--network",
	}
	for _, flag := range []string{"--sandbox=auto", "--write", "--network", "--read-only-dir", "--sandbox=off"} {
		root, option := project(t, nil), flag
		if flag == "--read-only-dir" {
			option += "=" + filepath.Join(root, "../outside")
		}
		cmd := servertest.Command(t, pkg, "--allow", "bash", option, root)
		cmd.Env = append(cmd.Env, "TOKEN="+secret)
		var s session
		if flag == "--sandbox=off" {
			s = session{servertest.Host{}.Start(t, cmd), t}
		} else {
			s = confined(t, cmd)
		}
		for script, needs := range attempts {
			text := s.Text("run_command", args{"command": "bash -e", "stdin": script})
			if worked := strings.HasSuffix(text, "[exit code 0]"); worked != (needs == "" || needs == flag || flag == "--sandbox=off") {
				t.Errorf("with %s, %s gave:\n%s", flag, script, text)
			}
		}
	}
}

func TestSandboxFollowsAReplacedRoot(t *testing.T) {
	root := project(t, nil)
	s := confined(t, servertest.Command(t, pkg, "--sandbox=auto", root))
	s.prints("ls", "a.txt\n")
	bash(t, filepath.Dir(root), "set -e; mv root old; mkdir root; touch root/new")
	s.prints("ls", "new\n")
}

func TestExamplePolicies(t *testing.T) {
	for name, c := range map[string]struct {
		program, command, want string
		files                  map[string]string
	}{
		"go": {"go", "go test ./...", "ok  \tdemo", map[string]string{
			"go.mod":    "module demo\n",
			"a_test.go": "package demo\nimport (\"os\"; \"testing\")\nfunc TestTemp(t *testing.T) { if os.WriteFile(t.TempDir()+\"/x\", nil, 0o600) != nil { t.Fail() } }\n",
		}},
		"node": {"npm", "npm test", "pass 1", map[string]string{
			"package.json": `{"scripts":{"test":"node --test"}}`, "a.test.js": `require("node:test")("adds", () => require("assert").equal(1 + 1, 2))`,
		}},
		"python": {"/usr/bin/python3", "python3 -m unittest", "Ran 1 test", map[string]string{
			"test_a.py": "import tempfile, unittest\nclass T(unittest.TestCase):\n  def test_temp(self): tempfile.TemporaryFile().close()\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			policy, _ := filepath.Abs("examples/" + name + ".yaml")
			cmd := servertest.Command(t, pkg, "--policy", policy, "--path", filepath.Dir(servertest.Program(t, c.program)), project(t, c.files))
			s := confined(t, cmd)
			s.Text("run_command", args{"command": c.command, "background": true})
			text := ""
			for !strings.Contains(text, "[exit code") && !strings.Contains(text, "[stopped") {
				text += s.Text("job_output", args{"job_id": "job-1", "wait_seconds": 40})
			}
			servertest.Contains(t, text, c.want, "[exit code 0]")
		})
	}
}
