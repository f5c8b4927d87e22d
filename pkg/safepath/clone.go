package safepath

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// copyChunk is how much is copied between looks at the context.
const copyChunk = 32 << 20

// A cloner copies a file, a link or a folder.
type cloner struct {
	ctx context.Context
	// exact is for a move: it keeps times, owners and extended attributes, leaves
	// nothing out, and flushes the copy to disk.
	exact bool
	// ready is that of [Path.Copy], or nil.
	ready   func(digest string) error
	leftOut []string
}

// publish builds the copy under a staging name and then renames it. at is the
// source's position, or nil if exact.
func (c *cloner) publish(from, to spot, at *position) error {
	staged := to.staging()
	err := c.clone(from, staged, at, true)
	if err == nil && c.ready != nil {
		digest, _ := staged.digest(c.ctx) // a copy may be one that its owner cannot read
		if err = c.ctx.Err(); err == nil {
			err = c.ready(digest)
		}
	}
	if err == nil {
		err = renameNew(staged, to)
	}
	if err != nil {
		_ = staged.removeAll()
	}
	return err
}

func (c *cloner) clone(from, to spot, at *position, top bool) error {
	info, err := from.dir.Lstat(from.name)
	switch {
	case err != nil:
		return err
	case isLink(info):
		target, err := from.dir.Readlink(from.name)
		if err != nil {
			return err
		}
		return to.dir.Symlink(target, to.name)
	case info.IsDir():
		err = c.cloneFolder(from, to, info, at, top)
	default:
		err = c.cloneFile(from, to, top || c.exact && !syncsVolumes)
	}
	if err == nil && c.exact {
		err = to.dir.Chtimes(to.name, time.Time{}, info.ModTime())
	}
	if _, worded := errors.AsType[*fault.Error](err); err != nil && !worded && !top && c.ctx.Err() == nil {
		return explain(from.name, err)
	}
	return err
}

func (c *cloner) cloneFolder(from, to spot, info fs.FileInfo, at *position, top bool) error {
	if err := to.dir.Mkdir(to.name, 0o700); err != nil {
		return err
	}
	dir, err := openDirIn(to.dir, to.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = from.each(func(child spot, e Entry) error {
		var childAt *position
		switch {
		case c.exact:
		case e.Type == fs.ModeIrregular || at.protection(e.Name) == Secret:
			c.leftOut = append(c.leftOut, at.join(e.Name))
			return nil
		case e.IsDir():
			childAt = new(at.enter(e.Name))
		}
		return c.clone(child, spot{dir, e.Name}, childAt, false)
	})
	if err != nil {
		return err
	}
	source, err := from.dir.OpenFile(from.name, os.O_RDONLY|openWithoutWaiting, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer copied.Close()
	c.copyMode(source, copied, info)
	if top && c.exact {
		return syncVolume(copied)
	}
	return nil
}

func (c *cloner) cloneFile(from, to spot, isFlushed bool) error {
	source, info, err := openIn(from.dir, from.name, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := to.dir.OpenFile(to.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = copyAll(c.ctx, copied, source, nil); err == nil {
		c.copyMode(source, copied, info)
		if isFlushed {
			err = flush(copied)
		}
	}
	return errors.Join(err, copied.Close())
}

// copyMode keeps what the destination can hold: a memory stick has no modes.
func (c *cloner) copyMode(source, copied *os.File, info fs.FileInfo) {
	if c.exact {
		_ = CopyAttributes(source, copied, info)
	} else {
		_ = copied.Chmod(info.Mode().Perm())
	}
}

// copyAll is [io.CopyBuffer] that stops when ctx ends.
func copyAll(ctx context.Context, to io.Writer, from io.Reader, buffer []byte) (err error) {
	for n := int64(copyChunk); n == copyChunk && err == nil; {
		if err = ctx.Err(); err == nil {
			n, err = io.CopyBuffer(to, io.LimitReader(from, copyChunk), buffer)
		}
	}
	return err
}
