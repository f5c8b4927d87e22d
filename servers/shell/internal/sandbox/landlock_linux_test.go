package sandbox

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// TestOlderKernels uses only the rights of each earlier Landlock version.
func TestOlderKernels(t *testing.T) {
	newest, err := ll.LandlockGetABIVersion()
	if err != nil {
		servertest.Missing(t, "a kernel with Landlock")
	}
	python := servertest.Program(t, "/usr/bin/python3")
	dir := servertest.Tree(t, map[string]string{"root/a": "a", "temp/": "", "outside": "b"})
	t.Chdir(dir) // a socket's path must be short
	listener, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, abi := range []int{1, 3, 4, newest} {
		j := &landlockJail{abi: min(abi, newest), grants: Grants{Read: []string{filepath.Join(dir, "root")}, Write: []string{filepath.Join(dir, "temp")}, Network: true}}
		for code, works := range map[string]bool{
			"open('root/a'); open('temp/x', 'w'); socket.socketpair(); socket.socket()": true,
			"open('outside')": false, "open('root/a', 'a')": false, "os.truncate('outside', 0)": false, "os.utime('outside')": false,
			"socket.socket(socket.AF_UNIX).connect('socket')": false,
		} {
			cmd := exec.Command(python, "-IS", "-c", "import os, _socket as socket; "+code)
			if err := j.start(cmd); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Wait(); (err == nil) != works {
				t.Errorf("version %d: %s: %v", abi, code, err)
			}
		}
	}
	if _, err := os.ReadFile("outside"); err != nil {
		t.Errorf("the server itself is confined: %v", err)
	}
}
