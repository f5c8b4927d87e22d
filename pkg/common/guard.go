package common

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// guard gives work that is not a tool call the pipeline's recovery, deadline
// and audit, and turns its error into one of the protocol. A proxy has its own deadline.
func (rt *Runtime) guard(ctx context.Context, subject slog.Attr, target string, proxied bool, work func(context.Context) error) (err error) {
	started := time.Now()
	rt.awaited.Add(1)
	defer rt.awaited.Add(-1)
	defer func() {
		status := "ok"
		if err != nil {
			status = string(fault.CodeOf(err))
			err = server.NewHandlerError(asProtocolError(ctx, err))
		}
		rt.record(ctx, subject, fmt.Sprintf("%.*s", maxAuditTarget, target), status, started)
	}()
	defer rt.recoverAs(func(cause error) { err = cause })
	if proxied {
		return work(rt.outsideTool(ctx))
	}
	limited, cancel := context.WithTimeout(ctx, cmp.Or(rt.policy.timeouts[""], defaultTimeout))
	defer cancel()
	return work(rt.outsideTool(limited))
}

// outsideTool returns a context in which Budget, Client and Audit work.
func (rt *Runtime) outsideTool(ctx context.Context) context.Context {
	return context.WithValue(ctx, callKey{}, &call{rt: rt, finished: true})
}
