package main

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/catalog"
)

// A functionSpec is a tool as a model API takes it.
type functionSpec struct {
	Type        string         `json:"type,omitempty"`
	Function    *functionSpec  `json:"function,omitzero"`
	Name        string         `json:"name,omitempty"`
	Description string         `json:"description,omitempty"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	InputSchema jsontext.Value `json:"input_schema,omitzero"`
}

func newExportCommand() *cobra.Command {
	var source catalogSource
	var format string
	formats := []string{"openai", "anthropic"}
	cmd := &cobra.Command{
		Use:               "export --format openai|anthropic [SERVER]...",
		Short:             "Print the tools as function-calling specs named server__tool",
		ValidArgsFunction: source.complete,
		RunE: func(cmd *cobra.Command, names []string) error {
			if !slices.Contains(formats, format) {
				return usagef("--format must be %s", strings.Join(formats, " or "))
			}
			servers, err := source.load()
			if err != nil {
				return err
			}
			specs, err := export(servers, names, format)
			if err != nil {
				return err
			}
			return writeJSON(cmd.OutOrStdout(), specs)
		},
	}
	source.addFlag(cmd)
	cmd.Flags().StringVar(&format, "format", "", "the model `API`: "+strings.Join(formats, " or "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// export returns the specs of the named servers, or of all.
func export(servers []catalog.Server, names []string, format string) (specs []functionSpec, err error) {
	wanted := map[string]bool{}
	for _, name := range names {
		server, err := findServer(servers, name)
		if err != nil {
			return nil, err
		}
		wanted[server.Name] = true
	}
	for _, server := range servers {
		if len(wanted) > 0 && !wanted[server.Name] {
			continue
		}
		for _, tool := range server.Tools {
			spec := functionSpec{Name: qualified(server, tool), Description: tool.Description}
			if !hosts.IsPlainName(spec.Name) {
				return nil, fmt.Errorf("model APIs reject the name %q; it must be %s", spec.Name, hosts.PlainName)
			}
			schema, err := catalog.Schema(tool.Parameters)
			if err == nil {
				err = checkTypes(tool.Parameters)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", spec.Name, err)
			}
			if format == "openai" {
				spec = functionSpec{Type: "function", Function: &functionSpec{Name: spec.Name, Description: spec.Description, Parameters: schema}}
			} else {
				spec.InputSchema = schema
			}
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

// checkTypes refuses what a catalog written by hand could turn into a broken schema.
func checkTypes(params []catalog.Param) error {
	types := []catalog.Type{catalog.String, catalog.Integer, catalog.Number, catalog.Boolean, catalog.Array, catalog.Object}
	for _, param := range params {
		name := param.Name
		if _, isText := param.Default.(string); isText && param.Type != catalog.String {
			return fmt.Errorf("the default of the parameter %q is in quotes, but its type is %s", name, param.Type)
		}
		for param.Type == catalog.Array && param.Items != nil {
			param = *param.Items
		}
		if param.Type == catalog.Array || !slices.Contains(types, param.Type) {
			return fmt.Errorf("the parameter %q needs one of the types %v, and items if it is an array", name, types)
		}
		if err := checkTypes(param.Fields); err != nil {
			return err
		}
	}
	return nil
}
