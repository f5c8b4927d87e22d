package servertest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// ModernMeta is the _meta member of a request in revision 2026-07-28.
const ModernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

// Raw talks to a server line by line, for what no SDK would send.
type Raw struct {
	Cmd    *exec.Cmd
	Stdin  io.WriteCloser
	Stdout io.Closer
	Stderr *Output
	t      testing.TB
	lines  chan string
	exited chan struct{}
}

// StartRaw runs cmd, usually from [Command], and sends nothing.
func StartRaw(t testing.TB, cmd *exec.Cmd) *Raw {
	t.Helper()
	r := &Raw{Cmd: cmd, t: t, Stderr: watchStderr(t, cmd), lines: make(chan string, 1<<14), exited: make(chan struct{})}
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer childEnd.Close()
	r.Stdout, cmd.Stdout = stdout, childEnd
	if r.Stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(r.lines)
		for in := bufio.NewReader(stdout); ; {
			line, err := in.ReadString('\n')
			if err != nil {
				return
			}
			r.lines <- line[:len(line)-1]
		}
	}()
	go func() {
		_ = cmd.Wait() // ExitCode reports it
		close(r.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-r.exited
		_ = stdout.Close()
	})
	return r
}

// Send writes each line.
func (r *Raw) Send(lines ...string) {
	r.t.Helper()
	for _, line := range lines {
		if _, err := io.WriteString(r.Stdin, line+"\n"); err != nil {
			r.t.Fatalf("writing to the server: %v", err)
		}
	}
}

// Next returns the server's next line, which must be JSON, or "" at the end.
func (r *Raw) Next() string {
	r.t.Helper()
	select {
	case line, open := <-r.lines:
		if open && !json.Valid([]byte(line)) {
			r.t.Fatalf("stdout has a line that is not JSON: %.500q", line)
		}
		return line
	case <-time.After(Wait):
		r.t.Fatal("the server sent nothing")
		return ""
	}
}

// Ask sends a line and returns the next.
func (r *Raw) Ask(line string) string {
	r.t.Helper()
	r.Send(line)
	return r.Next()
}

// Initialize shakes hands, declaring capabilities such as "{}", and returns the reply.
func (r *Raw) Initialize(revision, capabilities string) string {
	r.t.Helper()
	reply := r.Ask(fmt.Sprintf(`{"jsonrpc":"2.0","id":"init","method":"initialize","params":`+
		`{"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"raw","version":"1"}}}`, revision, capabilities))
	r.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return reply
}

// ExitCode waits for the server to end.
func (r *Raw) ExitCode() int {
	r.t.Helper()
	select {
	case <-r.exited:
	case <-time.After(Wait):
		r.t.Fatal("the server did not exit")
	}
	return r.Cmd.ProcessState.ExitCode()
}

// CallLine returns a tools/call request. extra are further members of its params.
func CallLine(id int, tool, arguments string, extra ...string) string {
	for _, member := range extra {
		arguments += "," + member
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

// PeakMemory returns the most bytes that a running process has held, or skips
// where there is no /proc.
func PeakMemory(t testing.TB, pid int) int64 {
	t.Helper()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		Missing(t, "/proc to measure memory")
		return 0
	}
	kib, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return kib << 10
}
