// Package journal makes changes to files so that they can be undone, also after
// a restart or a crash. A change's steps are written down before any is taken,
// and an undo goes by the state that it finds, so either can be cut short.
//
// One lock covers all of a user's changes, in all servers. Start at [Journal.Do]
// and [Journal.Undo]; store.go has the format on disk.
package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// lockPoll is how often a server tries for the lock that another holds.
const lockPoll = 2 * time.Millisecond

// A Journal is the user's record of changes, which several servers may share.
type Journal struct {
	dir      string
	maxBytes int64
	maxAge   time.Duration
	// turn orders this process's calls, as the file lock does processes.
	turn chan struct{}
}

// New returns the journal in dir. It touches nothing until it is used.
func New(dir string, maxBytes int64, maxAge time.Duration) *Journal {
	return &Journal{dir: dir, maxBytes: maxBytes, maxAge: maxAge, turn: make(chan struct{}, 1)}
}

// A User sees and undoes only its own changes that lie in its guard's writable roots.
type User struct {
	Name  string
	Guard *safepath.Guard
}

// A Request names a change.
type Request struct {
	User
	Tool string
	// Permanent keeps nothing of what the change destroys, and so works even
	// when the journal does not.
	Permanent bool
}

// Do has plan list a change's steps, and takes all of them or none. No other
// change runs meanwhile, so plan should resolve and read its paths itself. It
// returns the change's number, or 0 if there were no steps or no record.
func (j *Journal) Do(ctx context.Context, request Request, plan func(*Change) error) (int, error) {
	unlock, storeErr := j.lock(ctx)
	if unlock == nil {
		return 0, storeErr
	}
	defer unlock()
	c := &Change{ctx: ctx, journal: j, guard: request.Guard.Strict()}
	c.record = record{Version: formatVersion, Caller: request.Name, Tool: request.Tool, Permanent: request.Permanent, State: Interrupted}
	if err := plan(c); err != nil || len(c.record.Steps) == 0 {
		return 0, err
	}
	c.record.Aside = asideFor(&c.record, c.guard)
	var previous *record
	if storeErr == nil {
		previous, storeErr = j.begin(&c.record)
	}
	if storeErr != nil && !request.Permanent {
		return 0, unusable(storeErr)
	}
	if previous != nil && previous.State == Interrupted && j.complete(previous) == nil {
		previous.sweep(c.guard)
	}
	if err := c.run(); err != nil {
		return 0, err
	}
	return c.record.ID, nil
}

// lock waits for the turn to change files. If only the journal's folder is at
// fault, it returns both the error and a way to unlock.
func (j *Journal) lock(ctx context.Context) (unlock func(), err error) {
	busy := fault.Timeout.Errorf("an earlier change is still running").Hint("Call again when it is done")
	select {
	case j.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, busy
	}
	file := flock.New(filepath.Join(j.dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDONLY|unpolled))
	unlock = func() {
		_ = file.Close() // closing releases it, whatever else fails
		<-j.turn
	}
	if j.dir == "" {
		return unlock, unusable(errors.New("the user has no home folder"))
	}
	if err = os.MkdirAll(filepath.Join(j.dir, recordsName), 0o700); err == nil {
		_, err = file.TryLockContext(ctx, lockPoll)
	}
	if ctx.Err() != nil {
		unlock()
		return nil, busy
	}
	return unlock, unusable(err)
}

// unusable words a failure of the journal's own storage.
func unusable(err error) error {
	if _, worded := errors.AsType[*fault.Error](err); err == nil || worded {
		return err
	}
	return fault.Unavailable.Errorf("cannot write the undo journal: %w", err).
		Hint("Free some space or have the operator set XDG_STATE_HOME; permanent=true writes or deletes without undo")
}
