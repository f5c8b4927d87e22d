package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A route leads from a resource to its server. URIs are not renamed, so that
// the links in a tool's result still work.
type route struct {
	common.Resource
	server *upstream
	// template is nil for a fixed URI.
	template *uritemplate.Template
}

func (g *gateway) newRoute(u *upstream, d definition) (r route, err error) {
	r = route{server: u, Resource: common.Resource{
		URI: d.URI + d.URITemplate, Name: d.public, Description: d.Description, MIMEType: d.MIMEType, Proxy: g.read,
	}}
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
		if failure := try(u); failure == nil || i == 0 {
			if err = failure; err == nil {
				break
			}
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
	c, err := s.connection(ctx)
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
	if err := c.Subscribe(ctx, uri, note); err != nil {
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
				if err := c.Subscribe(ctx, uri, note); err != nil {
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

// refusalOnly keeps a dead server's stderr from reaching a caller.
func refusalOnly(err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal
	}
	return errors.New("it did not answer")
}
