package main

import (
	"context"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

// parallelWalks is how many calls of a tool may walk at once; each uses all cores.
const parallelWalks = 8

type searchFilesArgs struct {
	Path           string   `json:"path" desc:"The folder"`
	Pattern        string   `json:"pattern" min:"1" desc:"*.py matches names at any depth; src/**/*.py, paths"`
	Exclude        []string `json:"excludePatterns,omitempty" max:"1000" desc:"Globs to leave out"`
	IncludeIgnored bool     `json:"include_ignored,omitempty" desc:"Also git-ignored paths"`
	Offset         int      `json:"offset,omitempty" min:"0" desc:"Results to skip"`
}

func (s *server) searchFiles() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "search_files",
		Description: "Find files and folders by name with a glob.",
		Returns:     "Absolute paths, one a line, then what was skipped.",
		Effect:      common.Reads,
		Parallel:    parallelWalks,
	}, func(ctx context.Context, args searchFilesArgs) (common.Result, error) {
		start, err := s.resolve(ctx, args.Path, safepath.Read)
		if err != nil {
			return common.Result{}, err
		}
		glob, err := walk.NewGlob(args.Pattern, start.Real)
		if err != nil {
			return common.Result{}, err
		}
		exclude, err := walk.NewExcludes(args.Exclude, start.Real)
		if err != nil {
			return common.Result{}, err
		}
		page := newResultPage(ctx, args.Offset)
		skipped, err := walk.Walker[string]{
			IncludeIgnored: args.IncludeIgnored, Exclude: exclude,
			OnEntry: func(f *walk.Folder, e safepath.Entry) (string, bool, error) {
				if !glob.Matches(f, e.Name) {
					return "", false, nil
				}
				return f.Join(e.Name), true, nil
			},
		}.Run(ctx, start, func(path string) bool { return page.add(func() string { return printable(path) }) })
		none := "No matches found" + slashHint(args.Pattern)
		if !strings.ContainsAny(args.Pattern, "*?[{/") {
			none += ". For part of a name, use *" + printable(args.Pattern) + "*"
		}
		return page.finish(none, skipped, err)
	})
}

// slashHint follows the news that a glob matched nothing.
func slashHint(glob string) string {
	if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") || strings.HasPrefix(glob, "**/") {
		return ""
	}
	return ". A glob with a slash starts at path; begin it with **/ for any depth"
}
