package journal

import (
	"context"
	"path/filepath"
	"slices"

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
	if !wasDone {
		r.sweep(guard)
	}
	var reversals []func() error
	for i, s := range slices.Backward(r.Steps) {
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
	for i, reversal := range reversals {
		if err := reversal(); err != nil {
			if last := len(r.Steps) - 1; i == 0 && (r.Steps[last].Action != replaced || !exists(j.newCopy(r.ID, last))) {
				mark(Done) // nothing was touched
			}
			return err
		}
	}
	return nil
}
