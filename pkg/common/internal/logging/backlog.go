package logging

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	backlogBytes = 1 << 20
	flushDelay   = 10 * time.Millisecond
	closeWait    = 200 * time.Millisecond
)

// A backlog writes lines in the background. When the reader falls behind it
// drops lines and counts them, so a stderr that nobody drains stalls nothing.
type backlog struct {
	out     io.Writer
	writing sync.Mutex

	mu        sync.Mutex
	pending   []byte
	dropped   int
	scheduled bool
}

func newBacklog(out io.Writer) *backlog { return &backlog{out: out} }

func (b *backlog) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.pending)+len(line) > backlogBytes {
		b.dropped++
	} else {
		b.pending = append(b.pending, line...)
	}
	if !b.scheduled {
		b.scheduled = true
		time.AfterFunc(flushDelay, b.flush)
	}
	return len(line), nil
}

func (b *backlog) flush() {
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	lines, dropped := b.pending, b.dropped
	b.pending, b.dropped, b.scheduled = nil, 0, false
	b.mu.Unlock()
	if dropped > 0 {
		lines = fmt.Appendf(lines, "level=WARN msg=\"stderr was not being read\" dropped_lines=%d\n", dropped)
	}
	if len(lines) > 0 {
		_, _ = b.out.Write(lines) // there is nowhere to report a broken stderr
	}
}

func (b *backlog) Close() error {
	flushed := make(chan struct{})
	go func() {
		b.flush()
		close(flushed)
	}()
	select {
	case <-flushed:
	case <-time.After(closeWait):
	}
	return nil
}
