package tap

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// batchTime is how long bytes wait to be logged. Waking the recorder for
	// each message would cost a call more than passing it on does.
	batchTime = 20 * time.Millisecond
	// maxBacklog is how many bytes may wait for a slow log. Further ones are
	// passed on but not logged.
	maxBacklog = 128 << 20
	// chunkBytes is about what a chunk costs beside its data.
	chunkBytes = 64
	// stopTime is how long a stalled log can delay the end.
	stopTime = 5 * time.Second
)

// A source is where bytes came from.
type source int

const (
	host source = iota
	stdout
	stderr
	// ourselves is the source of notes.
	ourselves
)

// A chunk is what one read returned, or nil data for the end of a stream.
type chunk struct {
	at     time.Time
	source source
	data   []byte
}

// A recorder keeps the work of logging off the path of a call.
type recorder struct {
	wake, stopping, stopped chan struct{}

	mu               sync.Mutex
	chunks           []chunk
	backlog, dropped int
}

func startRecorder(log io.Writer, full bool, mask func(string) string, complain func(error)) *recorder {
	r := &recorder{wake: make(chan struct{}, 1), stopping: make(chan struct{}), stopped: make(chan struct{})}
	buffered := bufio.NewWriterSize(log, 64<<10)
	go r.run(newTranscript(buffered, full, mask), buffered, complain)
	return r
}

func (r *recorder) record(source source, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backlog > maxBacklog {
		r.dropped += len(data)
		return
	}
	r.chunks, r.backlog = append(r.chunks, chunk{time.Now(), source, bytes.Clone(data)}), r.backlog+len(data)+chunkBytes
	if len(r.chunks) == 1 {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

func (r *recorder) note(format string, args ...any) {
	r.record(ourselves, fmt.Appendf(nil, format, args...))
}

// stop finishes the transcript.
func (r *recorder) stop() {
	close(r.stopping)
	select {
	case <-r.stopped:
	case <-time.After(stopTime):
	}
}

func (r *recorder) run(t *transcript, log *bufio.Writer, complain func(error)) {
	defer close(r.stopped)
	overdue := time.NewTicker(patience / 4)
	defer overdue.Stop()
	for failed, last := false, false; !last; {
		select {
		case <-r.wake:
			time.Sleep(batchTime)
			r.drain(t)
		case now := <-overdue.C:
			r.drain(t)
			t.flagOverdue(now)
		case <-r.stopping:
			r.drain(t)
			t.finish(time.Now())
			last = true
		}
		if err := log.Flush(); err != nil && !failed {
			failed = true
			complain(err)
		}
	}
}

func (r *recorder) drain(t *transcript) {
	r.mu.Lock()
	chunks, dropped := r.chunks, r.dropped
	r.chunks, r.backlog, r.dropped = make([]chunk, 0, min(len(chunks), 1024)), 0, 0
	r.mu.Unlock()
	for _, c := range chunks {
		t.add(c)
	}
	if dropped > 0 {
		t.line(time.Now(), markFlag, "the log fell behind, and lacks %d bytes that were passed on; flags near here may be wrong", dropped)
	}
}
