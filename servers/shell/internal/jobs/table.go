package jobs

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// The limits for each caller. The oldest job that has ended makes room.
const (
	maxRunning = 8
	maxKept    = 32
)

// A Table starts jobs, and holds each caller's own.
type Table struct {
	encoding encoding.Encoding
	ctx      context.Context
	stopAll  context.CancelFunc
	running  sync.WaitGroup

	mu      sync.Mutex
	callers map[string][]*Job
}

// NewTable returns a table whose jobs write in this encoding.
func NewTable(enc encoding.Encoding) *Table {
	ctx, cancel := context.WithCancel(context.Background())
	return &Table{encoding: enc, ctx: ctx, stopAll: cancel, callers: map[string][]*Job{}}
}

// Start runs work for at most limit, keeping enough output to fill budget.
func (t *Table) Start(work Work, limit time.Duration, budget int) (*Job, error) {
	j := &Job{stdout: buffer{keep: budget}, stderr: buffer{keep: budget}, done: make(chan struct{})}
	stdout, endStdout, err := collect(&j.stdout, t.encoding)
	if err != nil {
		return nil, err
	}
	stderr, endStderr, err := collect(&j.stderr, t.encoding)
	if err != nil {
		endStdout()
		return nil, err
	}
	ctx, stop := context.WithCancelCause(t.ctx)
	j.stop = stop
	t.running.Go(func() {
		timer := time.AfterFunc(limit, func() { stop(ErrTimeLimit) })
		j.status = work(ctx, Streams{stdout, stderr, j.note})
		j.stopped = context.Cause(ctx)
		timer.Stop()
		stop(nil)
		endStdout()
		endStderr()
		close(j.done)
	})
	return j, nil
}

// StartKept is like Start, and gives the job an id that only caller can use.
func (t *Table) StartKept(caller string, work Work, limit time.Duration, budget int) (*Job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own, last := t.callers[caller], 0
	if running := slices.DeleteFunc(slices.Clone(own), (*Job).ended); len(running) >= maxRunning {
		return nil, fault.Unavailable.Errorf("%d jobs are running, which is the limit", maxRunning).Hint("Wait for one of %s, or call job_kill", ids(running))
	}
	j, err := t.Start(work, limit, budget)
	if err != nil {
		return nil, err
	}
	if len(own) > 0 {
		last, _ = strconv.Atoi(strings.TrimPrefix(own[len(own)-1].ID, "job-"))
	}
	if len(own) == maxKept {
		oldest := slices.IndexFunc(own, (*Job).ended)
		own = slices.Delete(own, oldest, oldest+1)
	}
	j.ID = "job-" + strconv.Itoa(last+1)
	t.callers[caller] = append(own, j)
	return j, nil
}

// Get returns one of caller's jobs.
func (t *Table) Get(caller, id string) (*Job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.callers[caller]
	if i := slices.IndexFunc(own, func(j *Job) bool { return j.ID == id }); i >= 0 {
		return own[i], nil
	}
	if len(own) == 0 {
		return nil, fault.NotFound.Errorf("there is no job %q", id).Hint("Start one with run_command and background")
	}
	return nil, fault.NotFound.Errorf("there is no job %q", id).Hint("The jobs are %s", ids(own))
}

// Forget drops an ended job whose id the caller was never told, so that such
// jobs do not crowd out one with unread output.
func (t *Table) Forget(caller string, job *Job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.callers[caller], job); i >= 0 {
		t.callers[caller] = slices.Delete(t.callers[caller], i, i+1)
	}
}

// Close stops every job and waits for it.
func (t *Table) Close() {
	t.stopAll()
	t.running.Wait()
}

func ids(jobs []*Job) string {
	list := make([]string, len(jobs))
	for i, j := range jobs {
		list[i] = j.ID
	}
	return strings.Join(list, ", ")
}
