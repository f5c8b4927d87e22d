package runner

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/sandbox"
)

// maxRecordBytes is above any path. The rest of a longer record is skipped.
const maxRecordBytes = 64 << 10

// probe returns the way for a screen to run the program at path.
func (r *Runner) probe(ctx context.Context, path string) preset.Probe {
	return func(run preset.Run, stdin string, record func(string)) error {
		var child, ours streams
		defer child.close()
		defer ours.close()
		input, err := feed(stdin)
		if err != nil {
			return err
		}
		child.own(0, input)
		for stream := 1; stream <= 2; stream++ {
			readEnd, writeEnd, err := os.Pipe()
			if err != nil {
				return err
			}
			ours.own(stream, readEnd)
			child.own(stream, writeEnd)
		}
		process, err := r.start(sandbox.Strict, path, run, child.files)
		if err != nil {
			return err
		}
		child.close()
		var stderr strings.Builder
		var readers sync.WaitGroup
		readers.Go(func() { readRecords(ours.files[1], record) })
		readers.Go(func() {
			_, _ = io.CopyN(&stderr, ours.files[2], maxRecordBytes)
			_, _ = io.Copy(io.Discard, ours.files[2])
		})
		status := process.Wait(ctx)
		readers.Wait()
		if status != 0 {
			return &preset.ExitError{Status: status, Stderr: stderr.String()}
		}
		return ctx.Err()
	}
}

func readRecords(from io.Reader, record func(string)) {
	reader := bufio.NewReaderSize(from, maxRecordBytes)
	for err := error(nil); err == nil; {
		var data []byte
		if data, err = reader.ReadSlice(0); len(data) > 0 {
			record(strings.TrimSuffix(string(data), "\x00"))
		}
		for err == bufio.ErrBufferFull { //nolint:errorlint // returned bare
			_, err = reader.ReadSlice(0)
		}
	}
}
