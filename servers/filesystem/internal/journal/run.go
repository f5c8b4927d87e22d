package journal

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// parallelFiles is how many files are rewritten at once. Each waits for the
// disk, which serves many such waits with one flush.
const parallelFiles = 32

func (r *record) onlyRewrites() bool {
	return !slices.ContainsFunc(r.Steps, func(s *step) bool { return s.Action != replaced })
}

// each does work for the numbers up to n, and starts none after one has failed.
// It goes in order unless the record's steps do not depend on each other.
func (r *record) each(ctx context.Context, n int, work func(i int) error) (err error) {
	if n == 1 || !r.onlyRewrites() {
		for i := 0; i < n && err == nil; i++ {
			if err = ctx.Err(); err == nil {
				err = work(i)
			}
		}
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	for i := range n {
		group.Go(func() error {
			if err := running.Err(); err != nil {
				return err
			}
			return work(i)
		})
	}
	return group.Wait()
}

func (c *Change) run() error {
	r := &c.record
	isTaken := make([]bool, len(r.Steps))
	err := r.each(c.ctx, len(r.Steps), func(i int) error {
		err := r.Steps[i].take(i)
		isTaken[i] = err == nil
		return err
	})
	if err != nil {
		return c.rollBack(isTaken, err)
	}
	if r.State = Done; r.ID > 0 {
		_ = c.journal.save(r) // left as interrupted, it can be undone all the same
	}
	return nil
}

// rollBack takes back what was done of a change that failed.
func (c *Change) rollBack(isTaken []bool, cause error) error {
	r, j := &c.record, c.journal
	if r.Permanent && r.Steps[0].Action == replaced && slices.Contains(isTaken, true) {
		return fault.CodeOf(cause).Errorf("%w", cause).Hint("Some of the files are changed, and stay so")
	}
	for i, s := range r.Steps {
		leftTraces := exists(j.newCopy(r.ID, i)) || s.Action == removed && exists(j.oldCopy(r.ID, i)) || s.Action == moved && !exists(string(s.From))
		s.isUntaken = !isTaken[i] && !leftTraces
	}
	if err := j.revert(context.WithoutCancel(c.ctx), c.guard, r); err != nil {
		return fault.CodeOf(cause).Errorf("%w", errors.Join(cause, err)).Hint("The change is half made; undo_change with id=%d restores it", r.ID)
	}
	if r.ID > 0 {
		j.forget(r)
	}
	return cause
}
