package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common"
)

type probeArgs struct {
	Feature string `json:"feature" default:"all" enum:"all|roots|elicitation|sampling" desc:"Which to try"`
}

func probeTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "probe_host",
		Description: "Try roots, elicitation and sampling where the client declares them, and report what worked. The user may be asked a question.",
		Returns:     "A line for each feature: worked, failed or not declared.",
		Effect:      common.Reads,
		Timeout:     patience,
	}, probe)
}

// probe asks everything at once, so a form that nobody fills in holds up nothing else.
func probe(ctx context.Context, args probeArgs) (common.Result, error) {
	can := common.Client(ctx).Capabilities
	features := []struct {
		name     string
		declared bool
		try      func(context.Context) (string, error)
		answer   string
		err      error
	}{
		{name: "roots", declared: can.Roots != nil, try: tryRoots},
		{name: "elicitation", declared: can.Elicitation != nil, try: tryElicitation},
		{name: "sampling", declared: can.Sampling != nil, try: trySampling},
	}
	var asking sync.WaitGroup
	wanted := func(name string) bool { return args.Feature == "all" || args.Feature == name }
	for i := range features {
		if f := &features[i]; f.declared && wanted(f.name) {
			asking.Go(func() { f.answer, f.err = f.try(ctx) })
		}
	}
	asking.Wait()

	var lines []string
	for _, f := range features {
		switch {
		case !wanted(f.name):
		case errors.Is(f.err, common.ErrAsking):
			return common.Result{}, f.err
		case !f.declared:
			lines = append(lines, f.name+": not declared")
		case f.err != nil:
			lines = append(lines, fmt.Sprintf("%s: failed: %v", f.name, f.err))
		default:
			lines = append(lines, f.name+": worked: "+f.answer)
		}
	}
	return common.Text(strings.Join(lines, "\n")), nil
}

func tryRoots(ctx context.Context) (string, error) {
	uris, err := common.Roots(ctx)
	return fmt.Sprintf("%q", uris), err
}

func tryElicitation(ctx context.Context) (string, error) {
	answer, err := common.Elicit(ctx, "elicitation", "mcp-echo is testing whether this host can ask you a question.",
		common.Param{Name: "word", Type: catalog.String, Description: "Any word"})
	return strings.TrimSpace(fmt.Sprintf("the user chose %s %s", answer.Action, answer.Content)), err
}

func trySampling(ctx context.Context) (string, error) {
	text, err := common.Sample(ctx, "sampling", "Reply with the one word: pong", 16)
	return fmt.Sprintf("the model said %q", text), err
}
