package main

import (
	"context"
	"fmt"

	"github.com/mcpkit/mcpkit/pkg/common"
)

// addNamedTools makes a tool of each named command in the policy file.
func (s *shell) addNamedTools(rt *common.Runtime) error {
	var tools []common.Tool
	for _, template := range s.runner.Policy.Templates {
		spec := common.Spec{Name: template.Name, Description: template.Description, Timeout: callTime, Parallel: parallelLines}
		s.fitEffect(&spec)
		tool, err := common.NewRuntimeTool(spec, template.Params, func(ctx context.Context, args common.Args) (common.Result, error) {
			values := map[string]string{}
			for name := range args {
				values[name] = args.Text(name)
			}
			decision, err := s.runner.Policy.Fill(template, values, s.runner.Root)
			if err != nil {
				common.Audit(ctx, template.Program())
				return common.Result{}, err
			}
			return s.run(ctx, s.runner.Single(decision), template.Timeout, false)
		})
		if err != nil {
			return fmt.Errorf("%s: tool %s: %w", s.settings.Policy, template.Name, err)
		}
		tools = append(tools, tool)
	}
	return rt.SetTools(tools...)
}
