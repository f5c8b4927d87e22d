// Command mcpkit finds MCP servers, wires them into hosts and debugs the link.
//
// Each subcommand has a file here, and its mechanism a package under internal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpkit/mcpkit/pkg/version"
)

// An exitStatus ends a command that has already said why.
type exitStatus int

const (
	// exitFailed is the status of a command that ran and failed.
	exitFailed exitStatus = 1
	// exitUsage is the status of a command line that is wrong.
	exitUsage exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a mistake in the command line that a command found itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "mcpkit",
		Short:         "Find MCP servers, wire them into hosts, and debug the link",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("mcpkit {{.Version}}\n")
	// pflag marks each switch with [=true|false], which only hinders reading.
	writeUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		const mark = "[=true|false]"
		var usage strings.Builder
		out := cmd.OutOrStderr()
		cmd.SetOut(&usage)
		err := writeUsage(cmd)
		cmd.SetOut(out)
		fmt.Fprint(out, strings.ReplaceAll(usage.String(), mark, strings.Repeat(" ", len(mark))))
		return err
	})
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && takesServerArgs(cmd) {
			return fmt.Errorf("%w; the server's own flags go after --", err)
		}
		return err
	})
	root.AddCommand(
		newListCommand(), newShowCommand(), newSearchCommand(), newExportCommand(),
		newInstallCommand(), newUninstallCommand(), newConfigCommand(),
		newDoctorCommand(), newCallCommand(), newTapCommand(), newNewCommand(),
		newGatewayCommand(), newTokenCommand(),
	)
	return root
}

func main() {
	cobra.EnableCommandSorting = false // they are in the order of use
	os.Exit(int(run(newRootCommand())))
}

func run(root *cobra.Command) exitStatus {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	accepted := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		accepted = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	writeLine(root.ErrOrStderr(), "mcpkit: %v", err)
	if _, misused := errors.AsType[usageError](err); misused || !accepted {
		fmt.Fprintf(root.ErrOrStderr(), "See %s --help.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// splitAtDash returns the arguments before -- and those after it.
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

func takesServerArgs(cmd *cobra.Command) bool { return strings.Contains(cmd.Use, "-- ") }

// exactlyOne accepts one argument before any --, and names it if it is missing.
func exactlyOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		before, after := splitAtDash(cmd, args)
		takesMore := takesServerArgs(cmd)
		switch {
		case len(before) == 0:
			return fmt.Errorf("name %s", what)
		case len(before) > 1 && takesMore:
			return fmt.Errorf("unexpected argument %q; the server's own arguments go after --", before[1])
		case len(before) > 1, len(after) > 0 && !takesMore:
			return fmt.Errorf("unexpected argument %q", args[1])
		}
		return nil
	}
}
