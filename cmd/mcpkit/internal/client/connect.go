package client

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/version"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// A Server is what a server says of itself.
type Server struct {
	Name, Version string
	// Revision is the protocol revision in use.
	Revision     string
	Instructions string
	Capabilities Capabilities
}

// Capabilities are what a server offers. Each is nil if it does not.
type Capabilities struct {
	Tools       *Capability `json:"tools"`
	Prompts     *Capability `json:"prompts"`
	Resources   *Capability `json:"resources"`
	Completions *Capability `json:"completions"`
}

// A Capability says which notifications go with a feature.
type Capability struct {
	ListChanged bool `json:"listChanged"`
	Subscribe   bool `json:"subscribe"`
}

type identity struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// greeting is the result of initialize or of server/discover.
type greeting struct {
	Revision     string       `json:"protocolVersion"`
	Revisions    []string     `json:"supportedVersions"`
	Capabilities Capabilities `json:"capabilities"`
	Instructions string       `json:"instructions"`
	Identity     identity     `json:"serverInfo"`
	Meta         struct {
		Identity identity `json:"io.modelcontextprotocol/serverInfo"`
	} `json:"_meta"`
}

// Connect starts or reaches a server and agrees on a revision. ctx bounds only
// that: the connection lasts until [Client.Close].
func Connect(ctx context.Context, target Target, options Options) (*Client, error) {
	if options.Revision != "" && !mcp.IsValidProtocolVersion(options.Revision) {
		return nil, fmt.Errorf("%q is not a protocol revision; they are %v", options.Revision, mcp.ValidProtocolVersions)
	}
	c, err := connect(ctx, target, options)
	if errors.Is(err, errNotStreamable) {
		target.SSE = true
		if overSSE, sseErr := connect(ctx, target, options); sseErr == nil {
			return overSSE, nil
		}
	}
	return c, err
}

func connect(ctx context.Context, target Target, options Options) (c *Client, err error) {
	c = &Client{options: options}
	c.life, c.die = context.WithCancelCause(context.Background())
	// Some older servers exit on any first request but initialize. Over HTTP
	// that is no risk, and the newer era needs no session.
	ways := []func(context.Context) error{c.initialize, c.discover}
	switch {
	case target.URL == "":
		c.link, err = startStdio(c, target)
	case target.SSE:
		c.link, err = dialSSE(ctx, c, target)
	default:
		c.link, err = dialStreamable(c, target)
		ways = []func(context.Context) error{c.discover, func(ctx context.Context) error {
			// A transport that has seen server/discover answered never opens the older era's stream.
			fresh, err := dialStreamable(c, target)
			if err != nil {
				return err
			}
			c.link = fresh
			return c.initialize(ctx)
		}}
	}
	if err != nil {
		c.die(err)
		return nil, err
	}
	if mcp.IsModernProtocol(options.Revision) {
		ways = []func(context.Context) error{c.discover}
	} else if options.Revision != "" {
		ways = []func(context.Context) error{c.initialize}
	}
	if err = c.greet(ctx, ways); err == nil {
		err = c.followLists(ctx)
	}
	if err != nil {
		c.Close()
		if local, ok := c.link.(*stdioLink); ok && !errors.As(err, new(*ExitError)) {
			err = withStderr(err, local.stderr.String())
		}
		return nil, err
	}
	return c, nil
}

// greet tries each way in turn. Of two failures it returns the second, unless
// that only says that the server lacks the method.
func (c *Client) greet(ctx context.Context, ways []func(context.Context) error) error {
	var failure error
	for _, way := range ways {
		err := way(ctx)
		if err == nil || ctx.Err() != nil || c.Err() != nil || errors.Is(err, ErrUnauthorized) {
			return err
		}
		if refusal, ok := errors.AsType[*Error](err); failure == nil || !ok || refusal.Code != mcp.METHOD_NOT_FOUND {
			failure = err
		}
	}
	return failure
}

func (c *Client) initialize(ctx context.Context) error {
	c.modernMeta = nil
	offer := cmp.Or(c.options.Revision, mcp.LATEST_LEGACY_PROTOCOL_VERSION)
	g, err := c.ask(ctx, mcp.MethodInitialize, fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, offer, ourIdentity()))
	if err != nil {
		return err
	}
	if !mcp.IsValidProtocolVersion(g.Revision) || mcp.IsModernProtocol(g.Revision) {
		return fmt.Errorf("the server answered initialize with the protocol revision %q", g.Revision)
	}
	c.Server = g.server(g.Identity, g.Revision)
	c.link.speak(g.Revision)
	return c.link.notify(ctx, "notifications/initialized", nil)
}

func (c *Client) discover(ctx context.Context) error {
	const offer = mcp.LATEST_PROTOCOL_VERSION
	c.modernMeta = fmt.Appendf(nil, `%q:%q,%q:{},%q:%s,`, mcp.MetaKeyProtocolVersion, offer, mcp.MetaKeyClientCapabilities, mcp.MetaKeyClientInfo, ourIdentity())
	c.link.speak(offer)
	g, err := c.ask(ctx, mcp.MethodServerDiscover, nil)
	if err != nil {
		return err
	}
	if !slices.Contains(g.Revisions, offer) {
		return fmt.Errorf("the server speaks only the protocol revisions %v", g.Revisions)
	}
	c.Server = g.server(g.Meta.Identity, offer)
	return nil
}

func (c *Client) ask(ctx context.Context, method mcp.MCPMethod, params jsontext.Value) (g greeting, err error) {
	result, err := c.Do(ctx, Request{Method: string(method), Params: params})
	if err == nil && json.Unmarshal(result, &g, jsonview.Lenient) != nil {
		err = fmt.Errorf("the server's answer to %s is malformed", method)
	}
	return g, err
}

func (g greeting) server(who identity, revision string) Server {
	return Server{Name: who.Name, Version: who.Version, Revision: revision, Instructions: g.Instructions, Capabilities: g.Capabilities}
}

func ourIdentity() string { return fmt.Sprintf(`{"name":"mcpkit","version":%q}`, version.String()) }
