package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/journal"
)

type folderArgs struct {
	Path string `json:"path" desc:"The folder"`
}

func (s *server) createDirectory() common.Tool {
	const name = "create_directory"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Make a folder and its parents. It may already exist.",
		Returns:     "A confirmation with the change's id.",
		Effect:      common.Writes,
	}, func(ctx context.Context, args folderArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		var p safepath.Path
		id, err := s.change(ctx, name, false, func(guard *safepath.Guard, c *journal.Change) (err error) {
			if p, err = guard.Resolve(args.Path, safepath.Write); err != nil {
				return err
			}
			return c.Mkdir(p)
		})
		if p.Info != nil {
			return common.Textf("%s already exists", printable(p.Real)), err
		}
		return common.Textf("Created %s%s", printable(p.Real), id), err
	})
}

type transferArgs struct {
	Source      string `json:"source" desc:"A file or folder"`
	Destination string `json:"destination" desc:"Its whole new path, which must not exist"`
}

func (a transferArgs) checkDestination(src safepath.Path) error {
	if src.Info == nil || src.Info.IsDir() {
		return nil
	}
	return checkFileName(a.Destination)
}

func (s *server) moveFile() common.Tool {
	const name = "move_file"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Move or rename a file or folder.",
		Returns:     "A confirmation with the change's id.",
		Effect:      common.Destroys,
		Timeout:     changeTime,
	}, func(ctx context.Context, args transferArgs) (common.Result, error) {
		common.Audit(ctx, args.Source+" -> "+args.Destination)
		var src, dst safepath.Path
		id, err := s.change(ctx, name, false, func(guard *safepath.Guard, c *journal.Change) (err error) {
			if src, err = guard.ResolveLink(args.Source, safepath.Write); err != nil {
				return err
			}
			dst, err = guard.ResolveLink(args.Destination, safepath.Write)
			if err == nil && dst.Real == src.Real { // the aim may be to mend the name's spelling
				dst, err = guard.Strict().ResolveLink(filepath.Join(filepath.Dir(src.Real), filepath.Base(args.Destination)), safepath.Write)
			}
			if err := cmp.Or(err, args.checkDestination(src)); err != nil {
				return err
			}
			return c.Move(src, dst)
		})
		return common.Textf("Moved %s to %s%s", printable(src.Real), printable(dst.Real), id), err
	})
}

func (s *server) copyFile() common.Tool {
	const name = "copy_file"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Copy a file or folder.",
		Returns:     "A confirmation with the change's id, then the secrets and special files that were left out.",
		Effect:      common.Writes,
		Timeout:     changeTime,
	}, func(ctx context.Context, args transferArgs) (common.Result, error) {
		common.Audit(ctx, args.Source+" -> "+args.Destination)
		var src, dst safepath.Path
		var leftOut []string
		id, err := s.change(ctx, name, false, func(guard *safepath.Guard, c *journal.Change) (err error) {
			if src, err = guard.Resolve(args.Source, safepath.Read); err != nil {
				return err
			}
			dst, err = guard.ResolveLink(args.Destination, safepath.Write)
			if err := cmp.Or(err, args.checkDestination(src)); err != nil {
				return err
			}
			return c.Copy(src, dst, &leftOut)
		})
		page := common.NewPage(common.Budget(ctx))
		page.Add(fmt.Sprintf("Copied %s to %s%s", printable(src.Real), printable(dst.Real), id))
		if len(leftOut) > 0 {
			const maxNamed = 20
			page.Add(fmt.Sprintf("Left out %s (secrets, pipes, sockets or devices):", english.Count(len(leftOut), "path")))
			for i, path := range leftOut {
				if i == maxNamed || !page.Add(printable(path)) {
					page.Note("and %d more", len(leftOut)-i)
					break
				}
			}
		}
		return page.Result(), err
	})
}

type deleteArgs struct {
	Path      string `json:"path" desc:"A file, link or folder"`
	Recursive bool   `json:"recursive,omitempty" desc:"Needed for a folder that is not empty"`
	Permanent bool   `json:"permanent,omitempty" desc:"Only if too large to undo"`
}

func (s *server) deleteFile() common.Tool {
	const name = "delete_file"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Delete a file or folder.",
		Returns:     "A confirmation with the change's id.",
		Effect:      common.Destroys,
		Timeout:     changeTime,
	}, func(ctx context.Context, args deleteArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		var done string
		id, err := s.change(ctx, name, args.Permanent, func(guard *safepath.Guard, c *journal.Change) error {
			p, err := guard.ResolveLink(args.Path, safepath.Write)
			if err != nil {
				return err
			}
			usage, err := c.Remove(p)
			if done = "Deleted " + printable(p.Real); err != nil || usage.Entries == 1 {
				return err
			}
			inside := fmt.Sprintf("%s, %s", english.Count(usage.Entries-1, "entry"), common.Size(usage.Bytes))
			if done += " with " + inside; !args.Recursive {
				return fault.Conflict.Errorf("%s is not empty: it holds %s", p.Real, inside).Hint("Set recursive=true to delete all of it")
			}
			return nil
		})
		return common.Text(done + id), err
	})
}
