// Package tap stands between a host and a server and writes down what passes.
// Start at [Tap.Run]. The bytes are only copied on their way: a recorder reads
// them later, in batches, and makes the transcript.
package tap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/child"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/secret"
)

// stderrTime is how long a host that does not read stderr can delay the end.
const stderrTime = time.Second

// A Tap has the host's streams, and a log.
type Tap struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Log            io.Writer
	// Full logs long messages whole.
	Full bool
}

// Run runs the server until it has ended and its output is passed on, or until
// ctx ends, which terminates it. It returns the server's exit status.
func (t Tap) Run(ctx context.Context, cmd *exec.Cmd) (status int, err error) {
	secrets := new(secret.Masker)
	secrets.AddEntry(hostconfig.Entry{Args: cmd.Args[1:]})
	secrets.AddEnviron(cmd.Environ())
	r := startRecorder(t.Log, t.Full, secrets.Mask, func(err error) { fmt.Fprintln(t.Stderr, "mcpkit: cannot write the transcript:", err) })
	defer r.stop()
	dir, _ := os.Getwd() // only to be shown
	r.note("%s: starting %q in %s", time.Now().Format("2006-01-02 -07:00"), cmd.Args, dir)

	serverIn, toServer, inErr := os.Pipe()
	fromServer, serverOut, outErr := os.Pipe()
	fromStderr, serverErr, errErr := os.Pipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return 0, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = serverIn, serverOut, serverErr
	server, err := child.Start(cmd)
	if err = errors.Join(err, serverIn.Close(), serverOut.Close(), serverErr.Close()); err != nil {
		r.note("cannot start the server: %v", err)
		return 0, fmt.Errorf("cannot start the server: %w", err)
	}
	fromServer.Fd() // makes reads wait in the kernel, which wakes sooner than Go's poller

	// When one side of a stream is gone the other is closed, as it would be without the tap.
	stdoutDone, stderrDone := make(chan struct{}), make(chan struct{})
	go func() {
		defer toServer.Close()
		if r.pass(toServer, t.Stdin, host) == nil {
			r.note("the host closed stdin")
		}
	}()
	go func() {
		defer close(stdoutDone)
		defer fromServer.Close()
		if r.pass(t.Stdout, fromServer, stdout) != nil {
			r.note("the host closed stdout")
		}
	}()
	go func() {
		defer close(stderrDone)
		defer fromStderr.Close()
		_ = r.pass(t.Stderr, fromStderr, stderr) // the server finds out
	}()

	select {
	case <-server.Exited():
	case <-ctx.Done():
		r.note("stopping the server: %v", context.Cause(ctx))
		server.Terminate()
	}
	select {
	case <-stdoutDone:
	case <-ctx.Done():
	}
	select {
	case <-stderrDone:
	case <-time.After(stderrTime):
	}
	state := server.State()
	r.note("the server ended (%s)", state)
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return state.ExitCode(), nil
}

// pass copies a stream to its end, and returns any error in writing it.
func (r *recorder) pass(to io.Writer, from io.Reader, source source) (err error) {
	buffer := make([]byte, 64<<10)
	for open := true; open && err == nil; {
		n, ended := from.Read(buffer)
		if open = ended == nil; n > 0 {
			r.record(source, buffer[:n]) // first, so that no reply is recorded before its request
			_, err = to.Write(buffer[:n])
		}
	}
	r.record(source, nil)
	return err
}
