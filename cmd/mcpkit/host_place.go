package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
)

// placeFlags say which config a command is about.
type placeFlags struct {
	host, path string
	project    bool
}

func (f *placeFlags) addHostAndPath(cmd *cobra.Command, defaultHost string) {
	cmd.Flags().StringVar(&f.host, "host", defaultHost, "the `HOST`: "+strings.Join(hosts.Names(), ", "))
	cmd.Flags().StringVar(&f.path, "config", "", "use this config `FILE`, not the one in the host's usual place")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(hosts.Names(), cobra.ShellCompDirectiveNoFileComp)))
}

func (f *placeFlags) add(cmd *cobra.Command, defaultHost string) {
	f.addHostAndPath(cmd, defaultHost)
	cmd.Flags().BoolVar(&f.project, "project", false, "use the config of the project in this folder, not the user's")
	cmd.MarkFlagsMutuallyExclusive("config", "project")
}

// candidates returns the host that was named, or else all.
func (f *placeFlags) candidates() ([]hosts.Host, error) {
	if f.host == "" {
		return hosts.All(), nil
	}
	host, err := hosts.Named(f.host)
	if err != nil {
		return nil, usageError{err}
	}
	return []hosts.Host{host}, nil
}

// config returns the one config that the flags name.
func (f *placeFlags) config() (config hosts.Config, err error) {
	candidates, err := f.candidates()
	if err != nil {
		return config, err
	}
	system, err := hosts.ThisSystem()
	switch {
	case err != nil:
		return config, err
	case f.path != "":
		return system.ConfigAt(f.path, candidates), nil
	case f.host == "":
		return config, usagef("name the host with --host: %s", strings.Join(hosts.Names(), ", "))
	case f.project:
		return system.ProjectConfig(candidates[0])
	}
	if config, err = system.UserConfig(candidates[0]); err != nil {
		err = fmt.Errorf("%w. Name the file with --config", err)
	}
	return config, err
}
