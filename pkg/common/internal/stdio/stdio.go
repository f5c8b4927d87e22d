// Package stdio serves one client over a pair of streams. Start at [Serve].
//
// mcp-go's own loop cancels open calls at EOF, has no size limit, reorders
// progress, answers cancelled requests and stops under a burst. This one
// frames and schedules messages, and leaves their meaning to mcp-go.
package stdio

import (
	"bufio"
	"context"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// exitGrace is how long cancelled handlers get to clean up.
const exitGrace = 2 * time.Second

// A CallFunc serves a tools/call request without mcp-go, which decodes a call
// four times and encodes its result three times. It either calls reply once,
// possibly after it has returned, or reports false to leave the call to mcp-go.
type CallFunc func(ctx context.Context, params Params, reply func(Result)) bool

// A Result appends itself to a reply, as its "result" or "error" member.
type Result interface {
	AppendMember(dst []byte) []byte
}

// A Conn is the session of the one client.
type Conn struct {
	protocol *server.MCPServer
	call     CallFunc
	ctx      context.Context
	stop     context.CancelFunc
	in       *bufio.Reader
	eof      chan struct{}

	writing sync.Mutex
	out     io.Writer

	relay    relay
	requests requests
	session
}

// Serve answers the messages on in until it ends and open calls have finished,
// or until ctx ends or out breaks, which cancels them.
func Serve(ctx context.Context, protocol *server.MCPServer, call CallFunc, in io.Reader, out io.Writer) error {
	c := &Conn{protocol: protocol, call: call, in: bufio.NewReaderSize(in, 64<<10), out: out, eof: make(chan struct{})}
	c.requests.open = map[string]*request{}
	c.notifications = make(chan mcp.JSONRPCNotification, 256)
	c.asked = map[string]chan<- *message{}
	c.ctx, c.stop = context.WithCancel(protocol.WithContext(ctx, c))
	defer c.stop()
	if err := protocol.RegisterSession(ctx, c); err != nil {
		return err
	}
	defer protocol.UnregisterSession(ctx, c.SessionID())
	go c.forwardNotifications()
	go c.read()

	select {
	case <-c.eof:
	case <-c.ctx.Done():
	}
	finished := c.requests.close()
	select {
	case <-finished:
	case <-c.ctx.Done():
		select {
		case <-finished:
		case <-time.After(exitGrace):
		}
	}
	return nil
}

// write sends one message, whose memory it may use up to its capacity.
func (c *Conn) write(message []byte) {
	if len(message) == 0 {
		return
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.out.Write(append(message, '\n')); err != nil {
		c.stop()
	}
}
