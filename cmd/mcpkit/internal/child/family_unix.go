//go:build !windows

package child

import (
	"os/exec"
	"syscall"
)

// A family is a process group. Signalling one that is empty fails harmlessly.
type family int

func startFamily(cmd *exec.Cmd) (family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return family(cmd.Process.Pid), nil
}

func (f family) terminate() { _ = syscall.Kill(-int(f), syscall.SIGTERM) }

func (f family) kill() { _ = syscall.Kill(-int(f), syscall.SIGKILL) }
