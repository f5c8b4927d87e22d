package stdio

import (
	"context"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"errors"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"
)

type cachedRoots struct {
	version int64
	result  *mcp.ListRootsResult
}

// RequestElicitation asks the user of a handshake-era client.
func (c *Conn) RequestElicitation(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return c.ask[mcp.ElicitationResult](ctx, mcp.MethodElicitationCreate, request.Params)
}

// RequestSampling asks the model of a handshake-era client.
func (c *Conn) RequestSampling(ctx context.Context, request mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	return c.ask[mcp.CreateMessageResult](ctx, mcp.MethodSamplingCreateMessage, request.CreateMessageParams)
}

// ListRoots asks a handshake-era client once, and again after it has announced
// a change.
func (c *Conn) ListRoots(ctx context.Context, _ mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	version := c.rootsVersion.Load()
	if cached := c.load(&c.roots); cached != nil && cached.version == version {
		return cached.result, nil
	}
	result, err := c.ask[mcp.ListRootsResult](ctx, mcp.MethodListRoots, struct{}{})
	if err == nil {
		c.store(&c.roots, &cachedRoots{version, result})
	}
	return result, err
}

func (c *Conn) ask[R any](ctx context.Context, method mcp.MCPMethod, params any) (*R, error) {
	answers := make(chan *message, 1)
	c.mu.Lock()
	c.lastAsk++
	id := c.lastAsk
	c.asked[strconv.Itoa(id)] = answers
	c.mu.Unlock()
	defer c.takeAsker(jsontext.Value(strconv.Itoa(id)))

	c.write(encode(mcp.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(id), Method: string(method), Params: params,
	}))
	var answer *message
	select {
	case answer = <-answers:
	case <-ctx.Done():
		c.Notify(mcp.JSONRPCNotification{
			JSONRPC: mcp.JSONRPC_VERSION,
			Method:  string(mcp.MethodNotificationCancelled),
			Params:  mcp.NotificationParams{AdditionalFields: map[string]any{"requestId": id}},
		})
		return nil, ctx.Err()
	case <-c.eof:
		if len(answers) == 0 {
			return nil, errors.New("the client closed the connection")
		}
		answer = <-answers
	}
	if answer.Error != nil {
		return nil, errors.New(answer.Error.Message)
	}
	result := new(R)
	return result, stdjson.Unmarshal(answer.Result, result)
}

func (c *Conn) deliverAnswer(answer *message) {
	if asker := c.takeAsker(answer.ID); asker != nil {
		asker <- answer
	}
}

func (c *Conn) takeAsker(id jsontext.Value) chan<- *message {
	c.mu.Lock()
	defer c.mu.Unlock()
	asker := c.asked[string(id)]
	delete(c.asked, string(id))
	return asker
}
