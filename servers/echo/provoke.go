package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// patience is the time limit of the tools that wait, just short of the
// shortest that hosts have.
const patience = 49 * time.Second

type delayArgs struct {
	Seconds float64 `json:"seconds" min:"0" max:"3600" desc:"How long to wait"`
	Steps   int     `json:"steps" default:"10" min:"0" max:"1000" desc:"How many progress reports to send"`
}

func delayTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "delay_reply",
		Description: "Wait, reporting progress. Tests the host's timeout, progress display and cancellation.",
		Returns:     "How long it waited.",
		Effect:      common.Reads,
		Timeout:     patience,
	}, delay)
}

func delay(ctx context.Context, args delayArgs) (common.Result, error) {
	started, total := time.Now(), time.Duration(args.Seconds*float64(time.Second))
	if deadline, _ := ctx.Deadline(); total > deadline.Sub(started) {
		return common.Result{}, fault.InvalidArgument.Errorf("%s is not within this tool's time limit", total).
			Hint("Ask for less, or have the operator add --timeout delay_reply=%s", (total + time.Second).Round(time.Second))
	}
	steps := max(args.Steps, 1)
	for step := 1; step <= steps; step++ {
		select {
		case <-time.After(total*time.Duration(step)/time.Duration(steps) - time.Since(started)):
		case <-ctx.Done():
			return common.Result{}, ctx.Err()
		}
		if args.Steps > 0 {
			common.Progress(ctx, float64(step), float64(steps), fmt.Sprintf("step %d of %d", step, steps))
		}
	}
	return common.Textf("Waited %s.", time.Since(started).Round(time.Millisecond)), nil
}

type errorArgs struct {
	Kind string `json:"kind" enum:"invalid_argument|not_found|denied|conflict|too_large|timeout|unavailable|internal|panic|protocol" desc:"protocol is a JSON-RPC error; the others are error results"`
}

func errorTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "return_error",
		Description: "Fail on purpose, to see how the host shows errors.",
		Returns:     "The error.",
		Effect:      common.Reads,
	}, fail)
}

func fail(_ context.Context, args errorArgs) (common.Result, error) {
	const message = "this error was asked for"
	switch args.Kind {
	case "panic":
		panic(message)
	case "protocol":
		return common.Result{}, common.ProtocolError{Code: mcp.INTERNAL_ERROR, Message: message}
	}
	return common.Result{}, fault.Code(args.Kind).Errorf(message).Hint("Nothing is wrong")
}

// A toolList adds and removes one tool.
type toolList struct {
	rt *common.Runtime

	mu    sync.Mutex
	added bool
}

func (l *toolList) tool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "change_tool_list",
		Description: "Add the tool confirm_change, or remove it if present. Tests whether the host follows list changes.",
		Returns:     "Which of the two it did.",
		Effect:      common.Writes,
	}, l.change)
}

func (l *toolList) change(context.Context, struct{}) (common.Result, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.added = !l.added; !l.added {
		return common.Text("Removed confirm_change."), l.rt.SetTools()
	}
	return common.Text("Added confirm_change. If it is not among your tools now, the host ignores list changes."), l.rt.SetTools(common.NewTool(common.Spec{
		Name:        "confirm_change",
		Description: "Prove that the host has seen the new tool list.",
		Returns:     "A confirmation.",
		Effect:      common.Reads,
	}, func(context.Context, struct{}) (common.Result, error) {
		return common.Text("The host follows list changes."), nil
	}))
}
