package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test's binary stand in for a child.
func TestMain(m *testing.M) {
	switch os.Getenv("CHILD") {
	case "parent":
		self, _ := os.Executable()
		child := exec.Command(self)
		child.Env, child.Stdout = append(os.Environ(), "CHILD=sleeper"), os.Stdout
		_ = child.Run()
	case "sleeper":
		fmt.Print("!")
		time.Sleep(time.Hour)
	case "args":
		fmt.Printf("%q", os.Args[1:])
	default:
		m.Run()
	}
}

func startChild(t *testing.T, role, path string, args ...string) (*Process, io.Reader) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	null, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	s := New(Config{})
	t.Cleanup(s.Close)
	process, err := s.Start(Command{Path: path, Args: args, Env: []string{"CHILD=" + role}, Files: [3]*os.File{null, w, w}})
	if err != nil {
		t.Fatal(err)
	}
	return process, r
}

func TestJobObjectEndsTheTree(t *testing.T) {
	self, _ := os.Executable()
	process, output := startChild(t, "parent", self)
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	process.Wait(ctx)
	timer := time.AfterFunc(30*time.Second, func() { panic("the grandchild still holds the pipe") })
	defer timer.Stop()
	_, _ = io.Copy(io.Discard, output)
}

func TestBatchFileGetsItsArguments(t *testing.T) {
	self, _ := os.Executable()
	batch := filepath.Join(os.TempDir(), fmt.Sprintf("with space %d.cmd", os.Getpid()))
	if err := os.WriteFile(batch, []byte("@\""+self+"\" %*\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Remove(batch) }()
	args := []string{"run", "a b", `c d\`, "", "--x=1"}
	process, output := startChild(t, "args", batch, args...)
	got, _ := io.ReadAll(output)
	if status := process.Wait(t.Context()); status != 0 || strings.TrimSpace(string(got)) != fmt.Sprintf("%q", args) {
		t.Errorf("status %d: %s", status, got)
	}
}
