package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/mcpkit/mcpkit/servers/shell/internal/programs"
)

func detect([2]Grants) (func(Grants) jail, Report) {
	return nil, Report{Mechanism: "on Windows a Job Object ends each process tree, and confines nothing"}
}

func limitMemory(int) {}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

// A tracker puts each command in a Job Object, which ends its processes when
// the last handle closes, also if the server is killed.
type tracker struct{ resume *windows.LazyProc }

func newTracker(string) (*tracker, error) {
	resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	return &tracker{resume}, resume.Find()
}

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
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return tree{}, err
	}
	started := tree{sync.OnceFunc(func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	})}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil { // suspended, it cannot start a child before it is in the job
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line, CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
		err = j.start(cmd)
	}
	if err == nil {
		if err = t.release(cmd.Process, job); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		started.end()
	}
	return started, err
}

func (t *tracker) release(process *os.Process, job windows.Handle) (err error) {
	handleErr := process.WithHandle(func(handle uintptr) {
		if err = windows.AssignProcessToJobObject(job, windows.Handle(handle)); err == nil {
			if status, _, _ := t.resume.Call(handle); status != 0 {
				err = windows.NTStatus(status)
			}
		}
	})
	return errors.Join(handleErr, err)
}

// A tree is a command's Job Object.
type tree struct{ end func() }

func (t tree) interrupt(<-chan struct{}) { t.end() }
