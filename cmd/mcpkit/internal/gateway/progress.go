package gateway

import (
	"context"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/pkg/common"
)

// relayBacklog is how many reports wait for a slow caller before some are dropped.
const relayBacklog = 64

// A relay passes one call's progress on, so that a caller who is slow to read
// does not hold up the goroutine that reads the server for everyone.
type relay struct {
	reports        chan client.Progress
	last, finished chan struct{}
}

func startRelay(ctx context.Context) *relay {
	r := &relay{reports: make(chan client.Progress, relayBacklog), last: make(chan struct{}), finished: make(chan struct{})}
	go func() {
		defer close(r.finished)
		for {
			select {
			case p := <-r.reports:
				common.Progress(ctx, p.Done, p.Total, p.Message)
			case <-r.last:
				if len(r.reports) == 0 {
					return
				}
			}
		}
	}()
	return r
}

func (r *relay) report(p client.Progress) {
	select {
	case r.reports <- p:
	default:
	}
}

// finish returns once the reports so far have been sent.
func (r *relay) finish() {
	close(r.last)
	<-r.finished
}
