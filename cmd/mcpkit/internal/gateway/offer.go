package gateway

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// An offer is one server's tools, prompts and resources as the gateway has them.
type offer struct {
	listed  bool
	tools   []common.Tool
	prompts []common.Prompt
	routes  []route
}

// A definition is an item of any of a server's lists.
type definition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	URI         string `json:"uri"`
	URITemplate string `json:"uriTemplate"`
	MIMEType    string `json:"mimeType"`
	Arguments   []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Required    bool   `json:"required"`
	} `json:"arguments"`

	raw jsontext.Value
	// public is the name behind the gateway.
	public string
}

// newOffer leaves out an item that is malformed, and keeps the rest.
func (u *upstream) newOffer() *offer {
	o := &offer{listed: true}
	for _, d := range u.definitions(client.Tools) {
		spec := common.Spec{Name: d.public, Timeout: u.timeout, Unlisted: u.gateway.settings.Lazy}
		if tool, err := common.NewProxyTool(spec, d.raw, u.toolHandler(d.Name)); u.usable(d, err) {
			o.tools = append(o.tools, tool)
		}
	}
	// A flag that was meant for one of these tools must not leave it unguarded.
	for _, name := range u.vouchedNames() {
		if !slices.ContainsFunc(o.tools, func(t common.Tool) bool { return t.Name == name }) {
			u.shared.log.Error("offering none of the server's tools, since a flag names one that it does not have", "tool", name)
			o.tools = nil
		}
	}
	for _, d := range u.definitions(client.Prompts) {
		o.prompts = append(o.prompts, u.prompt(d))
	}
	for _, d := range slices.Concat(u.definitions(client.Resources), u.definitions(client.Templates)) {
		if r, err := u.gateway.newRoute(u, d); u.usable(d, err) {
			o.routes = append(o.routes, r)
		}
	}
	return o
}

func (u *upstream) usable(d definition, err error) bool {
	if err != nil {
		u.shared.log.Warn("left out a malformed item", "name", d.Name, "error", err)
	}
	return err == nil
}

// definitions decodes a list, and keeps the first of items that are the same.
func (u *upstream) definitions(kind client.List) (all []definition) {
	var names []string
	seen := map[[3]string]bool{}
	for _, raw := range u.lists[kind] {
		d := definition{raw: raw}
		err := json.Unmarshal(raw, &d, jsonview.Lenient)
		if identity := [3]string{d.Name, d.URI, d.URITemplate}; u.usable(d, err) && !seen[identity] {
			seen[identity] = true
			all, names = append(all, d), append(names, d.Name)
		}
	}
	public := publicNames(u.name, names)
	for i := range all {
		all[i].public = public[all[i].Name]
	}
	return all
}

func (u *upstream) toolHandler(name string) func(context.Context, jsontext.Value) (common.Result, error) {
	return func(ctx context.Context, args jsontext.Value) (common.Result, error) {
		common.Audit(ctx, u.name)
		var onProgress func(client.Progress)
		if common.WantsProgress(ctx) {
			relay := startRelay(ctx)
			defer relay.finish()
			onProgress = relay.report
		}
		result, err := u.send(ctx, func(c *client.Client) (jsontext.Value, error) { return c.CallTool(ctx, name, args, onProgress) })
		if err != nil {
			return common.Result{}, err
		}
		return common.Verbatim(result)
	}
}

func (u *upstream) prompt(d definition) common.Prompt {
	prompt := common.Prompt{Name: d.public, Description: d.Description}
	for _, a := range d.Arguments {
		if a.Name != "" && !slices.ContainsFunc(prompt.Params, func(p common.Param) bool { return p.Name == a.Name }) {
			prompt.Params = append(prompt.Params, common.Param{Name: a.Name, Type: catalog.String, Description: a.Description, Required: a.Required})
		}
	}
	prompt.Proxy = func(ctx context.Context, args map[string]string) (jsontext.Value, error) {
		return u.ask(ctx, mcp.MethodPromptsGet, struct {
			Name      string            `json:"name"`
			Arguments map[string]string `json:"arguments"`
		}{d.Name, args})
	}
	return prompt
}

// ask sends a request that is not a tool call.
func (u *upstream) ask(ctx context.Context, method mcp.MCPMethod, params any) (jsontext.Value, error) {
	encoded, err := json.Marshal(params, jsonview.Lenient)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, u.timeout)
	defer cancel()
	return u.send(ctx, func(c *client.Client) (jsontext.Value, error) {
		return c.Do(ctx, client.Request{Method: string(method), Params: encoded})
	})
}

// publish gives the runtime the changed kinds of every server's offer.
func (g *gateway) publish(changed []client.List) {
	g.publishing.Lock()
	defer g.publishing.Unlock()
	var all offer
	var resources []common.Resource
	placeOf := map[string]int{}
	for _, u := range g.upstreams {
		o := u.offer.Load()
		all.tools, all.prompts = append(all.tools, o.tools...), append(all.prompts, o.prompts...)
		for _, r := range o.routes {
			if i, shared := placeOf[r.URI]; shared {
				resources[i].Aliases = append(resources[i].Aliases, r.Name)
			} else {
				placeOf[r.URI], resources = len(resources), append(resources, r.Resource)
			}
		}
	}
	var toolErr, promptErr, resourceErr error
	if slices.Contains(changed, client.Tools) {
		toolErr = g.rt.SetTools(all.tools...)
	}
	if slices.Contains(changed, client.Prompts) {
		promptErr = g.rt.SetPrompts(all.prompts...)
	}
	if slices.Contains(changed, client.Resources) || slices.Contains(changed, client.Templates) {
		resourceErr = g.rt.SetResources(resources...)
	}
	if err := errors.Join(toolErr, promptErr, resourceErr); err != nil {
		slog.Error("kept the earlier lists", "error", err)
	}
}
