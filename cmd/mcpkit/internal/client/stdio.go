package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/child"
)

const (
	// stderrTailBytes is how much of a server's stderr an [ExitError] keeps.
	stderrTailBytes = 2048
	// drainTime is how long a server's last output may take after it has ended.
	drainTime = 500 * time.Millisecond
)

// An ExitError says that the server's process has ended.
type ExitError struct {
	// Status is such as "exit status 1".
	Status string
	// Stderr is the end of what it wrote there, in whole lines if there are several.
	Stderr string
}

func (e *ExitError) Error() string {
	return withStderr(fmt.Errorf("the server ended (%s)", e.Status), e.Stderr).Error()
}

func withStderr(err error, stderr string) error {
	if stderr == "" {
		return err
	}
	return fmt.Errorf("%w. Its stderr ends with:\n%s", err, stderr)
}

// A stdioLink is a child process. mcp-go's own transport drops stray lines and
// the exit status, leaves descendants behind, and decodes each message twice.
type stdioLink struct {
	client  *Client
	process *child.Process
	// stderr may be read once the process has ended.
	stderr *tail
	// outbox feeds the one writer, so a server that does not read blocks no
	// request past its context.
	outbox chan []byte

	mu      sync.Mutex
	waiting map[int64]chan<- Message
}

func startStdio(c *Client, target Target) (link, error) {
	cmd := exec.Command(target.Command, target.Args...)
	stdout, serverEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer serverEnd.Close()
	stderr := &tail{copy: c.options.Stderr}
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = target.Env, target.Dir, serverEnd, stderr
	l := &stdioLink{client: c, stderr: stderr, outbox: make(chan []byte), waiting: map[int64]chan<- Message{}}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		l.process, err = child.Start(cmd)
	}
	if err != nil {
		_ = stdout.Close()
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	go l.write(stdin)
	drained := make(chan struct{})
	go func() {
		l.read(bufio.NewReaderSize(stdout, 64<<10))
		close(drained)
		l.process.Stop() // without stdout it is of no use
	}()
	go func() {
		state := l.process.State()
		select {
		case <-drained:
		case <-time.After(drainTime):
		}
		c.die(&ExitError{Status: state.String(), Stderr: stderr.String()})
		_ = stdout.Close()
	}()
	return l, nil
}

func (l *stdioLink) request(ctx context.Context, id int64, method string, params jsontext.Value) (jsontext.Value, error) {
	replies := make(chan Message, 1)
	l.mu.Lock()
	l.waiting[id] = replies
	l.mu.Unlock()
	defer l.claim(id)

	head := strconv.AppendInt(append(make([]byte, 0, len(method)+len(params)+64), `{"jsonrpc":"2.0","id":`...), id, 10)
	if err := l.send(ctx, appendCall(head, method, params)); err != nil {
		return nil, err
	}
	var reply Message
	select {
	case reply = <-replies:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.client.Done():
		if len(replies) == 0 {
			return nil, l.client.Err()
		}
		reply = <-replies
	}
	if reply.Error != nil {
		return nil, reply.Error
	}
	return reply.Result, nil
}

// claim returns where the reply to a request goes, once, or nil.
func (l *stdioLink) claim(id int64) chan<- Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	replies := l.waiting[id]
	delete(l.waiting, id)
	return replies
}

func (l *stdioLink) notify(ctx context.Context, method string, params jsontext.Value) error {
	return l.send(ctx, appendCall([]byte(`{"jsonrpc":"2.0"`), method, params))
}

func appendCall(head []byte, method string, params jsontext.Value) []byte {
	line, _ := jsontext.AppendQuote(append(head, `,"method":`...), method) // mends broken UTF-8
	if params != nil {
		line = append(append(line, `,"params":`...), params...)
	}
	return append(line, "}\n"...)
}

func (l *stdioLink) send(ctx context.Context, line []byte) error {
	select {
	case l.outbox <- line:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-l.client.Done():
		return l.client.Err()
	}
}

func (l *stdioLink) write(stdin io.WriteCloser) {
	defer stdin.Close()
	for {
		select {
		case line := <-l.outbox:
			if _, err := stdin.Write(line); err != nil {
				l.process.Stop() // its end then fails the open requests
				return
			}
		case <-l.client.Done():
			return
		}
	}
}

func (l *stdioLink) read(stdout *bufio.Reader) {
	var start []byte // of a line that is longer than the buffer
	for {
		line, err := stdout.ReadSlice('\n')
		if unfinished := errors.Is(err, bufio.ErrBufferFull); unfinished || start != nil {
			if start = append(start, line...); len(start) > MaxMessageBytes {
				l.client.die(fmt.Errorf("the server sent a message over the limit of %d MiB", MaxMessageBytes>>20))
				return
			} else if unfinished {
				continue
			}
			line, start = start, nil
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			l.receive(line)
		}
		if err != nil {
			return
		}
	}
}

func (l *stdioLink) receive(line []byte) {
	messages := ParseLine(line)
	if len(messages) == 0 && l.client.options.OnStray != nil {
		l.client.options.OnStray(string(line))
	}
	for _, m := range messages {
		switch {
		case m.Method == "":
			if replies := l.claim(number(m.ID)); replies != nil {
				m.Result = oneLine(m.Result)
				replies <- m
			}
		case m.ID == nil:
			l.client.notified(m.Method, m.Params)
		default:
			go l.answer(m)
		}
	}
}

// answer replies to a request from the server.
func (l *stdioLink) answer(request Message) {
	answer := fmt.Sprintf(`"error":{"code":%d,"message":%q}`, mcp.METHOD_NOT_FOUND, notOffered)
	if request.Method == string(mcp.MethodPing) {
		answer = `"result":{}`
	}
	ctx, stop := context.WithTimeout(l.client.life, farewellTime)
	defer stop()
	_ = l.send(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)) // it is not reading
}

func (l *stdioLink) speak(string) {}

func (l *stdioLink) close() { l.process.Stop() }

// A tail keeps the end of a stream, and passes all of it on to copy.
type tail struct {
	copy io.Writer
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.copy != nil {
		_, _ = t.copy.Write(p) // the server must not stall on our log
	}
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - stderrTailBytes; extra > 0 {
		t.kept, t.cut = t.kept[:copy(t.kept, t.kept[extra:])], true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := strings.TrimSpace(string(t.kept))
	if t.cut { // at a word at least, since part of a secret would escape masking
		at := strings.IndexByte(text, '\n')
		if at < 0 {
			at = strings.IndexByte(text+" ", ' ')
		}
		text = "..." + text[at:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
