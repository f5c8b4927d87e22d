package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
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
				if file, err := hostconfig.Read(config.Path); err == nil {
					names = file.Keys(config.Host.Key)
				}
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
