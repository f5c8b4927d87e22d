package runner

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/cmdline"
	"github.com/mcpkit/mcpkit/servers/shell/internal/policy"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
)

const (
	// blanks part items. Other spaces, such as U+00A0, belong to names.
	blanks = " \t\r\n"
	// maxBatchBytes is how much input makes one command, and bounds one item.
	maxBatchBytes = 128 << 10
	// statusSomeFailed is xargs's status when a command failed.
	statusSomeFailed = 123
	// statusSignalled plus a signal's number is the status of a program that it ended.
	statusSignalled = 128
	// statusBrokenPipe is that of a command whose reader has gone. It stops xargs.
	statusBrokenPipe = statusSignalled + int(syscall.SIGPIPE)
)

// xargs runs a command for each batch of its input, until one is refused or killed.
func (e *execution) xargs(ctx context.Context, x *policy.Xargs, files [3]*os.File) (status int) {
	input := bufio.NewScanner(files[0])
	input.Buffer(nil, maxBatchBytes)
	input.Split(splitFor(x))
	for ctx.Err() == nil {
		var items []string
		for size := 0; size < maxBatchBytes && (x.Most == 0 || len(items) < x.Most) && input.Scan(); size += len(input.Bytes()) + 1 {
			if x.Separator == "" && !x.Lines && bytes.ContainsAny(input.Bytes(), `'"\`) {
				return report(files[2], "xargs", fault.InvalidArgument.Errorf("the input has a quote or a backslash").Hint(`Use -0, or -d '\n'`))
			}
			item := input.Text()
			if x.Separator == "" {
				item = strings.TrimLeft(item, blanks)
			}
			if item != "" || x.Separator != "" {
				items = append(items, item)
			}
		}
		if input.Err() != nil {
			return report(files[2], "xargs", fault.TooLarge.Errorf("cannot read an item of at most %d bytes: %w", maxBatchBytes, input.Err()))
		}
		if len(items) == 0 {
			break
		}
		if last := e.batch(ctx, x, items, files); last == statusRefused || last > statusSignalled {
			return last
		} else if last != 0 {
			status = statusSomeFailed
		}
	}
	return status
}

// batch runs one command. As with a glob, a path that is denied is left out and
// named, but only for the preset: to mv, the last item means something else.
func (e *execution) batch(ctx context.Context, x *policy.Xargs, items []string, files [3]*os.File) int {
	decide := func(items ...string) (policy.Decision, error) {
		return e.runner.Policy.Decide(preset.Call{Argv: x.With(items), Dir: e.scope.Dir})
	}
	s := stage{redirects: []cmdline.Redirect{{Stream: 0, Kind: cmdline.Discard}}}
	var err error
	if s.Decision, err = decide(items...); errors.Is(err, fault.Denied) && x.Program.Preset {
		items = slices.DeleteFunc(items, func(item string) bool {
			if _, err := decide(item); !errors.Is(err, fault.Denied) || e.scope.Dir.Forbids(item) == nil {
				return false
			}
			s.unmatched = append(s.unmatched, item)
			return true
		})
		if len(items) == 0 {
			e.noteLeftOut(s.unmatched)
			return 0
		}
		s.Decision, err = decide(items...)
	}
	if err != nil {
		return report(files[2], "xargs", err)
	}
	return e.command(ctx, s, &streams{files: files}, false)
}

func splitFor(x *policy.Xargs) bufio.SplitFunc {
	index := func(data []byte) int { return bytes.IndexAny(data, blanks) }
	if x.Separator != "" {
		index = func(data []byte) int { return bytes.Index(data, []byte(x.Separator)) }
	} else if x.Lines {
		return bufio.ScanLines
	}
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if end := index(data); end >= 0 {
			return end + max(1, len(x.Separator)), data[:end], nil
		} else if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	}
}
