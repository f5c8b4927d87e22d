package safepath

import (
	"os"
	"slices"
)

// A position is a folder's place among the protected names. It judges an entry
// without going over the names above it again.
type position struct {
	guard   *Guard
	real    string
	folded  []string
	verdict verdict
	// special says that a root or a pinned path is at or below the folder, or
	// that it is pinned or has an alias, so that its own names do not decide alone.
	special bool
}

func (p Path) position() position {
	folded := fold(p.Real)
	at := position{guard: p.guard, real: p.Real, folded: split(folded)}
	at.verdict = p.guard.names.judge(p.Root.Real, at.folded)
	meets := func(other string) bool { return Holds(folded, other) || Holds(other, folded) }
	at.special = p.heldRoot() != nil ||
		slices.ContainsFunc(p.guard.pinned, func(pin pin) bool { return meets(pin.folded) }) ||
		slices.ContainsFunc(p.guard.aliases, func(a alias) bool { return meets(a.real) })
	return at
}

// isNeutral reports whether the names inside the folder alone say how they are protected.
func (at *position) isNeutral() bool {
	return !at.special && at.guard.names.isNeutral(at.verdict, at.folded)
}

// heldRoot returns a root that lies strictly inside the path, or nil.
func (p Path) heldRoot() *Root {
	folded := fold(p.Real)
	for i, root := range p.guard.roots {
		if rest, ok := below(folded, root.folded); ok && rest != "" {
			return &p.guard.roots[i]
		}
	}
	return nil
}

// Holds reports whether a real path is the folder dir or inside it.
func Holds(dir, path string) bool {
	_, ok := below(dir, path)
	return ok
}

// join is filepath.Join for a clean folder and an entry's name.
func (at *position) join(name string) string {
	if os.IsPathSeparator(at.real[len(at.real)-1]) {
		return at.real + name
	}
	return at.real + string(os.PathSeparator) + name
}

// enter returns the position of a subfolder.
func (at *position) enter(name string) position {
	if at.special {
		child, _ := at.guard.place(at.join(name))
		return child.position()
	}
	folded := append(slices.Clip(at.folded), fold(name))
	return position{guard: at.guard, real: at.join(name), folded: folded, verdict: at.guard.names.then(at.verdict, folded)}
}

// protection returns how an entry is protected.
func (at *position) protection(name string) Protection {
	if at.special {
		child, _ := at.guard.place(at.join(name))
		return child.Protection()
	}
	var onStack [24]string
	folded := append(append(onStack[:0], at.folded...), fold(name))
	protection, _ := at.guard.names.then(at.verdict, folded).protection()
	return protection
}
