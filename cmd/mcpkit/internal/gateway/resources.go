package gateway

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// subscribeTime is short, since subscriptions to one server wait for each other.
const subscribeTime = 10 * time.Second

// A route leads from a resource to its server. URIs are not renamed, so that
// the links in a tool's result still work.
type route struct {
	common.Resource
	server *upstream
	// template is nil for a fixed URI.
	template *uritemplate.Template
}

func (g *gateway) newRoute(u *upstream, d definition) (r route, err error) {
	r = route{
		server: u, URI: d.URI + d.URITemplate,
		Name: d.public, Description: d.Description, MIMEType: d.MIMEType, Proxy: g.read,
	}
	if strings.Contains(r.URI, "{") {
		r.template, err = uritemplate.New(r.URI)
	} else if r.URI == "" {
		err = errors.New("it has no URI")
	}
	return r, err
}

// tryOwners tries each server that offers uri to this caller until one
// succeeds: those that list it first, then those with a template that fits.
func (g *gateway) tryOwners(ctx context.Context, uri string, try func(*upstream) error) error {
	var listing, fitting []*upstream
	for _, u := range g.upstreams {
		for _, r := range u.offer.Load().routes {
			if r.URI == uri && common.MayUse(ctx, r.Name) {
				listing = append(listing, u)
			} else if r.template != nil && r.template.Regexp().MatchString(uri) && common.MayUse(ctx, r.Name) {
				fitting = append(fitting, u)
			}
		}
	}
	var err error = fault.NotFound.Errorf("there is no resource %.200q", uri)
	for i, u := range slices.Compact(append(listing, fitting...)) {
		failure := try(u)
		if failure == nil {
			return nil
		}
		// A server that finds nothing there is more likely the owner than one that refuses.
		if refusal, _ := errors.AsType[common.ProtocolError](failure); i == 0 || refusal.Code == mcp.RESOURCE_NOT_FOUND {
			err = failure
		}
	}
	return err
}

func (g *gateway) read(ctx context.Context, uri string) (result jsontext.Value, err error) {
	err = g.tryOwners(ctx, uri, func(u *upstream) (err error) {
		result, err = u.ask(ctx, mcp.MethodResourcesRead, map[string]string{"uri": uri})
		return err
	})
	return result, err
}

func (g *gateway) subscribe(ctx context.Context, uri string, changed func()) error {
	return g.tryOwners(ctx, uri, func(u *upstream) error { return u.subscribe(ctx, uri, changed) })
}

// subscribe follows a resource until ctx ends, across restarts of the server.
func (u *upstream) subscribe(ctx context.Context, uri string, changed func()) error {
	s := u.supervisorFor(ctx)
	limited, cancel := context.WithTimeout(ctx, u.timeout)
	defer cancel()
	c, err := s.connection(limited)
	if err != nil {
		return err
	}
	updates := make(chan struct{}, 1)
	note := func() {
		select {
		case updates <- struct{}{}:
		default:
		}
	}
	if err := u.follow(ctx, c, uri, note); err != nil {
		return fault.Unavailable.Errorf("the server %s refused the subscription: %w", u.name, refusalOnly(err))
	}
	go func() {
		for {
			select {
			case <-updates:
				changed()
			case <-c.Done():
				if c, err = s.next(ctx); err != nil {
					return
				}
				if err := u.follow(ctx, c, uri, note); err != nil {
					s.log.Warn("cannot renew a subscription", "uri", uri, "error", err)
				}
				note() // it may have changed meanwhile
			case <-ctx.Done():
				return
			}
		}
	}()
	return nil
}

// follow subscribes until ctx ends, unless the server does not agree in time.
func (u *upstream) follow(ctx context.Context, c *client.Client, uri string, changed func()) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer time.AfterFunc(min(u.timeout, subscribeTime), giveUp).Stop()
	return c.Subscribe(ctx, uri, changed)
}

// refusalOnly keeps a dead server's stderr from reaching a caller.
func refusalOnly(err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal
	}
	return errors.New("it did not answer")
}
