//go:build !windows

package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// termGrace lets a program remove its lock files before it is killed.
const termGrace = 300 * time.Millisecond

// markName is the variable that tells which command a process came from.
const markName = "MCP_SHELL_COMMAND"

// watchdogScript outlives a server that is killed. Its input closes when the
// server dies, and descriptor 3 then lists the process groups to end. Unlike
// Pdeathsig, this works on macOS and reaches grandchildren.
//
// Where there is a /proc, it also ends what carries this server's mark: a
// process that left its group, or that started too late to be listed.
const watchdogScript = `read -r _; read -r groups <&3
for group in $groups; do kill -s KILL -- "-$group"; done
for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do pid=${file#/proc/}; kill -s KILL -- "-${pid%/*}" "${pid%/*}"; done
rm -rf -- "$0"`

// A tracker gives each command a session of its own.
type tracker struct {
	// starting is held for reading from a fork until the child is in live.
	starting sync.RWMutex
	// lifeline is never written; it only has to stay open.
	lifeline, list *os.File
	// markPrefix starts the mark of each of this server's commands.
	markPrefix string

	mu sync.Mutex
	// live maps each running command's process id to its mark.
	live  map[int]string
	count int
}

func newTracker(temp string) (*tracker, error) {
	list, err := os.CreateTemp(temp, "")
	if err == nil {
		err = os.Remove(list.Name())
	}
	if err != nil {
		return nil, err
	}
	input, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	markPrefix := markName + "=" + rand.Text() + "-"
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, temp, markPrefix)
	watchdog.Stdin, watchdog.ExtraFiles, watchdog.Env, watchdog.Dir = input, []*os.File{list}, []string{"PATH=/usr/bin:/bin"}, "/"
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	t := &tracker{lifeline: lifeline, list: list, markPrefix: markPrefix, live: map[int]string{}}
	t.adoptOrphans()
	return t, watchdog.Start()
}

func (t *tracker) start(cmd *exec.Cmd, j jail) (tree, error) {
	t.mu.Lock()
	t.count++
	mark := t.markPrefix + strconv.Itoa(t.count)
	t.mu.Unlock()
	cmd.Env, cmd.SysProcAttr = append(cmd.Env, mark), &syscall.SysProcAttr{Setsid: true}

	t.starting.RLock()
	defer t.starting.RUnlock()
	if err := j.start(cmd); err != nil {
		return tree{}, err
	}
	t.update(func() { t.live[cmd.Process.Pid] = mark })
	return tree{t, cmd.Process.Pid}, nil
}

// update changes the live commands and tells the watchdog, without waking it.
func (t *tracker) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	var line []byte
	for pid := range t.live {
		line = fmt.Appendf(line, "%d ", pid)
	}
	_, _ = t.list.WriteAt(append(line, '\n'), 0) // a full disk must not stop commands
}

// A tree is a command's process group.
type tree struct {
	tracker *tracker
	pid     int
}

func (t tree) interrupt(exited <-chan struct{}) {
	_ = syscall.Kill(-t.pid, syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(termGrace):
		_ = syscall.Kill(-t.pid, syscall.SIGKILL)
	}
}

func (t tree) end() {
	_ = syscall.Kill(-t.pid, syscall.SIGKILL)
	t.tracker.update(func() { delete(t.tracker.live, t.pid) })
	t.tracker.sweep()
}

func exitStatus(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
