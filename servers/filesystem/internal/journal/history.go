package journal

import (
	"cmp"
	"context"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// A Summary describes a change.
type Summary struct {
	ID        int
	Time      time.Time
	Tool      string
	State     State
	Permanent bool
	// Path is what the change was about, and From where a move began.
	Path, From string
	// Others is how many more files it changed.
	Others int
}

func (r *record) summary() Summary {
	last := r.Steps[len(r.Steps)-1]
	s := Summary{ID: r.ID, Time: r.Time, Tool: r.Tool, State: r.State, Permanent: r.Permanent, Path: string(last.Path), From: string(last.From)}
	for _, step := range r.Steps[:len(r.Steps)-1] {
		if step.Action != made {
			s.Others++
		}
	}
	s.Others = max(s.Others, r.Aside.Steps)
	return s
}

func (r *record) paths(yield func(string) bool) {
	for _, s := range r.Steps {
		if !yield(string(s.Path)) || s.From != "" && !yield(string(s.From)) {
			return
		}
	}
}

func (j *Journal) isRecent(r *record) bool { return time.Since(r.Time) <= j.maxAge }

// shows reports whether there is a record, and the user may see it.
func (j *Journal) shows(r *record, user User) bool {
	if r == nil || r.Caller != user.Name || !j.isRecent(r) {
		return false
	}
	for path := range r.paths {
		if !user.Guard.Allows(path, safepath.Write) {
			return false
		}
	}
	return r.Aside.Steps == 0 || user.Guard.Allows(string(r.Aside.Folder), safepath.Write)
}

// List gives yield the user's changes, newest first, until that returns false.
// It takes no lock, so a change that is under way shows as interrupted.
func (j *Journal) List(ctx context.Context, user User, yield func(Summary) bool) error {
	return j.each(ctx, user, func(r *record) bool { return yield(r.summary()) })
}

func (j *Journal) each(ctx context.Context, user User, yield func(*record) bool) error {
	err := j.eachVolume(func(v volume) bool {
		for _, id := range v.newestFirst() {
			if r := v.record(id); j.shows(r, user) && !yield(r) {
				return false
			}
		}
		return ctx.Err() == nil
	})
	return cmp.Or(err, ctx.Err())
}

// find answers alike for another's change and for none.
func (j *Journal) find(ctx context.Context, user User, id int) (found *record, err error) {
	if id != 0 {
		v, err := j.load(id)
		if r := v.record(id); err != nil || j.shows(r, user) {
			return r, err
		}
		return nil, fault.NotFound.Errorf("there is no change %d in this server's writable folders", id).Hint("Call list_changes")
	}
	err = j.each(ctx, user, func(r *record) bool {
		if r.State != Undone {
			found = r
		}
		return found == nil
	})
	if err == nil && found == nil {
		err = fault.NotFound.Errorf("there is no change to undo")
	}
	return found, err
}
