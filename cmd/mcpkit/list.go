package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

func newListCommand() *cobra.Command {
	var source catalogSource
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the servers in the catalog",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			servers, err := source.load()
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), catalog.Catalog{Servers: servers})
			}
			var rows [][]string
			for _, server := range servers {
				rows = append(rows, []string{server.Name, strconv.Itoa(len(server.Tools)), firstSentence(server.Description)})
			}
			writeTable(cmd.OutOrStdout(), "SERVER\tTOOLS\tDESCRIPTION", rows)
			return nil
		},
	}
	source.addFlag(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
