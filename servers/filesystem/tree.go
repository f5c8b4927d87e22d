package main

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/outline"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

type treeArgs struct {
	Path           string   `json:"path" desc:"The folder"`
	Exclude        []string `json:"excludePatterns,omitempty" max:"1000" desc:"Globs to leave out"`
	Depth          int      `json:"depth,omitempty" min:"0" desc:"Levels to show"`
	IncludeIgnored bool     `json:"include_ignored,omitempty" desc:"Also git-ignored paths"`
}

func (s *server) directoryTree() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "directory_tree",
		Description: "Outline a folder's tree. What does not fit is folded into counts.",
		Returns:     "An indented outline; folders end in a slash.",
		Effect:      common.Reads,
		Parallel:    parallelWalks,
	}, func(ctx context.Context, args treeArgs) (common.Result, error) {
		start, err := s.resolve(ctx, args.Path, safepath.Read)
		if err != nil {
			return common.Result{}, err
		}
		exclude, err := walk.NewExcludes(args.Exclude, start.Real)
		if err != nil {
			return common.Result{}, err
		}
		page := common.NewPage(walkBudget(ctx))
		tree, err := outline.Draw(ctx, start, outline.Options{
			IncludeIgnored: args.IncludeIgnored, Exclude: exclude,
			Depth: args.Depth, Room: page.Room() - 1, Printable: printable,
		})
		if tree.Text != "" {
			page.Add(strings.TrimSuffix(tree.Text, "\n"))
		}
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			page.Note("incomplete: time ran out; give a depth or a smaller folder")
		case err != nil:
			return common.Result{}, err
		case tree.Unlisted > 0:
			page.Note("and %s here; list_directory pages through them", english.Count(tree.Unlisted, "more entry"))
		case tree.Folded > 0:
			page.Note("%s folded to fit; call again with one as path", english.Count(tree.Folded, "folder"))
		case tree.Text == "":
			page.Note("nothing to show")
		}
		noteSkipped(page, tree.Skipped)
		return page.Result(), nil
	})
}
