package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/cmdline"
	"github.com/mcpkit/mcpkit/servers/shell/internal/jobs"
	"github.com/mcpkit/mcpkit/servers/shell/internal/runner"
)

const (
	// callTime is how long one call waits, and jobTime a job's default limit.
	callTime = 45 * time.Second
	jobTime  = time.Hour
	// parallelLines is how many lines run at once, beside the jobs.
	parallelLines = 16
)

type runCommandArgs struct {
	Command        string `json:"command" desc:"The command line"`
	Cwd            string `json:"cwd" default:"." desc:"Folder to start in"`
	Stdin          string `json:"stdin,omitempty" desc:"Text for its input"`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" min:"1" max:"86400" desc:"When to stop it. If one call cannot wait that long, it goes on as a job"`
	Background     bool   `json:"background,omitempty" desc:"Return a job id at once"`
}

func (s *shell) runCommandTool() common.Tool {
	return common.NewTool(common.Spec{
		Name: "run_command",
		Description: "Run a command line in bash syntax: quotes, pipes, &&, ||, ;, globs (** too), cd, <, here-documents, 2>&1. " +
			"No $( ), variables, loops or &. Nothing runs unless all of it is allowed.",
		Returns:  "Stdout, stderr and the exit code, with the middle of long output left out; or a job id.",
		Effect:   common.Reads,
		Timeout:  callTime,
		Parallel: parallelLines,
		Adjust: func(spec *common.Spec) {
			s.fitEffect(spec)
			spec.Description += s.allowedInBrief()
		},
	}, s.runCommand)
}

func (s *shell) runCommand(ctx context.Context, args runCommandArgs) (common.Result, error) {
	line, err := s.runner.Check(ctx, args.Command, args.Cwd, args.Stdin)
	if err != nil {
		auditPrograms(ctx, cmdline.Programs(args.Command))
		return common.Result{}, err
	}
	return s.run(ctx, line, time.Duration(args.TimeoutSeconds)*time.Second, args.Background)
}

// run runs a line for at most limit, or for the default if that is 0.
func (s *shell) run(ctx context.Context, line *runner.Line, limit time.Duration, background bool) (common.Result, error) {
	var names []string
	for _, decision := range line.Decisions {
		names = append(names, decision.Name)
	}
	auditPrograms(ctx, names)

	deadline, _ := ctx.Deadline()
	outlives := background || limit > time.Until(deadline)
	if limit == 0 {
		limit = jobTime
	}
	var job *jobs.Job
	var err error
	if outlives {
		job, err = s.jobs.StartKept(common.Caller(ctx), line.Run, limit, common.Budget(ctx))
	} else {
		job, err = s.jobs.Start(line.Run, limit, common.Budget(ctx))
	}
	if err != nil {
		return common.Result{}, err
	}
	switch {
	case background:
		return common.Textf("[started %s; call job_output]", job.ID), nil
	case job.Wait(ctx):
	case errors.Is(ctx.Err(), context.Canceled):
		job.Stop(jobs.ErrKilled)
		s.jobs.Forget(common.Caller(ctx), job)
		return common.Result{}, ctx.Err()
	case !outlives:
		job.Stop(jobs.ErrTimeLimit)
	}
	output := job.Take(common.Budget(ctx))
	if !output.Running {
		s.jobs.Forget(common.Caller(ctx), job)
	}
	if errors.Is(output.Stopped, jobs.ErrTimeLimit) {
		return common.Result{}, fault.Timeout.Errorf("the command ran out of time. Raise timeout_seconds, or set background. Its output so far:\n%s", s.render(job, output))
	}
	return common.Text(s.render(job, output)), nil
}

// auditPrograms logs each name once. Arguments may hold secrets, and are never logged.
func auditPrograms(ctx context.Context, names []string) {
	var distinct []string
	for _, name := range names {
		if !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	common.Audit(ctx, strings.Join(distinct, " "))
}

func (s *shell) render(job *jobs.Job, output jobs.Output) string {
	var text strings.Builder
	section := func(title, body string) {
		if body != "" {
			text.WriteString(title + strings.TrimSuffix(body, "\n") + "\n")
		}
	}
	section("", output.Stdout)
	section("[stderr]\n", output.Stderr)
	if output.Status != 0 && s.hasRules() && !s.confine.Off && mentionsRefusal(output.Stdout+output.Stderr) {
		output.Notes = append(output.Notes, "the sandbox may have refused this; show_policy says what is granted")
	}
	for _, note := range output.Notes {
		fmt.Fprintf(&text, "[%s]\n", note)
	}
	switch {
	case output.Running:
		fmt.Fprintf(&text, "[%s is still running; call job_output with wait_seconds]", job.ID)
	case output.Stopped != nil:
		fmt.Fprintf(&text, "[%s]", output.Stopped)
	default:
		fmt.Fprintf(&text, "[exit code %d]", output.Status)
	}
	return text.String()
}

func mentionsRefusal(output string) bool {
	output = strings.ToLower(output)
	return strings.Contains(output, "permission denied") || strings.Contains(output, "operation not permitted")
}
