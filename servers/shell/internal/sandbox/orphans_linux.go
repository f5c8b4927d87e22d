package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxPresetMemory keeps a runaway jq or sort from taking the machine.
	maxPresetMemory = 2 << 30
	// sweepTime bounds the wait for a killed process that is stuck in the kernel.
	sweepTime = time.Second
)

// adoptOrphans makes the server the parent of each descendant that loses its
// own, so one that left its process group with setsid can still be found.
func (t *tracker) adoptOrphans() {
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil {
		go func() {
			for range time.Tick(time.Second) { // reaps what a long job leaves behind
				t.sweep()
			}
		}()
	}
}

// sweep kills the orphans of the commands that have ended. Their children
// become orphans in turn, so it repeats.
func (t *tracker) sweep() {
	for deadline := time.Now().Add(sweepTime); len(t.strays()) > 0 && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		t.starting.Lock() // a command that is just starting looks like a stray
		for _, pid := range t.strays() {
			_ = unix.Kill(pid, unix.SIGKILL)
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		}
		t.starting.Unlock()
	}
}

// strays returns the adopted processes that belong to no running command.
func (t *tracker) strays() (pids []int) {
	// The kernel hands orphans to the main thread.
	children, _ := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid()))
	own, _ := unix.Getsid(0)
	t.mu.Lock()
	defer t.mu.Unlock()
	for field := range strings.FieldsSeq(string(children)) {
		pid, _ := strconv.Atoi(field)
		session, err := unix.Getsid(pid)
		switch {
		case err != nil || session == own || t.live[pid] != "": // no command can join the server's session
		case t.live[session] != "" || t.marked(pid):
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		default:
			pids = append(pids, pid)
		}
	}
	return pids
}

func (t *tracker) marked(pid int) bool {
	environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	for _, mark := range t.live {
		if strings.Contains(string(environ), mark+"\x00") {
			return true
		}
	}
	return false
}

func limitMemory(pid int) {
	_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: maxPresetMemory, Max: maxPresetMemory}, nil) // it may have ended
}
