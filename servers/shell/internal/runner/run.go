package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/cmdline"
	"github.com/mcpkit/mcpkit/servers/shell/internal/jobs"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/sandbox"
)

// statusRefused is a shell's status for a command that it could not run.
const statusRefused = 126

// An execution is a line while it runs.
type execution struct {
	*Line
	scope cmdline.Scope
	files [3]*os.File
	note  func(string)
}

// Run runs the line once, and returns the status of its last pipeline.
func (l *Line) Run(ctx context.Context, streams jobs.Streams) int {
	stdin, err := feed(l.stdin)
	if err != nil {
		return report(streams.Stderr, "stdin", err)
	}
	defer stdin.Close()
	e := execution{l, l.scope(), [3]*os.File{stdin, streams.Stdout, streams.Stderr}, streams.Note}
	for i, step := range l.steps {
		if !step.Runs(e.scope.Status) || ctx.Err() != nil {
			continue
		}
		stages := l.first
		if i > 0 {
			if stages, err = l.plan(ctx, step, e.scope); err != nil {
				return report(streams.Stderr, "the rest was not run", err)
			}
		}
		if e.scope.Status = e.pipeline(ctx, stages); step.Negated {
			e.scope.Status = 1 - min(e.scope.Status, 1)
		}
	}
	return e.scope.Status
}

// report writes a failure where the program would have, and returns its status.
func report(stderr *os.File, subject string, err error) int {
	if exit, ok := errors.AsType[*preset.ExitError](err); ok {
		fmt.Fprint(stderr, exit.Stderr)
		return exit.Status
	}
	fmt.Fprintf(stderr, "%s: %s\n", subject, strings.TrimPrefix(fault.Text(err), string(fault.Internal)+": "))
	if errors.Is(err, fault.NotFound) {
		return 1
	}
	return statusRefused
}

func (e *execution) pipeline(ctx context.Context, stages []stage) int {
	var earlier sync.WaitGroup
	defer earlier.Wait()
	next := streams{files: e.files}
	for _, s := range stages[:len(stages)-1] {
		r, w, err := os.Pipe()
		if err != nil {
			next.close()
			return report(e.files[2], s.Name, err)
		}
		current := next
		current.own(1, w)
		earlier.Go(func() { e.command(ctx, s, &current, false) })
		next = streams{files: e.files}
		next.own(0, r)
	}
	return e.command(ctx, stages[len(stages)-1], &next, len(stages) == 1)
}

// command runs one stage. alone says that no other runs beside it.
func (e *execution) command(ctx context.Context, s stage, std *streams, alone bool) (status int) {
	defer std.close()
	for _, redirect := range s.redirects {
		if err := std.redirect(e.runner, e.scope.Dir, redirect); err != nil {
			return report(std.files[2], s.Name, err)
		}
	}
	if s.Path == "" {
		e.noteLeftOut(s.unmatched)
		if s.Xargs != nil {
			return e.xargs(ctx, s.Xargs, std.files)
		}
		return e.builtin(s, std.files, alone)
	}
	var err error
	if s.Screen != nil {
		if s.Run, err = s.Screen(ctx, s.Run, e.runner.probe(ctx, s.Path)); err != nil {
			return report(std.files[2], s.Name, err)
		}
	}
	e.noteLeftOut(slices.Concat(s.unmatched, s.LeftOut))
	profile := sandbox.Wide
	if s.Preset {
		profile = sandbox.Strict
	}
	if s.Filter != nil {
		filtered, err := std.filter(s.Filter)
		if err != nil {
			return report(std.files[2], s.Name, err)
		}
		defer func() {
			leftOut, broken := filtered()
			if e.noteLeftOut(leftOut); broken { // the program wrote only to the filter, so may not know
				status = statusBrokenPipe
			}
		}()
	}
	process, err := e.runner.start(profile, s.Path, s.Run, std.files)
	if err != nil {
		return report(std.files[2], s.Name, err)
	}
	std.close() // the neighbours must see the pipes close when the program closes them
	return process.Wait(ctx)
}

func (e *execution) noteLeftOut(names []string) {
	if len(names) > 0 {
		e.note(fmt.Sprintf("%d left out as protected or outside the folders: %s", len(names), strings.Join(names, ", ")))
	}
}

func (r *Runner) start(profile sandbox.Profile, path string, run preset.Run, files [3]*os.File) (*sandbox.Process, error) {
	env := slices.Concat(r.Env[profile], run.Env, []string{"PWD=" + run.Dir})
	return r.Sandbox.Start(sandbox.Command{Profile: profile, Path: path, Args: run.Args, Env: env, Dir: run.Dir, Files: files})
}
