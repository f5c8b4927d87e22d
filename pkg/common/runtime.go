package common

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common/internal/logging"
	"github.com/mcpkit/mcpkit/pkg/common/internal/seal"
	"github.com/mcpkit/mcpkit/pkg/common/internal/settings"
	"github.com/mcpkit/mcpkit/pkg/version"
)

// A Runtime is a running server, as its [Server.Start] sees it.
type Runtime struct {
	// Log is also the default slog logger.
	Log *slog.Logger
	// Stdout may be written only by a Start that then returns [Exit].
	Stdout io.Writer

	server     Server
	settings   *settings.Set
	policy     toolPolicy
	budget     int
	remote     bool
	audit      *slog.Logger
	sealer     *seal.Sealer
	protocol   *server.MCPServer
	serverInfo []byte

	// serving ends when the server takes no more messages.
	serving context.Context
	// offered holds the tools that can be called now.
	offered atomic.Pointer[map[string]*servedTool]

	// resources are the current ones by URI, for finding who may use them.
	resources atomic.Pointer[map[string]*Resource]
	// awaited counts the calls, reads and prompts that mcp-go is waiting for.
	awaited atomic.Int64

	mu         sync.Mutex
	addedTools []Tool
	begun      bool
}

// A servedTool is a tool with the operator's policy applied.
type servedTool struct {
	Tool
	confirm bool
	slots   chan struct{}
}

func newRuntime(s Server, set *settings.Set, shared options, logs *logging.Logs) (*Runtime, error) {
	policy, err := shared.policy()
	if err != nil {
		return nil, err
	}
	rt := &Runtime{
		Log: logs.Log, audit: logs.Audit, server: s, settings: set, policy: policy,
		budget: int(shared.Budget), remote: shared.HTTP != "", sealer: seal.New(answerTime),
		serverInfo: fmt.Appendf(nil, `{"name":%q,"version":%q}`, s.binary(), version.String()),
	}
	rt.resources.Store(new(map[string]*Resource))
	hooks := &server.Hooks{}
	hooks.AddOnRequestInitialization(refuseLongURIs)
	capabilities := append(rt.hideForbidden(hooks),
		server.WithHooks(hooks), server.WithToolCapabilities(s.Live), server.WithInstructions(s.Instructions))
	if s.Live || len(s.Resources) > 0 {
		capabilities = append(capabilities, server.WithResourceCapabilities(s.Subscribe != nil, s.Live))
	}
	if s.Live || len(s.Prompts) > 0 {
		capabilities = append(capabilities, server.WithPromptCapabilities(s.Live))
	}
	if s.Subscribe != nil {
		newSubscriptions(rt).attach(hooks)
	}
	rt.protocol = server.NewMCPServer(s.binary(), version.String(), capabilities...)
	if len(s.Resources) > 0 {
		err = rt.SetResources()
	}
	if err == nil && len(s.Prompts) > 0 {
		err = rt.SetPrompts()
	}
	for _, option := range s.Protocol {
		option(rt.protocol)
	}
	return rt, err
}

// SetTools replaces the tools that stand beside the declared ones. After Start
// it needs [Server.Live]. On an error the earlier set stays.
func (rt *Runtime) SetTools(tools ...Tool) error {
	names := toolNames(slices.Concat(rt.server.Tools, tools))
	slices.Sort(names)
	for i, name := range names {
		if i > 0 && name == names[i-1] {
			return fmt.Errorf("there is already a tool named %s", name)
		}
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.addedTools = tools
	if !rt.begun {
		return nil
	}
	return rt.publishTools()
}

// begin offers the tools, once Start has settled what they are.
func (rt *Runtime) begin() error {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.begun = true
	if err := rt.policy.checkNames(toolNames(slices.Concat(rt.server.Tools, rt.addedTools)), rt.server.MayOffer); err != nil {
		return err
	}
	return rt.publishTools()
}

func (rt *Runtime) publishTools() error {
	offered := map[string]*servedTool{}
	var listed []server.ServerTool
	for _, tool := range slices.Concat(rt.server.Tools, rt.addedTools) {
		if tool.Adjust != nil {
			tool.Adjust(&tool.Spec)
		}
		if rt.whyRemoved(tool.Spec) != "" {
			continue
		}
		if !tool.Forwards {
			tool.Timeout = cmp.Or(rt.policy.timeouts[tool.Name], rt.policy.timeouts[""], tool.Timeout)
		}
		served := &servedTool{
			Tool:    tool,
			confirm: rt.policy.confirmWrites && tool.Effect.writes() && !tool.Forwards || slices.Contains(rt.policy.confirmed, tool.Name),
			slots:   make(chan struct{}, tool.Parallel),
		}
		if served.definition == nil {
			definition, err := tool.protocolForm()
			if err != nil {
				return fmt.Errorf("tool %s: %w", tool.Name, err)
			}
			served.definition = &definition
		}
		offered[tool.Name] = served
		if !tool.Unlisted {
			listed = append(listed, server.ServerTool{Tool: *served.definition, Handler: rt.protocolHandler(served)})
		}
	}
	rt.offered.Store(&offered)
	rt.protocol.SetTools(listed...)
	return nil
}

// whyRemoved says which setting removes a tool, or returns "" if none does.
func (rt *Runtime) whyRemoved(spec Spec) string {
	if slices.Contains(rt.policy.disabled, spec.Name) {
		return "with --disable-tool " + spec.Name
	}
	for _, flag := range spec.EnabledBy {
		if !rt.settings.IsSet(flag) {
			return "without " + flag
		}
	}
	for _, flag := range rt.server.flagsThatRemove(spec) {
		if rt.settings.IsSet(flag) {
			return "with " + flag
		}
	}
	return ""
}

func (t Tool) protocolForm() (definition mcp.Tool, err error) {
	definition = mcp.Tool{Name: t.Name, Description: t.Description, Annotations: mcp.ToolAnnotation{
		ReadOnlyHint:  new(!t.Effect.writes()),
		OpenWorldHint: new(t.Effect&ReachesOutside != 0),
	}}
	if t.Effect.writes() {
		definition.Annotations.DestructiveHint = new(t.Effect&Destroys != 0)
	}
	if definition.RawInputSchema, err = catalog.Schema(t.params); err == nil && t.Output != nil {
		definition.RawOutputSchema, err = catalog.Schema(t.output)
	}
	return definition, err
}

func toolNames(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}
