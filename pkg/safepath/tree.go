package safepath

import (
	"cmp"
	"context"
	"os"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// The operations here take a file, a link or a whole folder. Their paths come
// from [Guard.ResolveLink], and they never replace what is at a destination.

// Move renames p to dst, or across devices copies it and then removes it.
// Each entry inside must be as protected afterwards as it was before.
func (p Path) Move(ctx context.Context, dst Path) error {
	if err := p.checkRemovable(); err != nil {
		return err
	}
	if err := (landing{from: p, to: dst}).check(ctx); err != nil {
		return err
	}
	if p.IsRespelling(dst) {
		return p.at(Write, func(s spot) error { return s.dir.Rename(s.name, dst.Name()) })
	}
	return p.at(Write, func(from spot) error {
		return dst.at(Write, func(to spot) error { return move(ctx, from, to) })
	})
}

// Copy copies p to dst, where it appears whole or not at all. Just before it
// does, ready gets its [Path.Digest]. It returns the paths that it left out:
// secrets, and what is neither file, folder nor link.
func (p Path) Copy(ctx context.Context, dst Path, ready func(digest string) error) (leftOut []string, err error) {
	if err := (landing{from: p, to: dst, copying: true}).check(ctx); err != nil {
		return nil, err
	}
	c := cloner{ctx: ctx, ready: ready}
	at := p.position()
	work := func(from spot) error {
		return dst.at(Write, func(to spot) error { return c.publish(from, to, &at) })
	}
	if len(p.steps) > 0 {
		err = p.at(Read, work)
		return c.leftOut, err
	}
	root, err := p.OpenDir()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = work(spot{root, "."})
	return c.leftOut, err
}

// Usage is how much a file or folder holds.
type Usage struct {
	Entries int
	Bytes   int64
}

// Measure returns what removing p would remove, secrets included. It refuses
// what [Path.Stash] and [Path.RemoveAll] must not be given.
func (p Path) Measure(ctx context.Context) (usage Usage, err error) {
	if err := cmp.Or(p.checkRemovable(), p.CheckExists()); err != nil {
		return usage, err
	}
	err = p.at(Write, func(s spot) error {
		info, err := s.dir.Lstat(s.name)
		if err != nil {
			return err
		}
		parent, err := handleOf(s.dir)
		if err != nil {
			return err
		}
		defer parent.close() //nolint:errcheck // only read
		own, err := parent.stamp(".")
		if err != nil {
			return err
		}
		return usage.add(ctx, parent, own.Device, Entry{s.name, entryType(info.Mode())})
	})
	return usage, err
}

func (u *Usage) add(ctx context.Context, parent handle, device uint64, e Entry) error {
	stamp, err := parent.stamp(e.Name)
	if err != nil {
		return err
	}
	u.Entries++
	if !e.IsDir() {
		u.Bytes += stamp.Size
		return nil
	}
	if stamp.Device != device {
		return fault.Denied.Errorf("another drive is mounted on the folder %s", e.Name).Hint("Delete what is inside it, or unmount it first")
	}
	return parent.each(ctx, e.Name, func(dir handle, child Entry) error { return u.add(ctx, dir, device, child) })
}

// each opens a subfolder and visits its entries.
func (h handle) each(ctx context.Context, name string, visit func(handle, Entry) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir, err := h.enter(name)
	if err != nil {
		return fault.CodeOf(err).Errorf("cannot look inside the folder %s: %w", name, err)
	}
	defer dir.close() //nolint:errcheck // only read
	entries, err := dir.entries()
	for i := 0; err == nil && i < len(entries); i++ {
		err = visit(dir, entries[i])
	}
	return err
}

// RemoveAll removes p for good, in one step as far as a crash can tell. Call
// [Path.Measure] first.
func (p Path) RemoveAll() error {
	if err := p.checkRemovable(); err != nil {
		return err
	}
	return p.at(Write, func(s spot) error {
		doomed := s.staging()
		if renameNew(s, doomed) != nil { // as on a full disk
			return s.removeAll()
		}
		err := doomed.removeAll()
		if err != nil {
			_ = renameNew(doomed, s) // what cannot go stays in sight
		}
		return err
	})
}

// Stash moves p to a path that no tool can reach. Call [Path.Measure] first.
func (p Path) Stash(ctx context.Context, private string) error {
	if err := p.checkRemovable(); err != nil {
		return err
	}
	return p.at(Write, func(from spot) error {
		return atPrivate(private, func(to spot) error { return move(ctx, from, to) })
	})
}

// Unstash puts back what was stashed from this same path. It may hold protected
// names, since it brings only what they held before.
func (p Path) Unstash(ctx context.Context, private string) error {
	if err := p.checkRemovable(); err != nil {
		return err
	}
	return p.at(Write, func(to spot) error {
		return atPrivate(private, func(from spot) error { return move(ctx, from, to) })
	})
}

// checkRemovable refuses a path that is or holds a root, or holds a pinned path.
func (p Path) checkRemovable() error {
	if p.IsRoot() {
		return fault.Denied.Errorf("%s is an allowed folder itself", p.Real).Hint("Name something inside it")
	}
	if root := p.heldRoot(); root != nil {
		return fault.Denied.Errorf("%s holds the allowed folder %s", p.Real, root.Given)
	}
	folded := fold(p.Real)
	for _, pin := range p.guard.pinned {
		if Holds(folded, pin.folded) {
			return fault.Denied.Errorf("%s holds %s, which belongs to the server itself", p.Real, pin.real)
		}
	}
	return nil
}

// IsRespelling reports whether dst is p's own entry under another spelling, as
// on a file system that ignores letter case.
func (p Path) IsRespelling(dst Path) bool {
	if p.Info == nil || dst.Info == nil || p.Name() == dst.Name() || fold(p.Real) != fold(dst.Real) || !os.SameFile(p.Info, dst.Info) {
		return false
	}
	spellings := 0 // two hard links are two entries
	err := p.at(Read, func(s spot) error {
		return eachIn(s.dir, func(_ spot, e Entry) error {
			if fold(e.Name) == fold(s.name) {
				spellings++
			}
			return nil
		})
	})
	return err == nil && spellings == 1
}

func move(ctx context.Context, from, to spot) error {
	err := renameNew(from, to)
	if !isOtherDevice(err) {
		return err
	}
	c := cloner{ctx: ctx, exact: true}
	if err := c.publish(from, to, nil); err != nil {
		return err
	}
	// The source goes in one step, so that a crash never leaves a part of it.
	doomed := from.staging()
	if err := renameNew(from, doomed); err == nil {
		return doomed.removeAll()
	} else if !isOtherDevice(err) { // an overlay cannot rename its lower folders
		_ = to.removeAll()
		return err
	}
	return from.removeAll()
}
