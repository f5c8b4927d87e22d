package common

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/common/internal/httpserve"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

const (
	// LocalCaller is the [Caller] of a server on stdio.
	LocalCaller = tokenfile.LocalCaller
	// CallerVariable replaces it in a process that a gateway runs for one caller.
	CallerVariable = "MCPKIT_CALLER"
)

// Caller names who is calling: over HTTP, the token's name. State that outlives
// a call, such as a job or an undo entry, must be visible only to its caller.
func Caller(ctx context.Context) string {
	if token := httpserve.TokenFrom(ctx); token != nil {
		return token.Name
	}
	return stdioCaller()
}

var stdioCaller = sync.OnceValue(func() string { return cmp.Or(os.Getenv(CallerVariable), LocalCaller) })

// MayUse reports whether the caller's token, if it has a list, has this name of
// a tool, prompt or resource.
func MayUse(ctx context.Context, name string) bool {
	token := httpserve.TokenFrom(ctx)
	return token == nil || token.Allows(name)
}

func mayCall(ctx context.Context, tool *servedTool) bool {
	token := httpserve.TokenFrom(ctx)
	return tool != nil && (token == nil || tool.Forwards || token.Allows(tool.Name) && (!token.ReadOnly || !tool.Effect.writes()))
}

// callable returns the tools that the caller may call, by name.
func (rt *Runtime) callable(ctx context.Context) []*servedTool {
	offered := *rt.offered.Load()
	var tools []*servedTool
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		if mayCall(ctx, offered[name]) {
			tools = append(tools, offered[name])
		}
	}
	return tools
}

// noSuchTool says the same of a tool that is outside the caller's list.
func (rt *Runtime) noSuchTool(ctx context.Context, name string) error {
	err := fault.NotFound.Errorf("there is no tool %.80q", name)
	for _, tool := range rt.server.Tools {
		if why := rt.whyRemoved(tool.Spec); tool.Name == name && why != "" {
			return err.Hint("The operator started this server %s", why)
		}
	}
	var names []string
	for _, tool := range rt.callable(ctx) {
		names = append(names, tool.Name)
	}
	return err.Hint("%s", fault.DidYouMean(name, names))
}

// hideForbidden keeps what a caller may not use out of its lists. mcp-go also
// refuses calls of the tools and prompts that it filters.
func (rt *Runtime) hideForbidden(hooks *server.Hooks) []server.ServerOption {
	hooks.AddAfterListResources(func(ctx context.Context, _ any, _ *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
		result.Resources = keep(result.Resources, func(r *mcp.Resource) (allowed bool) {
			r.Name, allowed = rt.listedName(ctx, r.URI)
			return allowed
		})
	})
	hooks.AddAfterListResourceTemplates(func(ctx context.Context, _ any, _ *mcp.ListResourceTemplatesRequest, result *mcp.ListResourceTemplatesResult) {
		result.ResourceTemplates = keep(result.ResourceTemplates, func(r *mcp.ResourceTemplate) (allowed bool) {
			r.Name, allowed = rt.listedName(ctx, r.URITemplate.Raw())
			return allowed
		})
	})
	return []server.ServerOption{
		server.WithToolFilter(func(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
			offered := *rt.offered.Load()
			return keep(tools, func(t *mcp.Tool) bool { return mayCall(ctx, offered[t.Name]) })
		}),
		server.WithPromptFilter(func(ctx context.Context, prompts []mcp.Prompt) []mcp.Prompt {
			return keep(prompts, func(p *mcp.Prompt) bool { return MayUse(ctx, p.Name) })
		}),
	}
}

// keep returns copies of the wanted items, which wanted may change. It is never nil.
func keep[T any](all []T, wanted func(*T) bool) []T {
	kept := make([]T, 0, len(all))
	for _, item := range all {
		if wanted(&item) {
			kept = append(kept, item)
		}
	}
	return kept
}
