package main

import (
	"context"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/shell/internal/jobs"
)

type jobOutputArgs struct {
	JobID       string `json:"job_id" desc:"From run_command"`
	WaitSeconds int    `json:"wait_seconds" default:"0" min:"0" max:"86400" desc:"How long to wait for it to end, as far as one call can"`
}

func (s *shell) jobOutputTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "job_output",
		Description: "Get a background job's new output and its status.",
		Returns:     "The output since the last call, then the exit code or that it is still running.",
		Effect:      common.Reads,
		Timeout:     callTime,
	}, func(ctx context.Context, args jobOutputArgs) (common.Result, error) {
		return s.withJob(ctx, args.JobID, func(job *jobs.Job) {
			waiting, cancel := context.WithTimeout(ctx, time.Duration(args.WaitSeconds)*time.Second)
			defer cancel()
			job.Wait(waiting)
		})
	})
}

type jobKillArgs struct {
	JobID string `json:"job_id" desc:"From run_command"`
}

func (s *shell) jobKillTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "job_kill",
		Description: "Stop a background job and all its processes.",
		Returns:     "The output since the last call, and how the job ended.",
		Effect:      common.Reads,
		Adjust:      s.fitEffect,
	}, func(ctx context.Context, args jobKillArgs) (common.Result, error) {
		return s.withJob(ctx, args.JobID, func(job *jobs.Job) { job.Stop(jobs.ErrKilled) })
	})
}

// withJob acts on one of the caller's jobs, and returns its new output.
func (s *shell) withJob(ctx context.Context, id string, act func(*jobs.Job)) (common.Result, error) {
	job, err := s.jobs.Get(common.Caller(ctx), id)
	if err != nil {
		return common.Result{}, err
	}
	common.Audit(ctx, job.ID)
	if act(job); ctx.Err() == context.Canceled { // nobody would read what was taken
		return common.Result{}, ctx.Err()
	}
	return common.Text(s.render(job, job.Take(common.Budget(ctx)))), nil
}
