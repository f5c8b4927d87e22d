package journal

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

type action string

const (
	made     action = "mkdir"
	created  action = "create"
	replaced action = "replace"
	appended action = "append"
	moved    action = "move"
	removed  action = "remove"
)

type step struct {
	Action action  `json:"action"`
	Path   rawPath `json:"path"`
	// From is where a move began.
	From rawPath `json:"from,omitzero"`
	// Before and After are digests of what is at Path.
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
	// Size is a file's length before an append.
	Size int64 `json:"size,omitzero"`

	take func(index int) error
	// isUntaken marks, in a change that failed, a step that has left no trace.
	isUntaken bool
}

// A Change collects steps. None is taken until the plan has returned.
type Change struct {
	ctx     context.Context
	journal *Journal
	guard   *safepath.Guard
	record  record
}

// add plans a step that keeps so many bytes in the journal.
func (c *Change) add(s *step, keeps int64, take func(index int) error) {
	if !c.record.Permanent {
		c.record.Bytes += fileOverhead + keeps
	}
	s.take, c.record.Steps = take, append(c.record.Steps, s)
}

// Mkdir makes a folder and those above it, unless it exists.
func (c *Change) Mkdir(p safepath.Path) error {
	if p.Info != nil {
		if !p.Info.IsDir() {
			return fault.Conflict.Errorf("%s exists and is not a folder", p.Real)
		}
		return nil
	}
	err := c.makeParent(p)
	c.add(&step{Action: made, Path: rawPath(p.Real)}, 0, func(int) error { return p.Mkdir() })
	return err
}

func (c *Change) makeParent(p safepath.Path) error {
	if p.IsRoot() {
		return p.CheckExists()
	}
	parent, err := c.guard.Resolve(filepath.Dir(p.Real), safepath.Read)
	if err == nil && parent.Info == nil {
		parent, err = c.guard.Resolve(parent.Real, safepath.Write)
	}
	if err != nil {
		return err
	}
	return c.Mkdir(parent)
}

// Write creates a file, with its folders, or replaces its content.
func (c *Change) Write(p safepath.Path, content string) (err error) {
	s := &step{Action: created, Path: rawPath(p.Real)}
	s.After, _ = safepath.DigestOf(c.ctx, section(content)) // running the steps looks at ctx again
	if p.Info == nil {
		err := c.makeParent(p)
		c.add(s, 0, func(int) error { return p.Create(strings.NewReader(content)) })
		return err
	}
	if err := p.CheckChangeable(); err != nil {
		return err
	}
	s.Action = replaced
	if c.record.Permanent {
		c.add(s, 0, func(int) error { return p.Replace(section(content), func() error { return nil }) })
		return nil
	}
	if p.Info.Size() <= c.journal.maxBytes { // or else it is refused unread
		if s.Before, err = p.Digest(c.ctx); err != nil {
			return err
		}
	}
	c.add(s, p.Info.Size(), func(i int) error {
		if err := keep(p, c.journal.oldCopy(c.record.ID, i)); err != nil {
			return err
		}
		return p.Replace(section(content), func() error { return c.beforeInPlace(i, content) })
	})
	return nil
}

func section(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

func keep(p safepath.Path, private string) error {
	file, _, err := p.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	return unusable(writeFile(private, os.O_TRUNC, file, false))
}

// beforeInPlace puts on disk all that is needed to mend a half-written file.
func (c *Change) beforeInPlace(step int, content string) error {
	j, id := c.journal, c.record.ID
	flush := func(path string) error { return writeFile(path, os.O_APPEND, strings.NewReader(""), true) }
	err := cmp.Or(flush(j.oldCopy(id, step)), flush(j.volume(id)), writeFile(j.newCopy(id, step), os.O_TRUNC, strings.NewReader(content), true))
	if err == nil && c.record.Aside.Steps > 0 {
		err = flush(j.stepsFile(id))
	}
	return unusable(err)
}

// Append adds to a file's end without reading or keeping the rest.
func (c *Change) Append(p safepath.Path, content string) error {
	if p.Info == nil {
		return c.Write(p, content)
	}
	s := &step{Action: appended, Path: rawPath(p.Real), Size: p.Info.Size()}
	c.add(s, int64(len(content)), func(i int) error {
		file, info, err := p.OpenToChange(os.O_APPEND)
		if err != nil {
			return err
		}
		defer file.Close()
		s.Size = info.Size() // another program may be logging to it
		if !c.record.Permanent {
			if err := writeFile(c.journal.newCopy(c.record.ID, i), os.O_TRUNC, strings.NewReader(content), false); err != nil {
				return unusable(err)
			}
		}
		if n, err := file.WriteString(content); err != nil {
			// A permanent change has no copy by which to roll this back.
			if now, statErr := file.Stat(); statErr == nil && now.Size() == s.Size+int64(n) {
				_ = file.Truncate(s.Size) // err says more
			}
			return err
		}
		return file.Sync()
	})
	return p.CheckChangeable()
}

// Move renames a file, link or folder, and makes the folders that dst needs.
func (c *Change) Move(src, dst safepath.Path) (err error) {
	if !src.IsRespelling(dst) {
		err = c.prepare(src, dst)
	}
	c.add(&step{Action: moved, Path: rawPath(dst.Real), From: rawPath(src.Real)}, 0, func(int) error { return src.Move(c.ctx, dst) })
	return err
}

// Copy copies a file or folder, and then fills leftOut as [safepath.Path.Copy] says.
func (c *Change) Copy(src, dst safepath.Path, leftOut *[]string) error {
	err := c.prepare(src, dst)
	s := &step{Action: created, Path: rawPath(dst.Real)}
	c.add(s, 0, func(int) (err error) {
		*leftOut, err = src.Copy(c.ctx, dst, func(digest string) error {
			s.After = digest
			return unusable(c.journal.save(&c.record))
		})
		return err
	})
	return err
}

func (c *Change) prepare(src, dst safepath.Path) error {
	if err := src.CheckExists(); err != nil {
		return err
	}
	if dst.Info == nil {
		return c.makeParent(dst)
	}
	err := fault.Conflict.Errorf("%s already exists", dst.Real)
	if dst.Info.IsDir() {
		return err.Hint("Give the whole new path, such as %s", filepath.Join(dst.Real, src.Name()))
	}
	return err.Hint("Delete it first, or choose another name")
}

// Remove deletes a file, a link, or a folder with all in it, and returns how much that is.
func (c *Change) Remove(p safepath.Path) (safepath.Usage, error) {
	usage, err := p.Measure(c.ctx)
	// A file's last block is half empty on average.
	c.add(&step{Action: removed, Path: rawPath(p.Real)}, usage.Bytes+int64(usage.Entries)*fileOverhead/2, func(i int) error {
		if c.record.Permanent {
			return p.RemoveAll()
		}
		return p.Stash(c.ctx, c.journal.oldCopy(c.record.ID, i))
	})
	return usage, err
}
