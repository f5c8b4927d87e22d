package journal

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// Undo reverts a change, or for id 0 the latest that is not undone yet. It
// changes nothing if that would overwrite anything done since.
func (j *Journal) Undo(ctx context.Context, user User, id int) (Summary, error) {
	unlock, err := j.lock(ctx)
	if unlock != nil {
		defer unlock()
	}
	if err != nil {
		return Summary{}, err
	}
	r, err := j.find(ctx, user, id)
	switch {
	case err != nil:
		return Summary{}, err
	case r.State == Undone:
		return Summary{}, fault.Conflict.Errorf("change %d is already undone", r.ID)
	case r.Permanent:
		return Summary{}, fault.Conflict.Errorf("change %d was permanent, and cannot be undone", r.ID).Hint("For an earlier one, give its id from list_changes")
	}
	if err := j.complete(r); err != nil {
		return Summary{}, err
	}
	if r.State == Interrupted {
		r.sweep(user.Guard.Strict())
	}
	if err := j.revert(ctx, user.Guard.Strict(), r); err != nil {
		return Summary{}, err
	}
	r.State, r.Bytes = Undone, fileOverhead*int64(len(r.Steps))
	j.dropCopies(r)
	if j.save(r) != nil {
		j.forget(r)
	}
	return r.summary(), nil
}

// sweep removes what a killed server left half-built beside the record's paths.
func (r *record) sweep(guard *safepath.Guard) {
	swept := map[string]bool{}
	for path := range r.paths {
		if dir := filepath.Dir(path); !swept[dir] {
			swept[dir] = true
			if p, err := guard.ResolveLink(path, safepath.Write); err == nil {
				_ = p.SweepBeside() // it is only litter
			}
		}
	}
}

// revert checks every step before it takes any back.
func (j *Journal) revert(ctx context.Context, guard *safepath.Guard, r *record) error {
	wasDone := r.State == Done
	var reversals []func() error
	for i, s := range slices.Backward(r.Steps) {
		if s.isUntaken {
			continue
		}
		reversal, err := undoing{ctx: ctx, journal: j, guard: guard, id: r.ID, step: s, index: i, isLast: i == len(r.Steps)-1, wasCutShort: !wasDone}.check()
		if err != nil {
			return err
		}
		if reversal != nil {
			reversals = append(reversals, reversal)
		}
	}
	mark := func(state State) {
		if r.State = state; wasDone {
			_ = j.save(r) // an undo must work on a full disk
		}
	}
	mark(Interrupted)
	// It stays marked so only if something may have been touched.
	var isTouched atomic.Bool
	err := r.each(ctx, len(reversals), func(i int) error {
		err := reversals[i]()
		if err == nil || !errors.Is(err, fault.Conflict) && !errors.Is(err, fault.Denied) {
			isTouched.Store(true)
		}
		return err
	})
	if err != nil && !isTouched.Load() {
		mark(Done)
	}
	return err
}
