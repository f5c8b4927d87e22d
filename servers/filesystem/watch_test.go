package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestResources(t *testing.T) {
	f := serve(t, files{"a b#é.txt": "text", "bin": "\x00\x01", "dir/x": ""})
	read := func(name string) *mcp.ResourceContents {
		result, err := f.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uriOfPath(f.at(name))})
		must(t, err)
		return result.Contents[0]
	}
	equal(t, read("a b#é.txt").Text, "text")
	equal(t, read("bin").Blob, []byte{0, 1})
	equal(t, read("dir").Text, "[FILE] x")
	listed, err := f.ListResources(t.Context(), nil)
	must(t, err)
	equal(t, listed.Resources[0].URI, uriOfPath(f.root))
}

func TestSubscriptions(t *testing.T) {
	t.Parallel()
	servertest.BothEras(t, func(t *testing.T, revision string) {
		f := &fixture{t: t, root: servertest.Tree(t, files{"file": "", "dir/": ""})}
		counts := map[string]*atomic.Int32{uriOfPath(f.at("file")): {}, uriOfPath(f.at("dir")): {}}
		host := servertest.Host{Revision: revision}
		host.Options.ResourceUpdatedHandler = func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { counts[r.Params.URI].Add(1) }
		s := host.Start(t, servertest.Command(t, pkg, f.root))
		// heard repeats a change until it is reported, since a modern subscription starts in the background.
		heard := func(name string, change func()) {
			count, last := counts[uriOfPath(f.at(name))], time.Time{}
			before := count.Load()
			servertest.Eventually(t, "news of "+name, func() bool {
				if time.Since(last) > 2*time.Second {
					change()
					last = time.Now()
				}
				return count.Load() > before
			})
		}
		for uri := range counts {
			must(t, s.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}))
		}
		for range 2 {
			heard("file", func() {
				f.put("draft", "saved")
				must(t, os.Rename(f.at("draft"), f.at("file")))
			})
		}
		heard("dir", func() { f.put("dir/new/deep/x", "") })
		heard("dir", func() {
			for i := range 200 {
				f.put("dir/new/deep/x", fmt.Sprint(i))
			}
		})
		if n := counts[uriOfPath(f.at("dir"))].Load(); n > 20 {
			t.Errorf("%d notifications for two bursts", n)
		}
	})
}

// waitFor makes a change once the server is watching path, and returns the reply.
func waitFor(t *testing.T, raw *servertest.Raw, path string, change func()) string {
	t.Helper()
	raw.Send(servertest.CallLine(9, "wait_for_change", fmt.Sprintf(`{"path":%q}`, path), `"_meta":{"progressToken":1}`))
	servertest.Contains(t, raw.Next(), "watching")
	change()
	return raw.Next()
}

func TestWaitForChange(t *testing.T) {
	t.Parallel()
	f := serve(t, files{"file": "", "dir/old": "", "dir/saved": "", "dir/.gitignore": "*.log\nbuild/", "dir/build/": "", "dir/sub/x": ""})
	raw := servertest.StartRaw(t, f.command(f.root))
	raw.Initialize(servertest.Handshake, "{}")
	for _, c := range []struct {
		path, want string
		change     func()
	}{
		{"file", "modified file", func() { f.put("other", ""); f.put("file", "x") }},
		{"file", "deleted file", func() { must(t, os.Remove(f.at("file"))) }},
		{"not/yet/there", "created not/yet/there", func() { f.put("not/yet/there", "") }},
		{"dir", "modified dir/sub/x", func() {
			f.put("dir/.env", "")
			f.put("dir/a.log", "")
			f.put("dir/build/x", "")
			f.put("dir/sub/x", "x")
		}},
		{"dir", "modified dir/saved", func() { f.put("draft", ""); must(t, os.Rename(f.at("draft"), f.at("dir/saved"))) }},
		{"dir", `created dir/new\ncreated dir/new/x`, func() { f.put("made/x", ""); must(t, os.Rename(f.at("made"), f.at("dir/new"))) }},
		{"dir", "deleted dir/sub", func() { must(t, os.Rename(f.at("dir/sub"), f.at("away"))) }},
	} {
		reply := strings.ReplaceAll(waitFor(t, raw, c.path, c.change), `\\`, "/")
		servertest.Contains(t, strings.ReplaceAll(reply, filepath.ToSlash(f.root)+"/", ""), `"text":"`+c.want+`"`)
	}
	equal(t, f.Text("wait_for_change", args{"path": ".", "timeout_seconds": 1}), "No change in 1 s")
}
