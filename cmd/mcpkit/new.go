package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/scaffold"
)

func newNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "new NAME",
		Short:             "Start a new server in this checkout",
		Long:              "Make servers/NAME in the checkout that holds this folder, with one working tool, a test and a README.",
		Args:              exactlyOne("the new server"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := args[0]
			if err := scaffold.CheckName(name); err != nil {
				return usageError{err}
			}
			here, err := os.Getwd()
			if err != nil {
				return err
			}
			dir, err := scaffold.Make(here, name)
			if err != nil {
				return err
			}
			writeLine(cmd.OutOrStdout(), `Made %s. From the top of the checkout:

  make catalog build
  bin/mcpkit call count_words text='one two' -- bin/mcp-%s
  go test ./servers/%[2]s`, dir, name)
			return nil
		},
	}
}
