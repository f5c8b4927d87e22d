// Package runner is the small shell: it checks a whole command line with
// [Runner.Check], and then runs its pipelines. Each pipeline after the first is
// expanded and checked again when its turn comes, as files may have changed.
package runner

import (
	"context"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/cmdline"
	"github.com/mcpkit/mcpkit/servers/shell/internal/policy"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/sandbox"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// A Runner is safe for concurrent use.
type Runner struct {
	Policy  *policy.Policy
	Sandbox *sandbox.Sandbox
	// Root is the first allowed folder, and Home the meaning of ~.
	Root workdir.Dir
	Home string
	// Env is the environment of each sandbox profile.
	Env   [2][]string
	Write bool
}

// A Line is a command line that may run.
type Line struct {
	// Decisions has one entry for each command.
	Decisions []policy.Decision

	runner *Runner
	steps  []cmdline.Step
	first  []stage
	dir    workdir.Dir
	stdin  string
}

// A stage is one allowed command of a pipeline.
type stage struct {
	policy.Decision
	redirects []cmdline.Redirect
	unmatched []string
}

// Check decides on all of a line and starts nothing. It assumes that each cd succeeds.
func (r *Runner) Check(ctx context.Context, text, cwd, stdin string) (*Line, error) {
	steps, err := cmdline.Parse(text)
	if err != nil {
		return nil, err
	}
	if cwd == "." { // the guard is quicker on a clean path
		cwd = r.Root.Path
	}
	start, err := r.Root.Guard.Resolve(cwd, safepath.Read)
	if err != nil {
		return nil, err
	}
	if !workdir.IsDir(start) {
		return nil, fault.NotFound.Errorf("there is no folder %s", start.Real)
	}
	line := &Line{runner: r, steps: steps, dir: workdir.At(start), stdin: stdin}
	scope := line.scope()
	for i, step := range steps {
		stages, err := line.plan(ctx, step, scope)
		if err == nil && len(stages) == 1 && stages[0].Name == "cd" {
			scope.Dir, _, err = r.destination(scope.Dir, stages[0].Args)
		}
		if err != nil {
			return nil, err
		}
		if i == 0 {
			line.first = stages
		}
		for _, s := range stages {
			if line.Decisions = append(line.Decisions, s.Decision); s.Xargs != nil {
				line.Decisions = append(line.Decisions, s.Xargs.Program)
			}
		}
	}
	return line, nil
}

// Single returns the line of one command that is already decided.
func (r *Runner) Single(d policy.Decision) *Line {
	return &Line{Decisions: []policy.Decision{d}, runner: r, steps: make([]cmdline.Step, 1), first: []stage{{Decision: d}}, dir: r.Root}
}

func (l *Line) scope() cmdline.Scope {
	return cmdline.Scope{Dir: l.dir, Home: l.runner.Home, NamesOnly: preset.NamesOnly}
}

func (l *Line) plan(ctx context.Context, step cmdline.Step, scope cmdline.Scope) (stages []stage, err error) {
	scope.Dir = scope.Dir.Remembering()
	for i, command := range step.Commands {
		expanded, err := scope.Expand(ctx, command)
		if err != nil {
			return nil, err
		}
		call := preset.Call{Argv: expanded.Argv, Dir: scope.Dir, Piped: i > 0 || l.stdin != ""}
		for _, redirect := range expanded.Redirects {
			if redirect.Stream == 0 {
				call.Piped = redirect.Kind != cmdline.Discard
			}
			if _, err := l.runner.target(scope.Dir, redirect); err != nil && fault.CodeOf(err) != fault.NotFound {
				return nil, err
			}
		}
		decision, err := l.runner.Policy.Decide(call)
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage{decision, expanded.Redirects, expanded.LeftOut})
	}
	return stages, nil
}

// target checks a redirection's file, if it has one.
func (r *Runner) target(dir workdir.Dir, redirect cmdline.Redirect) (safepath.Path, error) {
	switch {
	case redirect.Kind == cmdline.Read:
		return dir.Resolve(redirect.Target, safepath.Read)
	case redirect.Kind != cmdline.Write && redirect.Kind != cmdline.Append:
		return safepath.Path{}, nil
	case !r.Write:
		return safepath.Path{}, fault.Denied.Errorf("> %s would write a file", redirect.Target).Hint("The operator could add --write")
	}
	return dir.Resolve(redirect.Target, safepath.Write)
}

// destination returns where cd leads. With no argument, that is the first root.
func (r *Runner) destination(from workdir.Dir, args []string) (to workdir.Dir, exists bool, err error) {
	switch {
	case len(args) == 0:
		return r.Root, true, nil
	case len(args) > 1 || args[0] == "-":
		return from, false, fault.InvalidArgument.Errorf("cd takes the name of one folder")
	}
	return from.Enter(args[0])
}
