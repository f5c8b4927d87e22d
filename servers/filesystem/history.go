package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/journal"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

// changeTime is the limit for a tool that may work through a large tree.
const changeTime = 45 * time.Second

// change runs plan as one journalled change, and returns the words that end its
// confirmation. plan gets the guard to resolve its paths with.
func (s *server) change(ctx context.Context, tool string, permanent bool, plan func(*safepath.Guard, *journal.Change) error) (string, error) {
	user, err := s.user(ctx)
	if err != nil {
		return "", err
	}
	id, err := s.journal.Do(ctx, journal.Request{User: user, Tool: tool, Permanent: permanent},
		func(c *journal.Change) error { return plan(user.Guard, c) })
	switch {
	case permanent:
		return " (permanent)", err
	case id == 0:
		return "", err
	}
	return fmt.Sprintf(" (change %d)", id), err
}

func (s *server) user(ctx context.Context) (journal.User, error) {
	guard, err := s.roots.guard(ctx)
	return journal.User{Name: common.Caller(ctx), Guard: guard}, err
}

type undoArgs struct {
	ID int `json:"id,omitempty" min:"0" desc:"Default: the latest not yet undone"`
}

func (s *server) undoChange() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "undo_change",
		Description: "Revert a write, edit, move, copy or delete. Never overwrites later changes.",
		Returns:     "The change that was undone.",
		Effect:      common.Destroys,
		Timeout:     changeTime,
	}, func(ctx context.Context, args undoArgs) (common.Result, error) {
		user, err := s.user(ctx)
		if err != nil {
			return common.Result{}, err
		}
		undone, err := s.journal.Undo(ctx, user, args.ID)
		common.Audit(ctx, undone.Path)
		return common.Textf("Undid change %d: %s", undone.ID, describe(undone)), err
	})
}

// changesPerPage is low because the latest few are nearly always the ones wanted.
const changesPerPage = 50

type listChangesArgs struct {
	Offset int `json:"offset,omitempty" min:"0" desc:"Changes to skip"`
}

func (s *server) listChanges() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "list_changes",
		Description: "List past changes with their ids, newest first.",
		Returns:     "One line a change: id, time, tool, path, and whether it is undone, permanent or interrupted.",
		Effect:      common.Reads,
		DisabledBy:  []string{readOnlyFlag},
	}, func(ctx context.Context, args listChangesArgs) (common.Result, error) {
		user, err := s.user(ctx)
		if err != nil {
			return common.Result{}, err
		}
		page := newResultPage(ctx, args.Offset)
		err = s.journal.List(ctx, user, func(c journal.Summary) bool {
			if page.more = page.seen-args.Offset == changesPerPage; page.more {
				return false
			}
			return page.add(func() string {
				line := fmt.Sprintf("%d %s %s", c.ID, timestamp(c.Time), describe(c))
				switch {
				case c.Permanent:
					return line + " (permanent)"
				case c.State != journal.Done:
					return line + " (" + string(c.State) + ")"
				}
				return line
			})
		})
		return page.finish("No changes", walk.Skipped{}, err)
	})
}

func describe(c journal.Summary) string {
	switch {
	case c.From != "":
		return fmt.Sprintf("%s %s -> %s", c.Tool, printable(c.From), printable(c.Path))
	case c.Others > 0:
		return fmt.Sprintf("%s %s and %s", c.Tool, printable(c.Path), english.Count(c.Others, "other file"))
	}
	return c.Tool + " " + printable(c.Path)
}
