// Package child runs a server so that whatever it starts ends with it. Start at
// [Start].
package child

import (
	"os"
	"os/exec"
	"time"
)

// grace is how long a process gets to end by itself, and then again when asked.
const grace = 2 * time.Second

// A Process is a running command and its descendants.
type Process struct {
	cmd    *exec.Cmd
	family family
	exited chan struct{}
}

// Start starts cmd. When it exits, the descendants that it left are killed.
func Start(cmd *exec.Cmd) (*Process, error) {
	cmd.WaitDelay = grace / 8 // a descendant may hold a pipe open
	family, err := startFamily(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, family: family, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // State tells how it went
		family.kill()
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// State waits for the process to end, and returns how it did.
func (p *Process) State() *os.ProcessState {
	<-p.exited
	return p.cmd.ProcessState
}

// Stop gives a process whose stdin was closed time to end, then terminates it.
func (p *Process) Stop() {
	if !p.endsInTime() {
		p.Terminate()
	}
}

// Terminate asks the process to end, kills it if it does not, and waits.
func (p *Process) Terminate() {
	select {
	case <-p.exited:
		return
	default:
		p.family.terminate()
	}
	if !p.endsInTime() {
		_ = p.cmd.Process.Kill() // it may have ended just now
		<-p.exited
	}
}

func (p *Process) endsInTime() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(grace):
		return false
	}
}
