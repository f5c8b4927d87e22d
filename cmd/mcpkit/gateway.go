package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/gateway"
	"github.com/mcpkit/mcpkit/pkg/common"
)

func newGatewayCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "gateway --config FILE [--lazy] [--http ADDR]",
		Short: "Serve many servers as one, over stdio or HTTP",
		// It is a server, with the flags and the help of every server.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			process := common.Process{Args: args, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()}
			return exitStatus(process.Run(gateway.Server()))
		},
	}
}
