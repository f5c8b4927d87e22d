package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/history"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/tap"
	"github.com/mcpkit/mcpkit/internal/parent"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

func newTapCommand() *cobra.Command {
	var path string
	var full bool
	cmd := &cobra.Command{
		Use:   "tap [--log FILE] -- COMMAND [ARG]...",
		Short: "Record what passes between a host and a server",
		Long: `Run a server, pass its bytes on unchanged, and write a timed transcript that flags
stray stdout and unanswered requests. In the host's config, make mcpkit the command
and put "tap", "--" before the server's own command.

The keys in the server's arguments and variables are masked. The transcript holds
all else that the two say, so only you may read the file.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give the server's command after --")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			log, err := openTapLog(path, args[0])
			if err != nil {
				return err
			}
			defer log.Close()
			if path == "" {
				writeLine(cmd.ErrOrStderr(), "mcpkit: the transcript is in %s", log.Name())
			}
			// With SIGPIPE caught, a host that has gone is a write error, and the log is finished.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			t := tap.Tap{Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), Log: log, Full: full}
			ctx, stop := context.WithCancelCause(cmd.Context())
			defer stop(nil)
			parent.OnExit(func() { stop(errors.New("the host has ended")) })
			status, err := t.Run(ctx, exec.Command(args[0], args[1:]...))
			if err != nil {
				return err
			}
			return exitStatus(status)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&path, "log", "", "append the transcript to `FILE`, not to a new one in mcpkit's state folder")
	cmd.Flags().BoolVar(&full, "full", false, "log long messages whole")
	return cmd
}

// openTapLog opens a file that only the user can read.
func openTapLog(path, command string) (*os.File, error) {
	if path == "" {
		state, err := safepath.StateDir()
		if err != nil {
			return nil, fmt.Errorf("there is no folder for the transcript, so name a file with --log: %w", err)
		}
		return history.Create(filepath.Join(state, "tap", filepath.Base(command)), "tap.log")
	}
	if system, err := hosts.ThisSystem(); err == nil {
		path = system.ExpandHome(path) // since hosts do not
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := log.Stat()
	stdout, _ := os.Stdout.Stat() // without one, the log is not it
	switch {
	case err != nil:
	case os.SameFile(info, stdout) && !isTerminal(os.Stdout):
		err = usagef("the log cannot be stdout, which carries the protocol")
	case info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != hosts.Windows:
		err = log.Chmod(0o600)
	}
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}
