package common

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// maxURIBytes bounds matching against templates, at a microsecond a byte.
const maxURIBytes = 32 << 10

// A Resource is content that a host can read.
type Resource struct {
	// URI is fixed, or a template such as file://{+path}.
	URI         string
	Name        string
	Description string
	MIMEType    string
	// Read gets the URI that was asked for, and must bound what it returns.
	Read func(ctx context.Context, uri string) (Contents, error)
	// Proxy stands in for Read. It returns another server's whole result, within
	// a time limit of its own.
	Proxy func(ctx context.Context, uri string) (jsontext.Value, error)
	// Aliases are its names on further servers that offer the same URI.
	Aliases []string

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
	all := map[string]*Resource{}
	for _, r := range slices.Concat(rt.server.Resources, resources) {
		if all[r.URI] != nil {
			return fmt.Errorf("there is already a resource %s", r.URI)
		}
		all[r.URI] = &r
		if !strings.Contains(r.URI, "{") {
			definition := mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType}
			fixed = append(fixed, server.ServerResource{Resource: definition, Handler: rt.resourceHandler(r)})
			continue
		}
		template, err := uritemplate.New(r.URI)
		if err != nil {
			return fmt.Errorf("resource %s: %w", r.URI, err)
		}
		r.template = template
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
		err = rt.guard(ctx, slog.String("resource", r.Name), uri, r.Proxy != nil, func(ctx context.Context) (err error) {
			if !r.allows(ctx) {
				return noSuchResource(uri)
			}
			contents, err = r.read(ctx, uri)
			return err
		})
		return contents, err
	}
}

// nameFor returns the name under which the caller may use the resource.
func (r Resource) nameFor(ctx context.Context) (name string, allowed bool) {
	for _, name := range append([]string{r.Name}, r.Aliases...) {
		if MayUse(ctx, name) {
			return name, true
		}
	}
	return "", false
}

func (r Resource) allows(ctx context.Context) bool {
	_, allowed := r.nameFor(ctx)
	return allowed
}

func (r Resource) read(ctx context.Context, uri string) ([]mcp.ResourceContents, error) {
	if r.Proxy != nil {
		result, err := r.Proxy(ctx, uri)
		if err != nil {
			return nil, err
		}
		return verbatimContents(result)
	}
	contents, err := r.Read(ctx, uri)
	contents.MIMEType = cmp.Or(contents.MIMEType, r.MIMEType)
	return []mcp.ResourceContents{contents.protocolForm(uri)}, err
}

// listedName returns the name under which the caller sees the resource at uri.
func (rt *Runtime) listedName(ctx context.Context, uri string) (name string, allowed bool) {
	if r, ok := (*rt.resources.Load())[uri]; ok {
		return r.nameFor(ctx)
	}
	return "", false
}

// mayRead reports whether uri is a resource that the caller may use.
func (rt *Runtime) mayRead(ctx context.Context, uri string) bool {
	for _, r := range *rt.resources.Load() {
		if (r.URI == uri || r.template != nil && r.template.Regexp().MatchString(uri)) && r.allows(ctx) {
			return true
		}
	}
	return false
}

func noSuchResource(uri string) error {
	return fault.NotFound.Errorf("there is no resource %.200q", uri)
}

// refuseLongURIs is a hook that runs before mcp-go matches a request's URIs.
func refuseLongURIs(_ context.Context, _, message any) error {
	encoded, _ := message.(jsontext.Value)
	if len(encoded) <= maxURIBytes {
		return nil
	}
	var request resourceRequest
	_ = json.Unmarshal(encoded, &request, jsonview.Lenient) // mcp-go reports what is malformed
	for _, uri := range append(request.Params.Notifications.ResourceSubscriptions, request.Params.URI) {
		if len(uri) > maxURIBytes {
			return errors.New(fault.Text(fault.TooLarge.Errorf("the URI is over the limit of %s", Size(maxURIBytes))))
		}
	}
	return nil
}

// A resourceRequest is any request that names resources.
type resourceRequest struct {
	Method mcp.MCPMethod `json:"method"`
	Params struct {
		URI           string                 `json:"uri"`
		Notifications mcp.SubscriptionFilter `json:"notifications"`
	} `json:"params"`
}
