//go:build slow && unix

package outside

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// startNginx runs the manual's config on loopback, without its TLS.
func startNginx(t *testing.T, first, second *servertest.Listener) *servertest.Listener {
	site, err := os.ReadFile(filepath.Join(servertest.Root(t), "docs", "examples", "nginx.conf"))
	if err != nil {
		t.Fatal(err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_ = free.Close()
	config := strings.NewReplacer(
		"443 ssl", address,
		"127.0.0.1:8081", strings.TrimPrefix(first.URL, "http://"),
		"127.0.0.1:8082", strings.TrimPrefix(second.URL, "http://"),
	).Replace(regexp.MustCompile(`ssl_certificate.*`).ReplaceAllString(string(site), ""))
	dir := servertest.Tree(t, map[string]string{"nginx.conf": `daemon off; master_process off; pid pid; events {}
		http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
		` + config + "}"})
	nginx := &servertest.Listener{
		Raw:       servertest.StartRaw(t, exec.Command(servertest.Program(t, "nginx"), "-e", "stderr", "-p", dir, "-c", "nginx.conf")),
		URL:       "http://" + address,
		Transport: &http.Transport{MaxIdleConnsPerHost: 100},
	}
	servertest.Eventually(t, "nginx answers", func() bool {
		status, _ := nginx.Post(t, "", "echo", "{}")
		return status == http.StatusUnauthorized
	})
	return nginx
}

func TestStatelessClientsOutliveAReplica(t *testing.T) {
	const clients = 24
	var team []tokenfile.Token
	for i := range clients {
		team = append(team, tokenfile.Token{Name: fmt.Sprint("client", i)})
	}
	tokens, secrets := servertest.TokenFile(t, team...)
	replica := func() *servertest.Listener {
		return servertest.Listen(t, servertest.Command(t, "servers/echo", "--token-file", tokens, "--rate-limit", "0"))
	}
	doomed, survivor := replica(), replica()
	nginx := startNginx(t, doomed, survivor)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	var answered, failed [clients]atomic.Int64
	for i, token := range team {
		running.Go(func() {
			for ctx.Err() == nil {
				if _, reply := nginx.Post(t, secrets[token.Name], "echo", `{"message":"still here"}`); strings.Contains(reply, "still here") {
					answered[i].Add(1)
				} else {
					failed[i].Add(1)
				}
			}
		})
	}
	eachIsAnswered := func(calls int64) {
		for i := range clients {
			goal := answered[i].Load() + calls
			servertest.Eventually(t, "a client is answered", func() bool { return answered[i].Load() >= goal })
		}
	}

	eachIsAnswered(20)
	for _, replica := range []*servertest.Listener{doomed, survivor} {
		servertest.Contains(t, replica.Stderr.String(), "tool=echo")
	}
	_ = doomed.Cmd.Process.Signal(syscall.SIGKILL)
	doomed.ExitCode()
	eachIsAnswered(20)

	var lost, total int64
	for i := range clients {
		// The call that was on the dying replica is lost. So can the next be, on
		// a connection that the kernel has yet to close.
		if failed[i].Load() > 2 {
			t.Errorf("client %d lost %d calls", i, failed[i].Load())
		}
		lost, total = lost+failed[i].Load(), total+answered[i].Load()
	}
	t.Logf("%d calls answered and %d lost", total, lost)
}
