package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/configfile"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A catalogSource is the built-in catalog, or the file that --catalog names.
type catalogSource struct{ path string }

func (c *catalogSource) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.path, "catalog", "", "read a team's catalog `FILE`, not the built-in one")
	cobra.CheckErr(cmd.MarkFlagFilename("catalog", "yaml", "yml", "json"))
}

func (c *catalogSource) load() ([]catalog.Server, error) {
	var all catalog.Catalog
	if c.path == "" {
		err := configfile.Decode("the built-in catalog", mcpkit.Catalog, &all)
		return all.Servers, err
	}
	if err := configfile.Load(c.path, &all); err != nil {
		return nil, err
	}
	if len(all.Servers) == 0 {
		return nil, fmt.Errorf("%s lists no servers; a catalog has them under the key servers, as `make catalog` writes it", c.path)
	}
	seen := map[string]bool{}
	for i, server := range all.Servers {
		names := []string{server.Name}
		for _, tool := range server.Tools {
			names = append(names, qualified(server, tool))
		}
		for _, name := range names {
			if name == "" || name == qualified(server, catalog.Tool{}) {
				return nil, fmt.Errorf("%s: server %d, or one of its tools, has no name", c.path, i+1)
			} else if seen[name] {
				return nil, fmt.Errorf("%s lists %s twice", c.path, name)
			}
			seen[name] = true
		}
	}
	return all.Servers, nil
}

// complete offers the servers' names.
func (c *catalogSource) complete(cmd *cobra.Command, _ []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if cmd.ArgsLenAtDash() == 1 {
		return nil, cobra.ShellCompDirectiveDefault // the server's own arguments
	}
	servers, _ := c.load() // then there is nothing to offer
	for _, server := range servers {
		names = append(names, oneLine(cobra.CompletionWithDesc(server.Name, firstSentence(server.Description))))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// findServer takes the name of a server or of its binary.
func findServer(servers []catalog.Server, name string) (catalog.Server, error) {
	if i := slices.IndexFunc(servers, func(s catalog.Server) bool { return s.Name == name || s.Binary == name }); i >= 0 {
		return servers[i], nil
	}
	names := serverNames(servers)
	return catalog.Server{}, fmt.Errorf("the catalog has no %q. %sIts servers are %s", name, fault.DidYouMean(name, names), strings.Join(names, ", "))
}

func serverNames(servers []catalog.Server) (names []string) {
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return names
}

// qualified returns the name of a tool among those of all servers.
func qualified(server catalog.Server, tool catalog.Tool) string {
	return server.Name + "__" + tool.Name
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON, for scripts")
}
