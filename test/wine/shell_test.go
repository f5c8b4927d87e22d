//go:build slow && linux

package wine

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// startShell allows probe.exe, and wrapper.cmd, which passes its arguments on to it.
func startShell(t *testing.T) (s *servertest.Session, root string) {
	t.Helper()
	probe, err := os.ReadFile(program(t, "test/wine/probe"))
	if err != nil {
		t.Fatal(err)
	}
	tools := servertest.Tree(t, map[string]string{"my tools/probe.exe": string(probe), "my tools/wrapper.cmd": "@\"%~dp0probe.exe\" %*\r\n"})
	root = servertest.Tree(t, map[string]string{"a.txt": "", ".env": "KEY=private"})
	return start(t, "shell", onZ(root), "--write", "--path", onZ(tools)+`\my tools`, "--allow", "probe", "--allow", "wrapper"), root
}

func line(command string) args { return args{"command": command} }

func TestShellWithoutGitForWindows(t *testing.T) {
	s, _ := startShell(t)
	servertest.Contains(t, s.Text("run_command", line("echo *.txt && pwd")), "a.txt", "Z:")
	servertest.Contains(t, s.Text("show_policy", nil), "Job Object")
	// System32 has a find.exe, which is another program.
	servertest.Contains(t, s.Fails(fault.NotFound, "run_command", line("find . -name a.txt")), "Git for Windows")
	for _, command := range []string{"cmd /c dir", "echo x < .ENV", "echo x > ../x"} {
		s.Fails(fault.Denied, "run_command", line(command))
	}
}

func TestPATHEXTAndQuoting(t *testing.T) {
	s, _ := startShell(t)
	servertest.Contains(t, s.Text("run_command", line(`probe 'a b' 'q"uote' '' 'x&y' '%PATH%' 'end\'`)), `["a b" "q\"uote" "" "x&y" "%PATH%" "end\\"]`)
	servertest.Contains(t, s.Text("run_command", line(`wrapper 'a b' k=v,w 'end \'`)), `["a b" "k=v,w" "end \\"]`)
	for _, argument := range []string{`'x&probe injected'`, `'%PATH%'`, `'q"uote'`, `'a^b'`, "'two\nlines'"} {
		refusal := s.Call("run_command", line("wrapper "+argument)).Text
		servertest.Contains(t, refusal, "denied: ", "is a batch file")
		servertest.Lacks(t, refusal, `["`)
	}
}

func TestJobObjectEndsTheTree(t *testing.T) {
	for name, end := range map[string]func(*servertest.Session){
		"job_kill":        func(s *servertest.Session) { s.Text("job_kill", args{"job_id": "job-1"}) },
		"a killed server": func(s *servertest.Session) { _ = s.Cmd.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			s, root := startShell(t)
			beats := func() int64 {
				info, err := os.Stat(filepath.Join(root, "beats"))
				if err != nil {
					return 0
				}
				return info.Size()
			}
			s.Text("run_command", args{"command": "probe spawn beats", "background": true})
			servertest.Eventually(t, "the grandchild runs", func() bool { return beats() > 3 })
			end(s)
			servertest.Eventually(t, "the grandchild has ended", func() bool {
				before := beats()
				time.Sleep(time.Second)
				return beats() == before
			})
		})
	}
}
