//go:build !windows

package main_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestTapPassesAnyBytes(t *testing.T) {
	sent := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(sent) // never fails
	cmd := servertest.Command(t, "cmd/mcpkit", "tap", "--", "cat")
	cmd.Stdin = bytes.NewReader(sent)
	if got, err := cmd.Output(); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("%d bytes came back of %d: %v", len(got), len(sent), err)
	}
}

func TestTapEndsTheServerWithTheHost(t *testing.T) {
	for name, asHost := range map[string]func(tap *exec.Cmd) *exec.Cmd{
		"a signal": func(tap *exec.Cmd) *exec.Cmd { return tap },
		"the host's death": func(tap *exec.Cmd) *exec.Cmd {
			host := exec.Command("sh", append([]string{"-c", `"$@"; exit`, "sh"}, tap.Args...)...)
			host.Env = tap.Env
			return host
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := filepath.Join(t.TempDir(), "tap.log")
			logged := func(text string) func() bool {
				return func() bool {
					content, _ := os.ReadFile(log) // not there at first
					return strings.Contains(string(content), text)
				}
			}
			cmd := asHost(servertest.Command(t, "cmd/mcpkit", "tap", "--log", log, "--", "sh", "-c", "sleep 600 & echo ready >&2; wait"))
			// Every process inherits this pipe, so it ends when the last of them does.
			survivors, held, err := os.Pipe()
			if cmd.ExtraFiles = []*os.File{held}; err != nil || cmd.Start() != nil || held.Close() != nil {
				t.Fatal("cannot start the tap", err)
			}
			defer survivors.Close()
			servertest.Eventually(t, "the server's start", logged("stderr ready"))
			if err := cmd.Process.Signal(syscall.SIGTERM); err != nil || cmd.Wait() == nil {
				t.Fatal("the signal had no effect", err)
			}
			servertest.Eventually(t, "the transcript's end", logged("left open: 0"))
			if err := survivors.SetReadDeadline(time.Now().Add(servertest.Wait)); err != nil {
				t.Fatal(err)
			}
			if _, err := io.ReadAll(survivors); err != nil {
				t.Error("a process survived:", err)
			}
		})
	}
}
