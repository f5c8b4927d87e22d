package main

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// target checks a path that a tool is about to write.
func (s *server) target(ctx context.Context, name string, overwrite bool) (safepath.Path, error) {
	common.Audit(ctx, name)
	path, err := s.files.Resolve(name, safepath.Write)
	if err == nil {
		err = path.CheckChangeable()
	}
	if err == nil && path.Info != nil && !overwrite {
		err = fault.Conflict.Errorf("%s exists", path.Real).Hint("Choose another path, or set overwrite")
	}
	return path, err
}

// publish has fill write a file beside target, and renames it once it is whole.
// It replaces a file only if one was there when target was checked.
func publish(ctx context.Context, target safepath.Path, perm fs.FileMode, fill func(file *os.File, path string) error) (err error) {
	dir, err := target.OpenParent()
	if err != nil {
		return err
	}
	defer dir.Close()
	parent, _ := target.Parent()
	staged, err := parent.Child(".mcp-sqlite-"+rand.Text()+".tmp", safepath.Write)
	if err != nil {
		return err
	}
	if target.Info != nil {
		perm = target.Info.Mode().Perm()
	}
	file, info, err := staged.OpenFile(os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	staged.Info = info
	if err = fill(file, staged.Real); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil && target.Info != nil {
		err = dir.Rename(staged.Name(), target.Name())
	} else if err == nil {
		err = staged.Move(ctx, target)
	}
	if err != nil {
		_ = dir.Remove(staged.Name()) // the first error says more
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "write" {
		return fault.Unavailable.Errorf("cannot write %s: %w", target.Real, failed.Err).Hint("Check the free space there")
	}
	return err
}
