package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// A server is a running MCP server. Its client does as little as it can, so
// that the times are the server's.
type server struct {
	b      *testing.B
	name   string
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	lastID int
}

// ours returns the command of one of our servers.
func ours(b *testing.B, name string, args ...string) *exec.Cmd {
	return servertest.Command(b, "servers/"+name, args...)
}

// peerFile returns the path of a file in a package that install.sh installed.
func peerFile(b *testing.B, pkg, file string) string {
	path := filepath.Join(os.Getenv("MCPKIT_TOOLS"), filepath.Base(pkg), "node_modules", pkg, file)
	if _, err := os.Stat(path); err != nil {
		b.Fatalf("%v; run this through make bench", err)
	}
	return path
}

// peer returns the command of a Node peer, with a throw-away home.
func peer(b *testing.B, pkg, script string, args ...string) *exec.Cmd {
	cmd := exec.Command("node", append([]string{peerFile(b, pkg, script)}, args...)...)
	cmd.Dir, cmd.Env = b.TempDir(), servertest.Env(b.TempDir())
	return cmd
}

// start runs cmd and shakes hands. The server ends with the benchmark.
func start(b *testing.B, name string, cmd *exec.Cmd) *server {
	b.Helper()
	in, err := cmd.StdinPipe()
	if err != nil {
		b.Fatal(err)
	}
	out, childEnd, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	defer childEnd.Close()
	out.Fd() // makes reads block in the kernel, not in Go's poller
	cmd.Stdout, cmd.Stderr = childEnd, io.Discard
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	s := &server{b: b, name: name, cmd: cmd, in: in, out: bufio.NewReaderSize(out, 1<<20)}
	b.Cleanup(func() { s.stop(); _ = out.Close() })
	s.request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s
}

func (s *server) stop() {
	if s.cmd.ProcessState == nil {
		_ = s.in.Close()
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		_ = s.cmd.Wait() // peers exit in many ways
	}
}

// request returns the reply's line and the time that it took.
func (s *server) request(method, params string) ([]byte, time.Duration) {
	s.lastID++
	line := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
	started := time.Now()
	_, err := s.in.Write(line)
	for err == nil {
		line, err = s.out.ReadBytes('\n')
		took := time.Since(started)
		if err == nil && !bytes.Contains(line[:min(len(line), 40)], []byte(`"method":`)) {
			return line, took
		}
	}
	s.b.Fatalf("%s: %v", s.name, err)
	return nil, 0
}

func (s *server) peak() int64 { return servertest.PeakMemory(s.b, s.cmd.Process.Pid) }

// calling returns the side that calls a tool, whose text must hold each of wants.
func (s *server) calling(tool string, args servertest.Args, wants ...string) side {
	encoded, err := json.Marshal(args)
	if err != nil {
		s.b.Fatal(err)
	}
	params := fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, encoded)
	return side{
		name:  s.name,
		run:   func() ([]byte, time.Duration) { return s.request("tools/call", params) },
		check: func(reply []byte) { servertest.Contains(s.b, textOf(s.b, reply), wants...) },
		peak:  s.peak,
	}
}

// textOf returns the text of a reply that must be a success.
func textOf(b *testing.B, reply []byte) string {
	var message struct {
		Result *struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if err := json.Unmarshal(reply, &message); err != nil || message.Result == nil || message.Result.IsError {
		b.Fatalf("the call failed: %.1000s", reply)
	}
	var text strings.Builder
	for _, block := range message.Result.Content {
		text.WriteString(block.Text)
	}
	return text.String()
}

// launching returns the side that starts a server and lists its tools.
func launching(b *testing.B, name string, command func() *exec.Cmd, wantTool string) side {
	var peak int64
	return side{
		name: name,
		run: func() ([]byte, time.Duration) {
			cmd := command()
			started := time.Now()
			s := start(b, name, cmd)
			reply, _ := s.request("tools/list", "{}")
			took := time.Since(started)
			peak = max(peak, s.peak())
			s.stop()
			return reply, took
		},
		check: func(reply []byte) { servertest.Contains(b, string(reply), `"`+wantTool+`"`) },
		peak:  func() int64 { return peak },
	}
}

// running returns the side that runs a program, whose output must hold each of wants.
func running(b *testing.B, name string, command func() *exec.Cmd, wants ...string) side {
	return side{
		name: name,
		run: func() ([]byte, time.Duration) {
			cmd := command()
			started := time.Now()
			out, err := cmd.Output()
			if err != nil {
				b.Fatalf("%s: %v", name, err)
			}
			return out, time.Since(started)
		},
		check: func(out []byte) { servertest.Contains(b, string(out), wants...) },
	}
}
