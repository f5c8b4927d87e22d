package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
)

func newConfigCommand() *cobra.Command {
	var place placeFlags
	var entry entryFlags
	cmd := &cobra.Command{
		Use:     "config SERVER [--host HOST] [-- ARG...]",
		Short:   "Print the entry that install would write",
		Example: "  mcpkit config filesystem --host codex -- ~/notes",
		Args:    exactlyOne("a server"),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := place.config()
			if err != nil {
				return err
			}
			made, err := entry.make(cmd.Context(), config, args[0], args[1:])
			if err != nil {
				return err
			}
			snippet, err := snippetOf(config, made.name, made.Definition)
			if err == nil {
				writeLine(cmd.ErrOrStderr(), "Merge this into %s:", config.Path)
				_, err = cmd.OutOrStdout().Write(snippet)
			}
			return err
		},
	}
	place.add(cmd, hosts.ClaudeDesktop)
	entry.add(cmd)
	return cmd
}

// snippetOf returns a config of the same kind with nothing but one entry.
func snippetOf(config hosts.Config, name string, definition hostconfig.Definition) ([]byte, error) {
	empty, err := hostconfig.Parse(config.Path, nil)
	if err != nil {
		return nil, err
	}
	file, err := empty.Set(config.Host.Key, name, definition)
	if err != nil {
		return nil, err
	}
	return file.Text(), nil
}
