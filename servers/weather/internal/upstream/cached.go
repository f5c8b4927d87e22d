package upstream

import (
	"context"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
)

// Cached gets a path through a store, within the host's [Host.Share] of the time.
func (h *Host) Cached[T any](ctx context.Context, store *cache.Store[T], path string, lifetime time.Duration) cache.Result[T] {
	ctx, cancel := h.Share(ctx)
	defer cancel()
	return store.Get(ctx, h.URL(path), func(ctx context.Context, _ *cache.Entry[T]) (fetched *cache.Entry[T], err error) {
		err = h.Get(ctx, Request{Path: path}, func(reply Reply) (err error) {
			fetched, err = store.Parse(cache.NewRecord(reply.Body, reply.Clock, lifetime))
			return err
		})
		return fetched, err
	})
}
