package httpserve

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// rereadTime is how long a stream can outlive its token.
const rereadTime = time.Second

// A grant is a token whose open requests end when it is removed or changed.
type grant struct {
	tokenfile.Token
	valid  context.Context
	revoke context.CancelFunc
}

// tokens follows the token file. Each request looks at the file's size and
// time, so an edit holds from the very next request, on any file system.
type tokens struct {
	path string
	log  *slog.Logger

	mu     sync.Mutex
	seen   fs.FileInfo
	data   []byte
	grants map[string]*grant
	// broken is why the file cannot be read. Until it can, nobody is let in:
	// the edit may have been meant to lock someone out.
	broken error
}

// openTokens with no path lets everyone in, as --no-auth does.
func openTokens(ctx context.Context, path string, log *slog.Logger) (*tokens, error) {
	t := &tokens{path: path, log: log}
	if path == "" {
		return t, nil
	}
	if err := t.read(); err != nil {
		return nil, err
	}
	go func() {
		for ticks := time.Tick(rereadTime); ctx.Err() == nil; <-ticks {
			t.mu.Lock()
			t.reread()
			t.mu.Unlock()
		}
	}()
	return t, nil
}

func (t *tokens) check(w http.ResponseWriter, r *http.Request) (*grant, *refusal) {
	if t.path == "" {
		return &grant{Name: tokenfile.AnonymousCaller, valid: context.Background()}, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	hash := tokenfile.Hash(strings.TrimSpace(secret))
	now, err := os.Stat(t.path)

	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil || t.seen == nil || !os.SameFile(now, t.seen) || now.Size() != t.seen.Size() || !now.ModTime().Equal(t.seen.ModTime()) {
		t.reread()
	}
	if t.broken != nil {
		w.Header().Set("Retry-After", "5")
		return nil, &refusal{http.StatusServiceUnavailable, "unavailable: the server cannot read its token file. Its log says why."}
	}
	if grant := t.grants[hash]; grant != nil && strings.EqualFold(scheme, "Bearer") {
		return grant, nil
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="mcpkit"`)
	return nil, &refusal{http.StatusUnauthorized, "denied: no valid token. Send the header Authorization: Bearer TOKEN."}
}

func (t *tokens) reread() {
	err := t.read()
	if err != nil {
		if t.broken == nil || t.broken.Error() != err.Error() {
			t.log.Error("refusing all requests until the token file is fixed", "error", err)
		}
		t.data = nil
		t.replace(nil)
	}
	t.broken = err
}

func (t *tokens) read() error {
	t.seen, _ = os.Stat(t.path) // reading reports the same error
	data, err := os.ReadFile(t.path)
	if err != nil || t.data != nil && bytes.Equal(data, t.data) {
		return err
	}
	list, err := tokenfile.Parse(t.path, data)
	if err == nil {
		t.data = data
		t.replace(list)
		t.log.Info("read the token file", "tokens", len(list))
	}
	return err
}

func (t *tokens) replace(list []tokenfile.Token) {
	next := make(map[string]*grant, len(list))
	for _, token := range list {
		g := t.grants[token.SHA256]
		if g == nil || !reflect.DeepEqual(g.Token, token) {
			g = &grant{Token: token}
			g.valid, g.revoke = context.WithCancel(context.Background())
		}
		next[token.SHA256] = g
	}
	for hash, g := range t.grants {
		if next[hash] != g {
			g.revoke()
		}
	}
	t.grants = next
}
