package common

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common/internal/settings"
	"github.com/mcpkit/mcpkit/pkg/version"
)

func (s Server) describe(set *settings.Set) catalog.Server {
	described := catalog.Server{
		Name:        s.Name,
		Binary:      s.binary(),
		Version:     version.String(),
		Description: s.Description,
		Needs:       s.Needs,
		Example:     s.hostConfig("/usr/local/bin/"+s.binary(), s.ExampleArgs),
		Settings:    set.Describe(),
	}
	for _, tool := range s.Tools {
		described.Tools = append(described.Tools, catalog.Tool{
			Name:           tool.Name,
			Description:    tool.Description,
			Parameters:     tool.params,
			Returns:        tool.Returns,
			Output:         tool.output,
			Effect:         tool.Effect.name(),
			ReachesOutside: tool.Effect&ReachesOutside != 0,
			Timeout:        tool.Timeout.String(),
			EnabledBy:      tool.EnabledBy,
			DisabledBy:     s.flagsThatRemove(tool.Spec),
		})
	}
	for _, r := range s.Resources {
		described.Resources = append(described.Resources, catalog.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType})
	}
	for _, p := range s.Prompts {
		described.Prompts = append(described.Prompts, catalog.Prompt{Name: p.Name, Description: p.Description, Parameters: p.Params})
	}
	return described
}

func (s Server) flagsThatRemove(spec Spec) []string {
	if s.ReadOnlyFlag != "" && spec.Effect.writes() {
		return append(slices.Clone(spec.DisabledBy), s.ReadOnlyFlag)
	}
	return spec.DisabledBy
}

func (s Server) hostConfig(command string, args []string) catalog.HostConfig {
	return catalog.HostConfig{MCPServers: map[string]catalog.HostEntry{s.Name: {Command: command, Args: args}}}
}

func writeJSON(w io.Writer, v any) error {
	data, err := json.Marshal(v, jsontext.WithIndent("  "))
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", data)
	}
	return err
}

func writeHelp(w io.Writer, server catalog.Server) error {
	var operands string
	var own, shared strings.Builder
	for _, setting := range server.Settings {
		section, help := &own, setting.Description
		if setting.Shared {
			section = &shared
		}
		if setting.Positional {
			operands = " " + setting.Usage()
		} else if setting.Repeatable {
			help += " (repeatable)"
		}
		if setting.Default != "" {
			help += " (default " + setting.Default + ")"
		}
		fmt.Fprintf(section, "  %s\n      %s\n", setting.Usage(), help)
	}
	if own.Len() > 0 {
		own.WriteString("\n")
	}
	last := server.Settings[len(server.Settings)-1]
	_, err := fmt.Fprintf(w, `%s

Usage: %s [flags]%s

%sFlags of every server:
%s  --describe
      Print the server's tools and settings as JSON
  --version
      Print the version

Each setting is also a variable, such as %s for --%s.
`, server.Description, server.Binary, operands, &own, &shared, last.Env, last.Name)
	return err
}

// writeWiringHint is for a person who has started the server on a terminal.
func writeWiringHint(w io.Writer, server Server) {
	command, err := os.Executable()
	if err != nil {
		command = server.binary()
	}
	fmt.Fprintf(w, "%s is an MCP server: a host starts it and talks to it over stdin and stdout.\n"+
		"Add an entry like this to the host's config, or run `mcpkit install %s`:\n\n", server.binary(), server.Name)
	_ = writeJSON(w, server.hostConfig(command, server.ExampleArgs)) // the hint is a courtesy
	fmt.Fprint(w, "\nWaiting for messages. Press Ctrl-C to quit.\n")
}
