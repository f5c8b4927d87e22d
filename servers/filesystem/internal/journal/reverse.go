package journal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// An undoing is the undo of one step.
type undoing struct {
	*step
	ctx       context.Context
	journal   *Journal
	guard     *safepath.Guard
	id, index int
	isLast    bool
	// wasCutShort says that the step may be taken, half taken or not taken.
	wasCutShort bool
}

// check returns what takes the step back, or nil if there is nothing to do.
func (u undoing) check() (func() error, error) {
	p, err := u.resolve(u.Path)
	if err != nil {
		return nil, err
	}
	switch u.Action {
	case made:
		return u.unmake(p)
	case created:
		return u.uncreate(p)
	case replaced:
		return u.unreplace(p)
	case appended:
		return u.unappend(p)
	case moved:
		return u.unmove(p)
	case removed:
		return u.unremove(p)
	}
	return nil, u.damaged()
}

func (u undoing) resolve(path rawPath) (safepath.Path, error) {
	p, err := u.guard.ResolveLink(string(path), safepath.Write)
	switch {
	case errors.Is(err, fault.NotFound), err == nil && p.Real != string(path):
		return p, u.changedSince(filepath.Dir(string(path)))
	case err == nil && !p.Root.Available():
		return p, p.CheckExists()
	}
	return p, err
}

func (u undoing) changedSince(path string) error {
	return fault.Conflict.Errorf("%s has changed since change %d, and undoing that would overwrite it", path, u.id).
		Hint("Undo the later changes first (see list_changes), or move it aside")
}

func (u undoing) gone(p safepath.Path) error {
	return fault.Conflict.Errorf("%s has been moved or deleted since change %d", p.Real, u.id).
		Hint("Undo the later changes first, or give an earlier id (see list_changes)")
}

func (u undoing) damaged() error {
	return fault.Unavailable.Errorf("the journal's copy of %s is missing or damaged", u.Path)
}

// unmake leaves a folder that has since been filled, unless making it was the whole change.
func (u undoing) unmake(p safepath.Path) (func() error, error) {
	if p.Info == nil || !p.Info.IsDir() {
		return nil, nil
	}
	return func() error {
		err := p.Remove()
		switch {
		case !errors.Is(err, fs.ErrExist):
			return err
		case u.isLast && !u.wasCutShort:
			return u.changedSince(p.Real)
		}
		return nil
	}, nil
}

func (u undoing) uncreate(p safepath.Path) (func() error, error) {
	if p.Info == nil {
		if u.wasCutShort {
			return nil, nil
		}
		return nil, u.gone(p)
	}
	digest, err := p.Digest(u.ctx)
	if err == nil && digest != u.After {
		err = u.changedSince(p.Real)
	}
	return p.RemoveAll, err
}

func (u undoing) unreplace(p safepath.Path) (func() error, error) {
	if p.Info == nil {
		return nil, u.gone(p)
	}
	oldCopy, newCopy := u.journal.oldCopy(u.id, u.index), u.journal.newCopy(u.id, u.index)
	digest, err := p.Digest(u.ctx)
	switch {
	case err != nil || digest == u.Before:
		return nil, err
	case digest != u.After && (!u.wasCutShort || !isBlend(p, oldCopy, newCopy)):
		return nil, u.changedSince(p.Real)
	}
	err = withCopy(oldCopy, func(old *io.SectionReader) (err error) {
		digest, err = safepath.DigestOf(u.ctx, old)
		return err
	})
	if err != nil || digest != u.Before {
		return nil, cmp.Or(u.ctx.Err(), u.damaged())
	}
	return func() error {
		return withCopy(oldCopy, func(old *io.SectionReader) error {
			return p.Replace(old, func() error {
				if exists(newCopy) {
					return nil
				}
				return keep(p, newCopy)
			})
		})
	}, p.CheckChangeable()
}

func withCopy(private string, use func(*io.SectionReader) error) error {
	file, err := os.Open(private)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}

// isBlend reports whether each byte of a file is the one that the old or the new
// content has there, as after a write in place that was cut short.
func isBlend(p safepath.Path, oldCopy, newCopy string) bool {
	file, _, err := p.Open()
	if err != nil {
		return false
	}
	defer file.Close()
	var versions [2]*bufio.Reader
	for i, path := range []string{oldCopy, newCopy} {
		version, err := os.Open(path)
		if err != nil {
			return false
		}
		defer version.Close()
		versions[i] = bufio.NewReader(version)
	}
	for present := bufio.NewReader(file); ; {
		b, err := present.ReadByte()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		before, beforeErr := versions[0].ReadByte()
		after, afterErr := versions[1].ReadByte()
		if (beforeErr != nil || b != before) && (afterErr != nil || b != after) {
			return false
		}
	}
}

func (u undoing) unappend(p safepath.Path) (func() error, error) {
	if p.Info == nil {
		return nil, u.gone(p)
	}
	length := p.Info.Size() - u.Size
	if length == 0 {
		return nil, nil
	}
	added, err := os.ReadFile(u.journal.newCopy(u.id, u.index))
	if err != nil {
		return nil, u.damaged()
	}
	if length < 0 || length > int64(len(added)) || length < int64(len(added)) && !u.wasCutShort {
		return nil, u.changedSince(p.Real)
	}
	return func() error {
		file, _, err := p.OpenToChange(0)
		if err != nil {
			return err
		}
		defer file.Close()
		end := make([]byte, length)
		if _, err := file.ReadAt(end, u.Size); err != nil || string(end) != string(added[:length]) {
			return u.changedSince(p.Real)
		}
		return file.Truncate(u.Size)
	}, nil
}

func (u undoing) unmove(p safepath.Path) (func() error, error) {
	from, err := u.resolve(u.From)
	switch {
	case err != nil:
		return nil, err
	case p.Info == nil && from.Info != nil && u.wasCutShort:
		return nil, nil
	case p.Info == nil:
		return nil, u.gone(p)
	case from.Info != nil && !p.IsRespelling(from):
		if u.wasCutShort && u.isCopy(p, from.Digest) && !os.SameFile(p.Info, from.Info) {
			return p.RemoveAll, nil
		}
		return nil, u.changedSince(from.Real)
	}
	return func() error { return p.Move(u.ctx, from) }, u.checkParent(from)
}

func (u undoing) unremove(p safepath.Path) (func() error, error) {
	kept := u.journal.oldCopy(u.id, u.index)
	digestKept := func(ctx context.Context) (string, error) { return safepath.DigestPrivate(ctx, kept) }
	switch {
	case p.Info != nil && u.wasCutShort && (!exists(kept) || u.isCopy(p, digestKept)):
		return nil, nil
	case !exists(kept):
		return nil, u.damaged()
	case p.Info != nil:
		return nil, u.changedSince(p.Real)
	}
	return func() error { return p.Unstash(u.ctx, kept) }, u.checkParent(p)
}

// isCopy reports whether p holds the same as something else, as it does when a
// move between devices has made its copy and not yet removed the source.
func (u undoing) isCopy(p safepath.Path, digestOther func(context.Context) (string, error)) bool {
	own, err := p.Digest(u.ctx)
	other, otherErr := digestOther(u.ctx)
	return err == nil && otherErr == nil && own == other
}

func (u undoing) checkParent(p safepath.Path) error {
	parent, err := u.guard.Resolve(filepath.Dir(p.Real), safepath.Read)
	if err == nil && parent.Info == nil {
		return u.gone(parent)
	}
	return err
}
