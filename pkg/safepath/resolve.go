package safepath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// maxPathBytes is the longest path that any supported system takes.
	maxPathBytes = 32 << 10
	// maxPathDepth bounds the work on a path, which grows with its square.
	maxPathDepth = 256
)

// Access is what a caller means to do with a path.
type Access int

// The kinds of access. Write includes reading.
const (
	Read Access = iota
	Write
)

// A Path has been checked for one kind of access. It need not exist.
type Path struct {
	// Real is the absolute path with its links resolved.
	Real string
	// Root is the innermost root that holds it.
	Root Root
	// Info describes what was there at the check, or is nil for nothing.
	Info fs.FileInfo

	guard  *Guard
	access Access
	// base is the outermost root, where opening starts, and steps lead from
	// there. No tool can swap the folders above it.
	base  string
	steps []string
	// isLinked says that a link inside the roots led here.
	isLinked bool
}

// Resolve checks a path, following all its links. "~" is the user's home, and
// a relative path starts in the first root.
func (g *Guard) Resolve(name string, access Access) (Path, error) {
	return g.resolve(name, access, true)
}

// ResolveLink is like [Guard.Resolve], but a link as the last name stands for
// itself, as it does in a move or a delete.
func (g *Guard) ResolveLink(name string, access Access) (Path, error) {
	return g.resolve(name, access, false)
}

func (g *Guard) resolve(name string, access Access, followLast bool) (Path, error) {
	absolute, err := g.absolute(name)
	if err != nil {
		return Path{}, err
	}
	if p, ok := g.asWritten(absolute, access); ok && isDirect(absolute) {
		return p, nil
	}
	w := walker{followLast: followLast, mayEnter: g.hasVolume}
	if g.looseNames {
		w.mayList = func(dir string) bool { _, ok := g.place(dir); return ok }
	}
	end, walkErr := w.walk(absolute)
	// Outside the roots every answer is the same, so nothing is learnt there.
	p, ok := g.place(end.path)
	if !ok || errors.Is(walkErr, errVolume) || slices.ContainsFunc(end.links, dependsOnProcess) {
		return Path{}, g.outside(name)
	}
	for i, link := range end.links {
		if at, ok := g.place(link); ok {
			if err := at.checkName(name, access); err != nil {
				return Path{}, err
			}
		}
		if at, ok := g.place(end.aliases[i]); ok {
			p.guard, p.isLinked = p.guard.knowing(p.Real, at.Real, at.Root.Real), true
		}
	}
	if err := p.check(name, access); err != nil {
		return Path{}, err
	}
	if walkErr != nil {
		return Path{}, explain(name, walkErr)
	}
	p.Info, p.access = end.info, access
	return p, nil
}

// asWritten is the short way for an allowed path that exists. Its answer holds
// only once the system has confirmed that there is no link in the path.
func (g *Guard) asWritten(absolute string, access Access) (Path, bool) {
	if !opensDirectly || filepath.Clean(absolute) != absolute {
		return Path{}, false
	}
	p, ok := g.place(absolute)
	if !ok || p.check(absolute, access) != nil {
		return Path{}, false
	}
	info, err := os.Lstat(absolute)
	p.Info, p.access = info, access
	return p, err == nil && !isLink(info)
}

// dependsOnProcess reports whether a link, such as /proc/self, could lead a child
// that is given the same path somewhere else.
func dependsOnProcess(link string) bool { return Holds("/proc", link) || Holds("/dev/fd", link) }

func (g *Guard) absolute(name string) (string, error) {
	switch {
	case name == "":
		return "", fault.InvalidArgument.Errorf("the path is empty").Hint(`Use "." for the first allowed folder`)
	case len(name) > maxPathBytes || strings.Count(filepath.ToSlash(name), "/") > maxPathDepth:
		return "", fault.InvalidArgument.Errorf("the path is over the limit of %d bytes or %d folders", maxPathBytes, maxPathDepth)
	case strings.ContainsRune(name, 0):
		return "", fault.InvalidArgument.Errorf("the path %q holds a NUL", name)
	case len(g.roots) == 0:
		return "", g.outside(name)
	}
	if name == "~" || len(name) > 1 && name[0] == '~' && os.IsPathSeparator(name[1]) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fault.InvalidArgument.Errorf("cannot expand ~: %w", err).Hint("Give an absolute path")
		}
		name = home + name[1:]
	}
	return makeAbsolute(g.roots[0].Real, name)
}

func (g *Guard) hasVolume(volume string) bool {
	return slices.ContainsFunc(g.roots, func(r Root) bool {
		return fold(filepath.VolumeName(r.Given)) == fold(volume) || fold(filepath.VolumeName(r.Real)) == fold(volume)
	})
}

// place finds the roots that hold a real path.
func (g *Guard) place(real string) (p Path, ok bool) {
	p = Path{Real: real, guard: g}
	for _, root := range g.roots {
		steps, inside := root.stepsTo(real)
		if !inside {
			continue
		}
		if !ok || len(steps) > len(p.steps) {
			p.base, p.steps = root.Real, steps
		}
		if !ok || len(root.Real) > len(p.Root.Real) {
			p.Root = root
		}
		ok = true
	}
	return p, ok
}

// stepsTo returns the names that lead from the root to a real path. Another
// spelling of the root counts if the file system says that it is the same folder.
func (r Root) stepsTo(real string) (steps []string, ok bool) {
	if rest, ok := below(r.Real, real); ok {
		return split(rest), true
	}
	rest, ok := below(r.folded, fold(real))
	if !ok {
		return nil, false
	}
	spelling, depth := real, len(split(rest))
	for range depth {
		spelling = filepath.Dir(spelling)
	}
	typed, typedErr := os.Lstat(spelling)
	actual, actualErr := os.Lstat(r.Real)
	steps = split(real)
	return steps[len(steps)-depth:], typedErr == nil && actualErr == nil && os.SameFile(typed, actual)
}

// Protection returns how the path is protected.
func (p Path) Protection() Protection {
	protection, _ := p.guard.protection(p.Root, p.Real)
	return protection
}

func (p Path) check(name string, access Access) error {
	if access == Write && !p.Root.Writable {
		return fault.Denied.Errorf("%s is in the read-only folder %s", name, p.Root.Given)
	}
	return p.checkName(name, access)
}

func (p Path) checkName(name string, access Access) error {
	protection, rule := p.guard.protection(p.Root, p.Real)
	switch {
	case protection == Unprotected, protection == RunLater && access == Read:
		return nil
	case rule == nil:
		return fault.Denied.Errorf("%s belongs to the server itself", name)
	case rule.operators:
		return fault.Denied.Errorf("%s is protected by --deny-path %s", name, rule.glob)
	case protection == Secret:
		return fault.Denied.Errorf("%s may hold secrets", name).Hint("The operator can lift this with --allow-path '%s'", rule.glob)
	}
	return fault.Denied.Errorf("%s is read-only, because other programs run what it says", name).
		Hint("The operator can lift this with --allow-path '%s'", rule.glob)
}

func (g *Guard) outside(name string) error {
	allowed := make([]string, len(g.roots))
	for i, root := range g.roots {
		allowed[i] = root.Given
	}
	if len(allowed) == 0 {
		return fault.Denied.Errorf("no folder is allowed").Hint("The operator names folders on the server's command line")
	}
	return fault.Denied.Errorf("%s is outside the allowed folders", name).Hint("Use a path inside %s", strings.Join(allowed, " or "))
}

// explain words a system's error about a path for a model.
func explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, syscall.ELOOP):
		return fault.InvalidArgument.Errorf("%s leads through too many links", name)
	case errors.Is(err, fs.ErrNotExist):
		return fault.NotFound.Errorf("%s: %w", name, err).Hint("List its folder to see what is there")
	}
	return fault.CodeOf(err).Errorf("%s: %w", name, err)
}

// Strict returns the guard without [Config.LooseNames].
func (g *Guard) Strict() *Guard {
	strict := *g
	strict.looseNames = false
	return &strict
}

// Allows reports whether the roots and names allow a path that was real when it
// was noted. It touches no file, so it is no licence to use the path.
func (g *Guard) Allows(real string, access Access) bool {
	p, ok := g.place(real)
	return ok && p.check(real, access) == nil
}

// ForWriting returns a path that was checked for reading, checked for writing.
func (p Path) ForWriting() (Path, error) {
	if err := p.check(p.Real, Write); err != nil {
		return Path{}, err
	}
	p.access = Write
	return p, nil
}
