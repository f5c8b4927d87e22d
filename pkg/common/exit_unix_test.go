//go:build unix

package common_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestEveryWayToEndRunsCleanUp(t *testing.T) {
	for name, end := range map[string]func(*servertest.Raw){
		"SIGTERM": func(s *servertest.Raw) { _ = s.Cmd.Process.Signal(syscall.SIGTERM) },
		"SIGINT":  func(s *servertest.Raw) { _ = s.Cmd.Process.Signal(syscall.SIGINT) },
		"closed stdout": func(s *servertest.Raw) {
			_ = s.Stdout.Close()
			s.Send(ping)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stopped := filepath.Join(t.TempDir(), "stopped")
			server := startRaw(t, "--on-stop", stopped)
			servertest.Contains(t, server.Ask(servertest.CallLine(1, "hang", "{}", withProgress)), "hanging")
			end(server)
			if code := server.ExitCode(); code != 0 || !exists(stopped) {
				t.Errorf("exit status %d, cleaned up: %v", code, exists(stopped))
			}
		})
	}
}

func TestExitsWhenItsParentDies(t *testing.T) {
	t.Parallel()
	stopped := filepath.Join(t.TempDir(), "stopped")
	// The pipe is the test's own, so that it stays open when the shell has gone.
	stdin, keep, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	defer keep.Close()
	host := exec.Command(servertest.Program(t, "sh"), "-c", `"$0" --on-stop "$1" <&3; :`, servertest.Binary(t, fixture), stopped)
	host.ExtraFiles = []*os.File{stdin}
	server := servertest.StartRaw(t, host)
	server.Stdin = keep
	expectQuiet(t, server)
	_ = host.Process.Kill()
	servertest.Eventually(t, "the server stops", func() bool { return exists(stopped) })
}

func TestOnATerminalItSaysHowToWireIn(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		servertest.Missing(t, "a pseudo-terminal")
	}
	defer terminal.Close()
	var stderr servertest.Output
	cmd := servertest.Command(t, fixture)
	cmd.Stdin, cmd.Stderr = terminal, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	servertest.Eventually(t, "the hint ends", func() bool { return strings.Contains(stderr.String(), "Ctrl-C") })
	_ = cmd.Process.Signal(syscall.SIGINT)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	servertest.Contains(t, stderr.String(), "mcpServers", cmd.Path, "mcpkit install fixture")
}
