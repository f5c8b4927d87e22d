package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/mcpkit/mcpkit/internal/jobobject"
	"github.com/mcpkit/mcpkit/servers/shell/internal/programs"
)

func detect([2]Grants) (func(Grants) jail, Report) {
	return nil, Report{Mechanism: "on Windows a Job Object ends each process tree, and confines nothing"}
}

func limitMemory(int) {}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

// A tracker puts each command in a Job Object.
type tracker struct{}

func newTracker(string) (*tracker, error) { return &tracker{}, nil }

func (t *tracker) start(cmd *exec.Cmd, j jail) (tree, error) {
	line, batch, err := programs.WindowsLine(cmd.Path, cmd.Args[1:])
	if err == nil && batch {
		var system string
		system, err = windows.GetSystemDirectory()
		cmd.Path = filepath.Join(system, "cmd.exe")
	}
	if err != nil {
		return tree{}, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line, CreationFlags: windows.CREATE_NO_WINDOW}
	end, err := jobobject.Start(cmd, j.start)
	return tree{end}, err
}

// A tree is a command's Job Object.
type tree struct{ end func() }

func (t tree) interrupt(<-chan struct{}) { t.end() }
