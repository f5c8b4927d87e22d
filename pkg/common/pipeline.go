package common

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// overrunGrace is how long a handler may run past its deadline, to return what
// it has, before the call is answered without it.
const overrunGrace = 2 * time.Second

// A call is one use of a tool on its way through the pipeline.
type call struct {
	rt     *Runtime
	tool   *servedTool
	params callParams
	meta   requestMeta
	modern bool
	caller string

	mu           sync.Mutex
	finished     bool
	target       string
	progress     float64
	progressSent time.Time
	questions    questions
}

// run takes the call through the pipeline and calls reply exactly once. That
// happens before run returns, unless the handler overruns its deadline.
func (c *call) run(ctx context.Context, reply func(*outcome)) {
	ctx, c.caller = context.WithValue(ctx, callKey{}, c), Caller(ctx)
	started := time.Now()
	finish := func(result Result, err error) {
		if !c.finish() {
			return
		}
		o := c.conclude(result, err)
		c.rt.record(ctx, slog.String("tool", c.tool.Name), c.target, o.status(ctx), started)
		if observe := c.rt.server.Observe; observe != nil {
			observe(c.tool.Name, o.failure != "" && ctx.Err() == nil, time.Since(started))
		}
		reply(o)
	}
	defer c.rt.recoverAs(func(err error) { finish(Result{}, err) })

	args, err := c.params.Arguments, error(nil)
	if c.tool.checker != nil {
		args, err = c.tool.checker.Normalize(args)
	}
	if err == nil && c.tool.confirm {
		err = confirm(ctx, c.tool.Name, args)
	}
	if err != nil {
		finish(Result{}, err)
		return
	}

	limited, cancel := context.WithTimeout(ctx, c.tool.Timeout)
	defer cancel()
	// The slot is held until the reply is written, so a client that stops
	// reading cannot make results pile up.
	select {
	case c.tool.slots <- struct{}{}:
		defer func() { <-c.tool.slots }()
	case <-limited.Done():
		finish(Result{}, fault.Timeout.Errorf("%s did not start within %s, behind other calls", c.tool.Name, c.tool.Timeout).
			Hint("Make fewer calls at once"))
		return
	}
	disarm := context.AfterFunc(limited, func() {
		time.AfterFunc(overrunGrace, func() { finish(Result{}, c.overrun()) })
	})
	result, err := c.tool.handle(limited, args)
	disarm()
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained && errors.Is(limited.Err(), context.DeadlineExceeded) {
		err = fault.Timeout.Errorf("%s was stopped at its limit of %s", c.tool.Name, c.tool.Timeout).
			Hint("Ask for less, or have the operator raise --timeout")
	}
	finish(result, err)
}

// finish reports whether this is the call's first end.
func (c *call) finish() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := !c.finished
	c.finished = true
	return first
}

func (c *call) conclude(result Result, err error) *outcome {
	var o *outcome
	switch {
	case errors.Is(err, ErrAsking):
		return &outcome{question: c.question()}
	case err != nil:
		o = failed(err)
	case result.outcome != nil:
		return result.outcome
	default:
		o = succeeded(result)
	}
	if c.tool.checker == nil {
		return o
	}
	return o.fit(c.rt.budget)
}

func (c *call) overrun() error {
	err := fault.Timeout.Errorf("%s did not stop at its limit of %s", c.tool.Name, c.tool.Timeout)
	if c.tool.Effect.writes() {
		return err.Hint("It may still finish, so check before calling it again")
	}
	return err.Hint("What it reads may be stalled; other calls still work")
}

func (o *outcome) status(ctx context.Context) string {
	switch {
	case o.question != nil:
		return "input_required"
	case o.failure == "":
		return "ok"
	case ctx.Err() != nil:
		return "cancelled"
	}
	return string(o.failure)
}

// record writes the audit line of a call or a resource read.
func (rt *Runtime) record(ctx context.Context, subject slog.Attr, target, status string, started time.Time) {
	if !rt.audit.Enabled(ctx, slog.LevelInfo) {
		return
	}
	now := time.Now()
	line := slog.NewRecord(now, slog.LevelInfo, "call", 0)
	line.AddAttrs(subject, slog.String("caller", Caller(ctx)), slog.String("target", target),
		slog.String("outcome", status), slog.Float64("duration_ms", float64(now.Sub(started).Microseconds())/1000))
	if err := rt.audit.Handler().Handle(ctx, line); err != nil {
		rt.Log.Error("cannot write the audit line", "error", err)
	}
}

// recoverAs, when deferred, turns a panic into an error. The panic's text may
// hold the user's data, so it goes to the log alone.
func (rt *Runtime) recoverAs(report func(error)) {
	if cause := recover(); cause != nil {
		rt.Log.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		report(fault.Internal.Errorf("the server hit a bug").Hint("Its log has the details; other calls still work"))
	}
}
