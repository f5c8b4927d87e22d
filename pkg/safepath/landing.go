package safepath

import (
	"context"
	"io/fs"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A landing is the rule for moving or copying what holds protected names. An
// entry may land on one only if it brings that name along: the names inside the
// folder protect it wherever the folder is, as they do a repository's .git. In a
// move, no entry may lose its protection either.
type landing struct {
	from, to Path
	copying  bool
}

func (l landing) check(ctx context.Context) error {
	switch {
	case l.from.Info == nil:
		return l.from.CheckExists()
	case Holds(l.from.Real, l.to.Real):
		return fault.InvalidArgument.Errorf("%s is inside %s", l.to.Real, l.from.Real).Hint("Choose a destination outside it")
	case isLink(l.from.Info):
		return l.checkLink(l.from.Real, l.to.Real, l.to.Name())
	case !l.from.Info.IsDir():
		return nil
	}
	if err := l.to.checkRemovable(); err != nil {
		return err
	}
	from, to := l.from.position(), l.to.position()
	if from.isNeutral() && to.isNeutral() {
		return nil
	}
	dir, err := l.from.Enter()
	if err != nil {
		return err
	}
	defer dir.Close()
	inside := position{guard: l.from.guard, real: "."}
	return l.checkFolder(ctx, dir.handle, ".", from, to, inside)
}

// checkFolder takes a folder's position before, after, and by inner names alone.
func (l landing) checkFolder(ctx context.Context, parent handle, name string, from, to, inside position) error {
	return parent.each(ctx, name, func(dir handle, e Entry) error {
		before, after := from.protection(e.Name), to.protection(e.Name)
		switch {
		case l.copying && before == Secret:
			return nil
		case after > before, after > inside.protection(e.Name):
			return landsOnProtected(from.join(e.Name), to.join(e.Name))
		case after < before && !l.copying:
			return fault.Denied.Errorf("%s is protected, and would not be as %s", from.join(e.Name), to.join(e.Name))
		case e.IsDir():
			return l.checkFolder(ctx, dir, e.Name, from.enter(e.Name), to.enter(e.Name), inside.enter(e.Name))
		case e.Type == fs.ModeSymlink && len(inside.folded) == 0 && l.from.guard.names.leading[fold(l.to.Name())]:
			return l.checkLink(from.join(e.Name), to.join(e.Name), e.Name)
		}
		return nil
	})
}

// checkLink refuses a link that would stand for a folder such as .vscode, and
// so put files that anyone can write under protected names.
func (l landing) checkLink(from, to, name string) error {
	if l.from.guard.names.leading[fold(name)] {
		return landsOnProtected(from, to)
	}
	return nil
}

func landsOnProtected(from, to string) error {
	return fault.Denied.Errorf("%s would land on the protected name %s", from, to).Hint("Choose another destination")
}
