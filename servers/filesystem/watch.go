package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/watch"
)

func (s *server) subscribe(ctx context.Context, uri string, changed func()) error {
	name, err := pathOfURI(uri)
	if err != nil {
		return err
	}
	return s.watch(ctx, name, func(burst watch.Burst) {
		if burst.Trouble != nil {
			slog.Warn("a subscription may miss changes", "uri", uri, "error", burst.Trouble)
		}
		changed()
	})
}

func (s *server) watch(ctx context.Context, name string, report func(watch.Burst)) error {
	guard, err := s.roots.guard(ctx)
	if err != nil {
		return err
	}
	return s.watcher.Watch(ctx, guard, name, report)
}

type waitArgs struct {
	Path    string `json:"path" desc:"A file or folder; it need not exist yet"`
	Seconds int    `json:"timeout_seconds" default:"30" min:"1" max:"45" desc:"Longest wait"`
}

func (s *server) waitForChange() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "wait_for_change",
		Description: "Wait until a file, or anything in a folder, changes.",
		Returns:     "A line for each path that was created, modified or deleted in one burst, or that nothing changed.",
		Effect:      common.Reads,
		Timeout:     48 * time.Second,
	}, func(ctx context.Context, args waitArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		watching, stop := context.WithCancel(ctx)
		defer stop()
		timeout, first := time.After(time.Duration(args.Seconds)*time.Second), make(chan watch.Burst, 1)
		if err := s.watch(watching, args.Path, func(burst watch.Burst) { first <- burst; stop() }); err != nil {
			return common.Result{}, err
		}
		common.Progress(ctx, 1, 0, "watching")
		select {
		case <-ctx.Done():
			return common.Result{}, ctx.Err()
		case <-timeout:
			return common.Textf("No change in %d s", args.Seconds), nil
		case burst := <-first:
			page := common.NewPage(common.Budget(ctx))
			for i, change := range burst.Changes {
				if !page.Add(string(change.Kind) + " " + printable(change.Path)) {
					burst.Unlisted += len(burst.Changes) - i
					break
				}
			}
			if burst.Unlisted > 0 {
				page.Note("and %s", english.Count(burst.Unlisted, "more event"))
			}
			if burst.Trouble != nil {
				page.Note("some changes may be missing: %.250s", burst.Trouble)
			}
			return page.Result(), nil
		}
	})
}
