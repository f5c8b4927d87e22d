//go:build slow && linux

// Package soak looks for growth over many calls; `make test-soak` runs it.
package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/test/tour"
)

const (
	calls = 100_000
	// settleTime lets idle connections and finished jobs go.
	settleTime = 3 * time.Second
)

type usage struct{ residentMiB, descriptors, children, goroutines int }

// After a tenth of the calls and after all of them, a server holds about the same.
func TestNothingGrows(t *testing.T) {
	tour.Each(t, func(t *testing.T, stop tour.Stop) {
		early, late := usageAfter(t, stop, calls/10), usageAfter(t, stop, calls)
		t.Logf("after %d calls %+v, after %d %+v", calls/10, early, calls, late)
		if late.residentMiB > early.residentMiB+8 || late.descriptors > early.descriptors+2 || late.children > early.children || late.goroutines > early.goroutines+4 {
			t.Error("it grew")
		}
	})
}

// usageAfter ends the server, since only then does Go list its goroutines.
func usageAfter(t *testing.T, stop tour.Stop, n int) usage {
	server := servertest.StartRaw(t, stop.Command(t, "--log-level", "error"))
	server.Initialize(servertest.Handshake, "{}")
	for i := range n {
		call := stop.Calls[i%len(stop.Calls)]
		if reply := server.Ask(servertest.CallLine(i, call.Tool, call.JSON())); !strings.Contains(reply, call.Want) {
			t.Fatalf("call %d, of %s: %.500s", i, call.Tool, reply)
		}
	}
	time.Sleep(settleTime)

	proc := fmt.Sprint("/proc/", server.Cmd.Process.Pid)
	status, _ := os.ReadFile(proc + "/status")
	descriptors, err := os.ReadDir(proc + "/fd")
	if err != nil {
		t.Fatal(err)
	}
	kib, _ := strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))
	u := usage{residentMiB: kib >> 10, descriptors: len(descriptors)}
	processes, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range processes {
		if other, _ := os.ReadFile(path); strings.Contains(string(other), fmt.Sprintf("PPid:\t%d\n", server.Cmd.Process.Pid)) {
			u.children++
		}
	}
	_ = server.Cmd.Process.Signal(syscall.SIGQUIT)
	server.ExitCode()
	if u.goroutines = strings.Count(server.Stderr.String(), "\ngoroutine "); u.goroutines == 0 {
		t.Fatal("the server listed no goroutines")
	}
	return u
}
