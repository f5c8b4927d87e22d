package common

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Resource is content that a host can read.
type Resource struct {
	// URI is fixed, or a template such as file://{+path}.
	URI         string
	Name        string
	Description string
	MIMEType    string
	// Read gets the URI that was asked for, and must bound what it returns.
	Read func(ctx context.Context, uri string) (Contents, error)
	// Proxy stands in for Read, and returns another server's whole result. As
	// several servers may offer one URI, it checks [MayUse] itself.
	Proxy func(ctx context.Context, uri string) (jsontext.Value, error)

	template *uritemplate.Template
}

// Contents are a resource's text, or its bytes if Blob is not nil.
type Contents struct {
	Text string
	Blob []byte
	// MIMEType overrides the resource's.
	MIMEType string
}

func (c Contents) protocolForm(uri string) mcp.ResourceContents {
	if c.Blob != nil {
		return mcp.BlobResourceContents{URI: uri, MIMEType: c.MIMEType, Blob: base64.StdEncoding.EncodeToString(c.Blob)}
	}
	return mcp.TextResourceContents{URI: uri, MIMEType: c.MIMEType, Text: c.Text}
}

// SetResources replaces the resources that stand beside the declared ones.
// After Start it needs [Server.Live]. On an error the earlier set stays.
func (rt *Runtime) SetResources(resources ...Resource) error {
	var fixed []server.ServerResource
	var templates []server.ServerResourceTemplate
	seen := map[string]bool{}
	all := slices.Concat(rt.server.Resources, resources)
	for i, r := range all {
		if seen[r.URI] {
			return fmt.Errorf("there is already a resource %s", r.URI)
		}
		seen[r.URI] = true
		if !strings.Contains(r.URI, "{") {
			definition := mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType}
			fixed = append(fixed, server.ServerResource{Resource: definition, Handler: rt.resourceHandler(r)})
			continue
		}
		template, err := uritemplate.New(r.URI)
		if err != nil {
			return fmt.Errorf("resource %s: %w", r.URI, err)
		}
		all[i].template = template
		definition := mcp.ResourceTemplate{URITemplate: &mcp.URITemplate{Template: template}, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType}
		templates = append(templates, server.ServerResourceTemplate{Template: definition, Handler: rt.resourceHandler(r)})
	}
	rt.resources.Store(&all)
	rt.protocol.SetResources(fixed...)
	rt.protocol.SetResourceTemplates(templates...)
	return nil
}

func (rt *Runtime) resourceHandler(r Resource) func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	return func(ctx context.Context, request mcp.ReadResourceRequest) (contents []mcp.ResourceContents, err error) {
		uri := request.Params.URI
		err = rt.guard(ctx, slog.String("resource", r.Name), uri, func(ctx context.Context) (err error) {
			if !r.allows(ctx) {
				return noSuchResource(uri)
			}
			contents, err = r.read(ctx, uri)
			return err
		})
		return contents, err
	}
}

func (r Resource) allows(ctx context.Context) bool { return r.Proxy != nil || MayUse(ctx, r.Name) }

func (r Resource) read(ctx context.Context, uri string) ([]mcp.ResourceContents, error) {
	if r.Proxy == nil {
		contents, err := r.Read(ctx, uri)
		contents.MIMEType = cmp.Or(contents.MIMEType, r.MIMEType)
		return []mcp.ResourceContents{contents.protocolForm(uri)}, err
	}
	encoded, err := r.Proxy(ctx, uri)
	result, err := parseProxied(encoded, err, mcp.ParseReadResourceResult)
	if err != nil {
		return nil, err
	}
	return result.Contents, nil
}

// mayRead reports whether uri is a resource that the caller may use.
func (rt *Runtime) mayRead(ctx context.Context, uri string) bool {
	all := rt.resources.Load()
	return all != nil && slices.ContainsFunc(*all, func(r Resource) bool {
		return (r.URI == uri || r.template != nil && r.template.Regexp().MatchString(uri)) && r.allows(ctx)
	})
}

func noSuchResource(uri string) error {
	return fault.NotFound.Errorf("there is no resource %.200q", uri)
}

// guard gives work that is not a tool call the pipeline's recovery, deadline
// and audit, and turns its error into one of the protocol.
func (rt *Runtime) guard(ctx context.Context, subject slog.Attr, target string, work func(context.Context) error) (err error) {
	started := time.Now()
	defer func() {
		status := "ok"
		if err != nil {
			status = string(fault.CodeOf(err))
			err = server.NewHandlerError(asProtocolError(ctx, err))
		}
		rt.record(ctx, subject, fmt.Sprintf("%.*s", maxAuditTarget, target), status, started)
	}()
	defer rt.recoverAs(func(cause error) { err = cause })
	limited, cancel := context.WithTimeout(ctx, cmp.Or(rt.policy.timeouts[""], defaultTimeout))
	defer cancel()
	return work(rt.outsideTool(limited))
}

// outsideTool returns a context in which Budget, Client and Audit work.
func (rt *Runtime) outsideTool(ctx context.Context) context.Context {
	return context.WithValue(ctx, callKey{}, &call{rt: rt, finished: true})
}
