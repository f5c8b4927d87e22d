package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// An upstream is one server behind the gateway.
type upstream struct {
	entry
	gateway *gateway
	// shared serves all callers, or only the lists if each has its own process.
	shared *supervisor
	// lists are the server's own, as last read. Only shared's goroutine uses them.
	lists map[client.List][]jsontext.Value
	// offer is what the gateway makes of them. It stays while the server is down.
	offer atomic.Pointer[offer]

	mu       sync.Mutex
	byCaller map[string]*supervisor
	// vouched are the tools that flags named before the server had listed any.
	vouched []string
}

func newUpstream(ctx context.Context, g *gateway, e entry) *upstream {
	u := &upstream{entry: e, gateway: g, byCaller: map[string]*supervisor{}}
	u.offer.Store(&offer{})
	u.shared = &supervisor{
		ctx: ctx, running: &g.running, server: e.name, target: e.target, unstartable: e.unstartable, log: slog.With("server", e.name),
		refresh: u.refresh, setUp: g.metrics.upGauge(e.name),
	}
	return u
}

func (u *upstream) hasListed() bool { return u.offer.Load().listed }

// vouchFor reports whether the server may turn out to have a tool, and if so
// has that checked once it says.
func (u *upstream) vouchFor(tool string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !strings.HasPrefix(tool, u.name+separator) || u.hasListed() {
		return false
	}
	u.vouched = append(u.vouched, tool)
	return true
}

func (u *upstream) vouchedNames() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.vouched
}

// refresh reads all lists and publishes those that differ.
func (u *upstream) refresh(ctx context.Context, c *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	lists := map[client.List][]jsontext.Value{}
	var changed []client.List
	for _, kind := range []client.List{client.Tools, client.Prompts, client.Resources, client.Templates} {
		list, err := c.List(ctx, kind)
		if err != nil && kind == client.Tools {
			return err
		} else if err != nil {
			u.shared.log.Warn("cannot read a list", "list", kind, "error", err)
		}
		lists[kind] = list
		if !slices.EqualFunc(list, u.lists[kind], func(a, b jsontext.Value) bool { return bytes.Equal(a, b) }) {
			changed = append(changed, kind)
		}
	}
	u.lists = lists
	u.offer.Store(u.newOffer())
	u.gateway.publish(changed)
	return nil
}

// supervisorFor returns the supervisor that serves the caller in ctx.
func (u *upstream) supervisorFor(ctx context.Context) *supervisor {
	if !u.perCaller || !u.gateway.rt.Remote() {
		return u.shared
	}
	caller := common.Caller(ctx)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byCaller[caller] == nil && u.shared.ctx.Err() == nil {
		target := u.target
		target.Env = append(slices.Clone(target.Env), common.CallerVariable+"="+caller)
		u.byCaller[caller] = &supervisor{
			ctx: u.shared.ctx, running: u.shared.running, server: u.name, target: target, unstartable: u.unstartable, log: u.shared.log.With("caller", caller),
			refresh: func(context.Context, *client.Client) error { return nil }, setUp: func(bool) {},
		}
		u.byCaller[caller].start()
	}
	return cmp.Or(u.byCaller[caller], u.shared)
}

// send makes a request once. It is never repeated, since it may have had its effect.
func (u *upstream) send(ctx context.Context, request func(*client.Client) (jsontext.Value, error)) (jsontext.Value, error) {
	c, err := u.supervisorFor(ctx).connection(ctx)
	if err != nil {
		return nil, err
	}
	result, err := request(c)
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return nil, common.ProtocolError(*refusal)
	}
	const unknown = "The request may have taken effect, so check before repeating it"
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, fault.Timeout.Errorf("the server %s did not answer in time", u.name).Hint(unknown)
	case c.Err() == nil: // else the supervisor logs it
		u.shared.log.Warn("a request failed", "error", err)
	}
	return nil, fault.Unavailable.Errorf("the server %s failed before it answered", u.name).Hint(unknown)
}
