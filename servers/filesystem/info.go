package main

import (
	"context"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

type infoArgs struct {
	Path string `json:"path" desc:"A file or folder"`
}

func (s *server) getFileInfo() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_file_info",
		Description: "Get a file's or folder's size, times and permissions.",
		Returns:     "Lines for size, created, modified, accessed, isDirectory, isFile and permissions.",
		Effect:      common.Reads,
	}, func(ctx context.Context, args infoArgs) (common.Result, error) {
		p, err := s.resolve(ctx, args.Path, safepath.Read)
		if err == nil {
			err = p.CheckExists()
		}
		if err != nil {
			return common.Result{}, err
		}
		created, accessed := p.Times()
		return common.Textf("size: %d\ncreated: %s\nmodified: %s\naccessed: %s\nisDirectory: %t\nisFile: %t\npermissions: %03o",
			p.Info.Size(), timestamp(created), timestamp(p.Info.ModTime()), timestamp(accessed),
			p.Info.IsDir(), p.Info.Mode().IsRegular(), p.Info.Mode().Perm()), nil
	})
}
