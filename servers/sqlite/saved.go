package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/configfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/render"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/saved"
)

// offsetParam is added to each saved query that reads and has none of that name.
var offsetParam = common.Param{Name: "offset", Type: catalog.Integer, Min: new(0.0), Description: "Rows to skip"}

// offerSaved offers what the queries file holds, now and after each edit.
func (s *server) offerSaved(ctx context.Context, rt *common.Runtime) error {
	if s.Queries == "" {
		return rt.SetResources(s.schemaResources()...)
	}
	if err := s.loadSaved(ctx, rt); err != nil {
		return err
	}
	return configfile.Watch(ctx, s.Queries, func() {
		if err := s.loadSaved(ctx, rt); err != nil {
			rt.Log.Error("the queries file is broken, so its last good version stays", "error", err)
		}
	})
}

// loadSaved changes nothing unless the whole file is good.
func (s *server) loadSaved(ctx context.Context, rt *common.Runtime) error {
	file, err := saved.Load(ctx, s.Queries, s.databases)
	if err != nil {
		return err
	}
	tools, builtIns := make([]common.Tool, len(file.Queries)), s.tools()
	for i, query := range file.Queries {
		if tools[i], err = s.savedTool(query); err != nil {
			return file.Errorf(query.Name.Line, "%w", err)
		}
		if slices.ContainsFunc(builtIns, func(t common.Tool) bool { return t.Name == query.Name.Value }) {
			return file.Errorf(query.Name.Line, "%s is the name of a built-in tool", query.Name.Value)
		}
	}
	prompts := make([]common.Prompt, len(file.Prompts))
	for i, prompt := range file.Prompts {
		// A prompt's parameters are checked as a tool's are.
		if _, err := common.NewRuntimeTool(common.Spec{Name: prompt.Name.Value, Effect: common.Reads}, prompt.Parameters, nil); err != nil {
			return file.Errorf(prompt.Name.Line, "%w", err)
		}
		prompts[i] = common.Prompt{
			Name: prompt.Name.Value, Description: prompt.Description, Params: prompt.Parameters,
			Render: func(_ context.Context, args common.Args) (string, error) { return prompt.Fill(args.Text), nil },
		}
	}
	resources := s.schemaResources()
	for _, resource := range file.Resources {
		resources = append(resources, s.savedResource(resource))
	}
	// Resources go first, as only they can still be refused.
	if err := rt.SetResources(resources...); err != nil {
		return fmt.Errorf("%s: %w", s.Queries, err)
	}
	s.saved.Store(file)
	if err := rt.SetPrompts(prompts...); err != nil {
		return err
	}
	return rt.SetTools(tools...)
}

func (s *server) savedTool(query saved.Query) (common.Tool, error) {
	spec := common.Spec{Name: query.Name.Value, Description: query.Description, Effect: common.Reads, Parallel: parallelCalls}
	params := query.Parameters
	paged := !query.Write && !slices.ContainsFunc(params, func(p common.Param) bool { return p.Name == offsetParam.Name })
	if paged {
		params = append(slices.Clip(params), offsetParam)
	}
	if query.Write {
		spec.Effect, spec.EnabledBy = common.Destroys, []string{"--write"}
	}
	return common.NewRuntimeTool(spec, params, func(ctx context.Context, args common.Args) (common.Result, error) {
		values, err := query.Values(args)
		if err != nil {
			return common.Result{}, err
		}
		if query.Write {
			return s.write(ctx, query.Database, database.Script{SQL: query.SQL.Value, Params: values, Destructive: query.Destructive})
		}
		page := wholeQuery(ctx, query.SQL.Value, values)
		if paged {
			page.unpaged = false
			page.offset, _ = strconv.Atoi(args.Text(offsetParam.Name)) // absent is 0
		}
		return s.read(ctx, query.Database, page.run)
	})
}

func (s *server) savedResource(resource saved.Resource) common.Resource {
	return common.Resource{
		URI: resource.URI.Value, Name: resource.Name, Description: resource.Description, MIMEType: resource.MIMEType,
		Read: func(ctx context.Context, _ string) (common.Contents, error) {
			if resource.SQL.Value == "" {
				return common.Contents{Text: resource.Text}, nil
			}
			result, err := s.read(ctx, resource.Database, wholeQuery(ctx, resource.SQL.Value, database.NamedParams(nil)).run)
			return common.Contents{Text: result.Text}, err
		},
	}
}

// wholeQuery returns a query whose only limit is the budget.
func wholeQuery(ctx context.Context, sql string, params *database.Params) pagedQuery {
	return pagedQuery{sql: sql, params: params, format: render.Table, limit: math.MaxInt, budget: common.Budget(ctx), unpaged: true}
}
