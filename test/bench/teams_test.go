package bench

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// A webClient is one connection with a session of its own. It writes requests
// by hand, since it shares two cores with the server.
type webClient struct {
	conn   net.Conn
	in     *bufio.Reader
	head   string
	lastID int
}

func dialWeb(b *testing.B, address, secret string) *webClient {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = conn.Close() })
	c := &webClient{conn: conn, in: bufio.NewReader(conn), head: "POST /mcp HTTP/1.1\r\nHost: " + address + "\r\nAuthorization: Bearer " + secret +
		"\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"}
	header, _, err := c.post(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`)
	if err == nil {
		c.head += "Mcp-Protocol-Version: 2025-11-25\r\nMcp-Session-Id: " + header.Get("Mcp-Session-Id") + "\r\n"
		_, _, err = c.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	if err != nil {
		b.Fatal(err)
	}
	return c
}

func (c *webClient) post(body string) (http.Header, []byte, error) {
	fmt.Fprintf(c.conn, "%sContent-Length: %d\r\n\r\n%s", c.head, len(body), body)
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return response.Header, reply, err
}

// load has each client call echo for a while, and counts right and wrong replies.
func load(clients []*webClient, period time.Duration) (right, wrong int64) {
	var rights, wrongs atomic.Int64
	var running sync.WaitGroup
	end := time.Now().Add(period)
	for _, c := range clients {
		running.Go(func() {
			for time.Now().Before(end) {
				c.lastID++
				if _, reply, err := c.post(servertest.CallLine(c.lastID, "echo", `{"message":"hello"}`)); err == nil && strings.Contains(string(reply), "hello") {
					rights.Add(1)
				} else {
					wrongs.Add(1)
				}
			}
		})
	}
	running.Wait()
	return rights.Load(), wrongs.Load()
}

func dialMany(b *testing.B, n int, address, secret string) []*webClient {
	clients := make([]*webClient, n)
	for i := range clients {
		clients[i] = dialWeb(b, address, secret)
	}
	return clients
}

// echoOnHTTP checks a token and audits each call, which the peer does not.
func echoOnHTTP(b *testing.B, clients int) (*servertest.Listener, []*webClient) {
	tokens, secrets := servertest.TokenFile(b, tokenfile.Token{Name: "bench"})
	server := servertest.Listen(b, ours(b, "echo", "--token-file", tokens, "--rate-limit", "0", "--audit-log", filepath.Join(b.TempDir(), "audit")))
	return server, dialMany(b, clients, strings.TrimPrefix(server.URL, "http://"), secrets["bench"])
}

func BenchmarkHTTP(b *testing.B) {
	const clients, rounds, address = 16, 5, "127.0.0.1:3001" // run.sh gives us a network of our own
	_, us := echoOnHTTP(b, clients)
	node := peer(b, everything, "dist/index.js", "streamableHttp")
	if err := node.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = node.Process.Kill(); _ = node.Wait() })
	servertest.Eventually(b, "the peer listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	var perSecond [2]float64
	sides := [2][]*webClient{us, dialMany(b, clients, address, "none")}
	for round := range rounds + 1 {
		for i, side := range sides {
			right, wrong := load(side, time.Second)
			if wrong > 0 {
				b.Fatalf("side %d gave %d wrong replies", i, wrong)
			}
			if round > 0 { // the first warms up
				perSecond[i] += float64(right) / rounds
			}
		}
	}
	fmt.Printf("\necho over HTTP, %d clients\n  %-22s %6.0f calls a second\n  %-22s %6.0f calls a second\n", clients, "mcp-echo", perSecond[0], "server-everything", perSecond[1])
	atLeast("times the calls", perSecond[0]/perSecond[1], 2)
}

func BenchmarkCrowd(b *testing.B) {
	server, clients := echoOnHTTP(b, 200)
	fmt.Println("\necho over HTTP, 200 clients for a minute")
	var errors int64
	var peaks []int64
	for quarter := range 4 {
		right, wrong := load(clients, 15*time.Second)
		errors, peaks = errors+wrong, append(peaks, servertest.PeakMemory(b, server.Cmd.Process.Pid))
		fmt.Printf("  by %2d s: %6d calls a second, peak %s\n", 15*(quarter+1), right/15, common.Size(peaks[quarter]))
	}
	fmt.Printf("  => %d errors\n", errors)
	atMost("times the memory of the first 15 s", float64(peaks[3])/float64(peaks[0]), 1.25)
	if errors > 0 {
		b.Fail()
	}
}

func BenchmarkGateway(b *testing.B) {
	config := fmt.Sprintf(`{"mcpServers":{"echo":{"command":%q}}}`, servertest.Binary(b, "servers/echo"))
	gateway := func(flags ...string) *exec.Cmd {
		path := filepath.Join(servertest.Tree(b, map[string]string{"servers.json": config}), "servers.json")
		return servertest.Command(b, "cmd/mcpkit", append([]string{"gateway", "--config", path}, flags...)...)
	}
	through, lazy, direct := start(b, "gateway", gateway()), start(b, "gateway --lazy", gateway("--lazy")), start(b, "mcp-echo", ours(b, "echo"))
	for _, c := range []struct {
		title, message string
		target         float64
	}{{"a short message", "hello", 200}, {"16 KiB", strings.Repeat("sixteen letters ", 1<<10), 0}} {
		args := servertest.Args{"message": c.message}
		m := compare(b, "echo through the gateway, "+c.title, 5000, 0,
			through.calling("echo__echo", args, c.message),
			lazy.calling("call_tool", servertest.Args{"name": "echo__echo", "arguments": args}, c.message),
			direct.calling("echo", args, c.message))
		atMost("us added", float64((m[0].median - m[2].median).Microseconds()), c.target)
	}
}
