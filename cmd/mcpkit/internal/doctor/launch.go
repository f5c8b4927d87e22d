package doctor

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/catalog"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

var (
	errSilent = errors.New("there was no answer")
	errMerged = errors.New("its answer was on the same line as other output")
)

// start runs the server as its host would, and checks what it says.
func (e *examination) start(ctx context.Context) {
	ctx, stop := context.WithTimeoutCause(ctx, e.doctor.Timeout, fmt.Errorf("%w within %s", errSilent, e.doctor.Timeout))
	defer stop()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var firstStray atomic.Pointer[string]
	tools, err := e.listTools(ctx, func(line string) {
		if firstStray.CompareAndSwap(nil, &line); strings.Contains(line, `"jsonrpc"`) && strings.Contains(line, `"result"`) {
			giveUp(errMerged)
		}
	})
	if stray := firstStray.Load(); stray != nil {
		e.report(Fault, "the server wrote a line on stdout that is not a message: %.200q", "Have it log to stderr, or turn that output off", *stray)
	}
	switch {
	case err == nil:
		e.Tools = new(len(tools))
		e.checkTools(tools)
	case errors.Is(err, client.ErrUnauthorized):
		e.report(Warning, "%s", `Check "headers", unless you sign in to it through %s`, err.Error(), e.host.Title)
	case e.launch.Command == "":
		e.report(Fault, "%.500s", "Check the URL, and that the server is running", err.Error())
	case errors.As(err, new(*client.ExitError)):
		e.report(Fault, "%s", `Act on what it says. If it lacks a variable, set that in "env"`, err.Error())
	case errors.Is(err, errSilent):
		e.report(Fault, "%s", "Check that it serves MCP over stdio, which may take a flag. If it downloads itself first, run it once by hand", err.Error())
	default:
		e.report(Fault, "%s", "Check that this is an MCP server, built for this system; mcpkit tap shows what it sends", err.Error())
	}
}

func (e *examination) listTools(ctx context.Context, onStray func(string)) ([]client.Tool, error) {
	l := e.launch
	target := client.Target{Command: e.program, Args: l.Args, Env: l.World.Env, Dir: l.World.Dir}
	if l.Command == "" {
		target = client.Target{URL: l.URL, Headers: l.Headers, SSE: l.Type == "sse"}
	}
	server, err := client.Connect(ctx, target, client.Options{OnStray: onStray})
	if err != nil {
		return nil, err
	}
	defer server.Close()
	return server.ListAs[client.Tool](ctx, client.Tools)
}

func (e *examination) checkTools(tools []client.Tool) {
	const remove = "Have its author change that, or turn the tool off"
	seen := map[string]bool{}
	for _, tool := range tools {
		switch limit := e.host.MaxNameLength; {
		case seen[tool.Name]:
			e.report(Fault, "two tools are named %q", remove, tool.Name)
		case !hosts.IsPlainName(tool.Name):
			e.report(Fault, "the tool name %q is not %s, as model APIs require", remove, tool.Name, public(hosts.PlainName))
		case limit > 0 && len(e.Name)+len(tool.Name) > limit:
			e.report(Fault, "with the server's name, that of the tool %s is over the %d characters that %s allows", "Give the server a shorter name", tool.Name, limit, e.host.Title)
		}
		seen[tool.Name] = true

		for _, problem := range catalog.Unportable(tool.InputSchema) {
			if e.host.StrictSchemas || isWidelyRejected(problem) || tool.InputSchema.Kind() != '{' {
				e.report(Fault, "the schema of the tool %s has what some hosts reject: %.200s", remove+". One such tool can fail every request", tool.Name, problem)
			} else {
				e.report(Warning, "the schema of the tool %s has what some models reject: %.200s", "If requests fail with your model, turn the tool off", tool.Name, problem)
			}
		}
		var output struct {
			Type    any    `json:"type"`
			Dialect string `json:"$schema"`
		}
		switch err := json.Unmarshal(tool.OutputSchema, &output, jsonview.Lenient); {
		case tool.OutputSchema == nil:
		case err != nil || output.Type != "object":
			e.report(Fault, `the outputSchema of the tool %s lacks "type": "object", so many clients lose every tool`, remove, tool.Name)
		case e.host.Name == hosts.ClaudeDesktop && strings.Contains(output.Dialect, "draft-07"):
			e.report(Warning, `the outputSchema of the tool %s has a draft-07 "$schema", which versions of %s reject`, remove, tool.Name, e.host.Title)
		}
	}
}

// isWidelyRejected picks the problems of [catalog.Unportable] that more than
// Gemini's models have: those of the root's shape, and an array without items.
func isWidelyRejected(problem string) bool {
	atRoot := !strings.Contains(problem, " at /")
	return strings.HasPrefix(problem, `an array without "items"`) || atRoot && !strings.Contains(problem, "def") && !strings.Contains(problem, "$ref")
}
