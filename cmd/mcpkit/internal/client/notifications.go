package client

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// relistenDelay is the pause before opening a stream that the server has ended.
const relistenDelay = time.Second

// subscriptions are the resources being followed.
type subscriptions struct {
	// changing keeps subscribe and unsubscribe requests in order.
	changing sync.Mutex
	// uris holds a URI by the address of its callback.
	uris sync.Map
}

func (s *subscriptions) each(visit func(uri string, changed func())) {
	for changed, uri := range s.uris.Range {
		visit(uri.(string), *changed.(*func()))
	}
}

// notified routes a notification from the server.
func (c *Client) notified(method string, params jsontext.Value) {
	var n struct {
		Progress
		Token jsontext.Value `json:"progressToken"`
		URI   string         `json:"uri"`
		Meta  struct {
			Subscription jsontext.Value `json:"io.modelcontextprotocol/subscriptionId"`
		} `json:"_meta"`
	}
	_ = json.Unmarshal(params, &n, jsonview.Lenient) // a malformed one matches nothing
	switch method {
	case "notifications/progress":
		if report, ok := c.progress.Load(number(n.Token)); ok {
			report.(func(Progress))(n.Progress)
		}
	case "notifications/subscriptions/acknowledged":
		if acknowledge, ok := c.acknowledgements.Load(number(n.Meta.Subscription)); ok {
			acknowledge.(func(error))(nil)
		}
	case "notifications/resources/updated":
		c.subscriptions.each(func(uri string, changed func()) {
			if n.URI == uri || strings.HasPrefix(n.URI, strings.TrimSuffix(uri, "/")+"/") {
				changed()
			}
		})
	case "notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/resources/list_changed":
		if c.options.OnListChange != nil {
			c.options.OnListChange(List(strings.Split(method, "/")[1]))
		}
	}
}

// followLists asks for list changes, which the handshake era sends unasked.
func (c *Client) followLists(ctx context.Context) error {
	changes := func(can *Capability) bool { return can != nil && can.ListChanged }
	can := c.Server.Capabilities
	filter := mcp.SubscriptionFilter{ToolsListChanged: changes(can.Tools), PromptsListChanged: changes(can.Prompts), ResourcesListChanged: changes(can.Resources)}
	if c.modernMeta == nil || c.options.OnListChange == nil || filter.IsEmpty() {
		return nil
	}
	err := c.listen(ctx, c.life, filter)
	if _, refused := errors.AsType[*Error](err); refused {
		return nil // its lists still work
	}
	return err
}

// Subscribe calls changed, as the callbacks of [Options] are called, for each
// update of a resource until ctx ends. It returns once the server has agreed.
func (c *Client) Subscribe(ctx context.Context, uri string, changed func()) error {
	s := &c.subscriptions
	params, err := json.Marshal(map[string]string{"uri": uri})
	if err != nil {
		return err
	}
	s.uris.Store(&changed, uri)
	if c.modernMeta != nil {
		err = c.listen(ctx, ctx, mcp.SubscriptionFilter{ResourceSubscriptions: []string{uri}})
	} else {
		s.changing.Lock()
		_, err = c.Do(ctx, Request{Method: string(mcp.MethodResourcesSubscribe), Params: params})
		s.changing.Unlock()
	}
	if err != nil {
		s.uris.Delete(&changed)
		return err
	}
	context.AfterFunc(ctx, func() {
		s.uris.Delete(&changed)
		s.changing.Lock()
		defer s.changing.Unlock()
		needed := c.modernMeta != nil // there, the stream ends with ctx
		s.each(func(other string, _ func()) { needed = needed || other == uri })
		if !needed {
			farewell, stop := context.WithTimeout(c.life, farewellTime)
			defer stop()
			_, _ = c.Do(farewell, Request{Method: string(mcp.MethodResourcesUnsubscribe), Params: params}) // further updates are dropped anyway
		}
	})
	return nil
}

// listen keeps a stream of notifications open while lasting does. It returns
// when the server has acknowledged the stream, or when ctx ends.
func (c *Client) listen(ctx, lasting context.Context, filter mcp.SubscriptionFilter) error {
	encoded, err := json.Marshal(filter, json.OmitZeroStructFields(true))
	if err != nil {
		return err
	}
	request := Request{Method: string(mcp.MethodSubscriptionsListen), Params: fmt.Appendf(nil, `{"notifications":%s}`, encoded)}
	opened := make(chan error, 1)
	report := func(err error) {
		select {
		case opened <- err:
		default:
		}
	}
	go func() {
		for {
			id := c.lastID.Add(1)
			c.acknowledgements.Store(id, report)
			_, err := c.do(lasting, id, request)
			c.acknowledgements.Delete(id)
			report(err)
			if _, refused := errors.AsType[*Error](err); refused || lasting.Err() != nil || c.Err() != nil {
				return
			}
			time.Sleep(relistenDelay)
		}
	}()
	select {
	case err := <-opened:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
