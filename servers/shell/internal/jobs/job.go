// Package jobs runs work in the background and keeps a bounded part of its
// output. Every command line is a [Job]; a [Table] holds those that outlive their call.
package jobs

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/textenc"
)

const (
	// drainTime bounds the wait for a pipe that an escaped process holds open.
	drainTime = 500 * time.Millisecond
	// The room that a result keeps for its status and markers, and for one note.
	markerBytes, maxNoteBytes = 450, 300
	maxNotes                  = 4
)

// The reasons why a job was stopped.
var (
	ErrTimeLimit = errors.New("stopped at its time limit")
	ErrKilled    = errors.New("killed")
)

// Streams are where work writes.
type Streams struct {
	Stdout, Stderr *os.File
	// Note adds a remark of the server's to the result.
	Note func(string)
}

// Work runs until it ends or ctx does, and returns an exit status.
type Work func(ctx context.Context, streams Streams) int

// A Job is work that has started.
type Job struct {
	// ID is empty unless the job is in a table.
	ID string

	stdout, stderr buffer
	stop           context.CancelCauseFunc
	done           chan struct{}
	// status and stopped are set before done closes.
	status  int
	stopped error

	mu    sync.Mutex
	notes []string
}

// Output is what a job wrote since it was last asked, and how it stands.
type Output struct {
	Stdout, Stderr string
	Notes          []string
	Running        bool
	Status         int
	// Stopped is why it did not end by itself, or nil.
	Stopped error
}

type copyBuffers struct {
	reader *bufio.Reader
	chunk  [32 << 10]byte
}

var copyPool = sync.Pool{New: func() any { return &copyBuffers{reader: bufio.NewReaderSize(nil, 64<<10)} }}

// collect returns a pipe whose text goes to a buffer, and a function that ends it.
func collect(to *buffer, enc encoding.Encoding) (*os.File, func(), error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		buffers := copyPool.Get().(*copyBuffers)
		defer copyPool.Put(buffers)
		buffers.reader.Reset(r)
		_, _ = io.CopyBuffer(to, textenc.NewReader(buffers.reader, enc), buffers.chunk[:]) // it fails only when closed below
	}()
	return w, func() {
		_ = w.Close()
		giveUp := time.AfterFunc(drainTime, func() { _ = r.Close() })
		<-drained
		giveUp.Stop()
		_ = r.Close()
	}, nil
}

func (j *Job) note(text string) {
	if len(text) > maxNoteBytes {
		text = string(wholeCharacters([]byte(text[:maxNoteBytes]))) + "..."
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.notes) < maxNotes && !slices.Contains(j.notes, text) {
		j.notes = append(j.notes, text)
	}
}

// Wait reports whether the job ended before ctx did.
func (j *Job) Wait(ctx context.Context) bool {
	select {
	case <-j.done:
	case <-ctx.Done():
	}
	return j.ended()
}

func (j *Job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Stop ends the job and its processes, and waits for that.
func (j *Job) Stop(why error) {
	j.stop(why)
	<-j.done
}

// Take returns the new output. The two streams share the budget, each getting
// what the other does not need.
func (j *Job) Take(budget int) Output {
	out := Output{Running: !j.ended()}
	if !out.Running {
		out.Status, out.Stopped = j.status, j.stopped
	}
	j.mu.Lock()
	out.Notes, j.notes = j.notes, nil
	j.mu.Unlock()
	room := max(128, budget-markerBytes-len(strings.Join(out.Notes, "]\n[")))
	var stdoutValid, stderrValid bool
	out.Stderr, stderrValid = j.stderr.take(room-int(min(j.stdout.size(), int64(room/2))), !out.Running)
	out.Stdout, stdoutValid = j.stdout.take(max(64, room-len(out.Stderr)), !out.Running)
	if !stdoutValid || !stderrValid {
		out.Notes = append(out.Notes, "the output is not UTF-8, and \uFFFD marks where; if it is text, the operator can set --encoding")
	}
	return out
}
