package common

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/common/internal/schema"
)

// A Prompt is a message template that a host offers to its user.
type Prompt struct {
	Name        string
	Description string
	// Params are coerced, defaulted and validated as a tool's are.
	Params []Param
	// Render returns the text of the user's message.
	Render func(ctx context.Context, args Args) (string, error)
	// Proxy stands in for Render. It gets the arguments as they arrived, and
	// returns another server's whole result, within a time limit of its own.
	Proxy func(ctx context.Context, args map[string]string) (jsontext.Value, error)
}

// SetPrompts replaces the prompts that stand beside the declared ones. After
// Start it needs [Server.Live]. On an error the earlier set stays.
func (rt *Runtime) SetPrompts(prompts ...Prompt) error {
	var listed []server.ServerPrompt
	seen := map[string]bool{}
	for _, p := range slices.Concat(rt.server.Prompts, prompts) {
		if seen[p.Name] {
			return fmt.Errorf("there is already a prompt named %s", p.Name)
		}
		seen[p.Name] = true
		checker, err := schema.Compile(p.Params)
		if err != nil {
			return fmt.Errorf("prompt %s: %w", p.Name, err)
		}
		definition := mcp.Prompt{Name: p.Name, Description: p.Description}
		for _, param := range p.Params {
			definition.Arguments = append(definition.Arguments, mcp.PromptArgument{Name: param.Name, Description: param.Description, Required: param.Required})
		}
		listed = append(listed, server.ServerPrompt{Prompt: definition, Handler: rt.promptHandler(p, checker)})
	}
	rt.protocol.SetPrompts(listed...)
	return nil
}

func (rt *Runtime) promptHandler(p Prompt, checker *schema.Checker) server.PromptHandlerFunc {
	return func(ctx context.Context, request mcp.GetPromptRequest) (result *mcp.GetPromptResult, err error) {
		err = rt.guard(ctx, slog.String("prompt", p.Name), "", p.Proxy != nil, func(ctx context.Context) (err error) {
			result, err = p.get(ctx, checker, request.Params.Arguments)
			return err
		})
		return result, err
	}
}

func (p Prompt) get(ctx context.Context, checker *schema.Checker, given map[string]string) (*mcp.GetPromptResult, error) {
	if p.Proxy != nil {
		result, err := p.Proxy(ctx, given)
		if err != nil {
			return nil, err
		}
		return verbatimPrompt(result)
	}
	encoded, err := json.Marshal(given)
	if err != nil {
		return nil, err
	}
	if encoded, err = checker.Normalize(encoded); err != nil {
		return nil, err
	}
	var args Args
	if err := json.Unmarshal(encoded, &args); err != nil {
		return nil, err
	}
	text, err := p.Render(ctx, args)
	return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), err
}
