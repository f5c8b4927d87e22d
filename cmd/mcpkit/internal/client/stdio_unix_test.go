//go:build !windows

package client

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const shakeHands = `read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2024-11-05"}}'; read -r _
`

func script(text string, args ...string) Target {
	return Target{Command: "sh", Args: append([]string{"-c", text, "sh"}, args...)}
}

func TestAServerWithoutTheHandshake(t *testing.T) {
	c := connectTo(t, script(`read -r _; echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no"}}'
		read -r _; echo '{"jsonrpc":"2.0","id":2,"result":{"supportedVersions":["2026-07-28"]}}'
		read -r line; echo '{"jsonrpc":"2.0","id":"p","method":"ping"}'; read -r pong
		echo "{\"jsonrpc\":\"2.0\",\"id\":3,\"result\":{\"new\":1e400,\"got\":[$line,$pong]}}"`), Options{})
	servertest.Contains(t, call(t, c, "a", ""), `"new":1e400`, `protocolVersion":"2026-07-28"`, `"id":"p","result":{}`)
}

func TestDeathFailsOpenCallsWithTheEndOfStderr(t *testing.T) {
	c := connectTo(t, script(shakeHands+"read -r _; seq 5000 >&2; echo last words >&2; exit 3"), Options{})
	_, err := c.CallTool(t.Context(), "a", nil, nil)
	<-c.Done()
	exit, ok := errors.AsType[*ExitError](err)
	if !ok || exit.Status != "exit status 3" || !strings.HasSuffix(exit.Stderr, "5000\nlast words") || len(exit.Stderr) > stderrTailBytes+3 {
		t.Errorf("got %v", err)
	}
}

func TestALineWithoutEndIsRefused(t *testing.T) {
	c := connectTo(t, script(shakeHands+"read -r _; exec cat /dev/zero"), Options{})
	if _, err := c.CallTool(t.Context(), "a", nil, nil); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}

func TestAStalledServerBlocksNoCallAndLeavesNoChild(t *testing.T) {
	t.Parallel()
	// Each process holds this pipe, so it ends when the last of them does.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() {
		held, err := os.Open(pipe)
		if err == nil {
			defer held.Close()
			_, err = io.ReadAll(held)
		}
		ended <- err
	}()
	c := connectTo(t, script(`exec 3>"$1"; trap '' TERM; sleep 600 &`+"\n"+shakeHands+"wait", pipe), Options{})
	for range 2 {
		ctx, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if _, err := c.CallTool(ctx, "a", jsontext.Value(`{"a":"`+strings.Repeat("x", 1<<20)+`"}`), nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		stop()
	}
	c.Close()
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(servertest.Wait):
		t.Error("a process survived")
	}
}
