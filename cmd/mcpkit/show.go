package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func newShowCommand() *cobra.Command {
	var source catalogSource
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "show NAME",
		Short:             "Show a server's settings and tools, or a tool's arguments",
		Example:           "  mcpkit show sqlite\n  mcpkit show read_query\n  mcpkit show sqlite__read_query",
		Args:              exactlyOne("a server or a tool"),
		ValidArgsFunction: source.complete,
		RunE: func(cmd *cobra.Command, args []string) error {
			servers, err := source.load()
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), servers, args[0], asJSON)
		},
	}
	source.addFlag(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func show(w io.Writer, servers []catalog.Server, name string, asJSON bool) error {
	server, noServer := findServer(servers, name)
	var tool catalog.Tool
	var matches []string
	names := serverNames(servers)
	for _, s := range servers {
		for _, t := range s.Tools {
			if names = append(names, t.Name); t.Name == name || qualified(s, t) == name {
				tool, matches = t, append(matches, qualified(s, t))
			}
		}
	}
	switch {
	case noServer == nil && asJSON:
		return writeJSON(w, server)
	case noServer == nil:
		showServer(w, server)
	case len(matches) == 0:
		return fmt.Errorf("the catalog has no %q. %sSee mcpkit list, or mcpkit search", name, fault.DidYouMean(name, names))
	case len(matches) > 1:
		return fmt.Errorf("several servers have that tool; name one of %s", strings.Join(matches, ", "))
	case asJSON:
		return writeJSON(w, tool)
	default:
		showTool(w, matches[0], tool)
	}
	return nil
}

func showServer(w io.Writer, server catalog.Server) {
	writeLine(w, "%s: %s", cmp.Or(server.Binary, server.Name), server.Description)
	if hosts := server.Needs.Network; len(hosts) > 0 {
		writeLine(w, "It calls: %s", strings.Join(hosts, ", "))
	}
	if programs := server.Needs.Programs; len(programs) > 0 {
		writeLine(w, "It runs: %s", strings.Join(programs, ", "))
	}
	var settings, tools, others [][]string
	for _, setting := range server.Settings {
		if !setting.Shared {
			settings = append(settings, []string{setting.Usage(), setting.Default, setting.Description})
		}
	}
	for _, tool := range server.Tools {
		tools = append(tools, []string{tool.Name, tool.Effect, strings.Join(tool.EnabledBy, " "), firstSentence(tool.Description)})
	}
	for _, resource := range server.Resources {
		others = append(others, []string{"resource", resource.URI, resource.Description})
	}
	for _, prompt := range server.Prompts {
		others = append(others, []string{"prompt", prompt.Name, prompt.Description})
	}
	writeTable(w, "\nSETTING\tDEFAULT\tMEANING", settings)
	writeTable(w, "\nTOOL\tEFFECT\tNEEDS\tDESCRIPTION", tools)
	writeTable(w, "\nKIND\tNAME\tDESCRIPTION", others)
	words := []string{"mcpkit", "install", server.Name, "--host", "HOST"}
	if args := server.Example.MCPServers[server.Name].Args; len(args) > 0 {
		words = append(append(words, "--"), args...)
	}
	for i, word := range words {
		words[i] = hosts.ShellWord(word)
	}
	writeLine(w, "\nTo use it: %s", strings.Join(words, " "))
}

func showTool(w io.Writer, name string, tool catalog.Tool) {
	writeLine(w, "%s: %s", name, tool.Description)
	writeTable(w, "\nARGUMENT\tTYPE\tDEFAULT\tMEANING", argumentRows("", tool.Parameters))
	writeLine(w, "\nReturns: %s\nEffect: %s", tool.Returns, tool.Effect)
	if len(tool.EnabledBy) > 0 {
		writeLine(w, "Needs: %s", strings.Join(tool.EnabledBy, " "))
	}
}

// argumentRows has a row for each argument, and for each field inside one.
func argumentRows(prefix string, params []catalog.Param) (rows [][]string) {
	for _, param := range params {
		var fallback string
		if param.Required {
			fallback = "required"
		} else if param.Default != nil {
			fallback = fmt.Sprint(param.Default)
		}
		rows = append(rows, []string{prefix + param.Name, param.TypeText(), fallback, param.Description})
		if param.Items != nil {
			param.Name, param.Fields = param.Name+"[]", param.Items.Fields
		}
		rows = append(rows, argumentRows(prefix+param.Name+".", param.Fields)...)
	}
	return rows
}
