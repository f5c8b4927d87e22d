package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func newUninstallCommand() *cobra.Command {
	var flags editFlags
	var name string
	cmd := &cobra.Command{
		Use:   "uninstall NAME --host HOST",
		Short: "Remove a server from a host's config",
		Args:  exactlyOne("the entry to remove"),
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			if config, err := flags.config(); err == nil {
				names = slices.DeleteFunc(serversIn(config), func(name string) bool { return name != oneLine(name) })
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := flags.config()
			if err != nil {
				return err
			}
			e := edit{config: config, name: cmp.Or(name, args[0])}
			e.apply = func(file *hostconfig.File) (*hostconfig.File, error) {
				if file.Has(config.Host.Key, e.name) {
					return file.Remove(config.Host.Key, e.name)
				}
				if project, err := config.System.ProjectConfig(config.Host); err == nil && slices.Contains(serversIn(project), e.name) {
					return nil, fmt.Errorf("%s has no server named %q, but %s has; add --project", file.Path, e.name, project.Path)
				}
				names := file.Keys(config.Host.Key)
				return nil, fmt.Errorf("%s has no server named %q. %sIt has: %s", file.Path, e.name, fault.DidYouMean(e.name, names), cmp.Or(strings.Join(names, ", "), "none"))
			}
			report, err := e.preview()
			if err != nil {
				return err
			}
			return flags.finish(cmd.Context(), cmd.OutOrStdout(), e, report, "Removed "+e.name+" from")
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&name, "name", "", "remove the entry `NAME`, as given to install")
	return cmd
}

// serversIn returns the names in a config, or none if it cannot be read.
func serversIn(config hosts.Config) []string {
	file, err := hostconfig.Read(config.Path)
	if err != nil {
		return nil
	}
	return file.Keys(config.Host.Key)
}
