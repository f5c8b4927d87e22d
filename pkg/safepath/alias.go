package safepath

import (
	"cmp"
	"path/filepath"
	"slices"
)

// An alias is a name that a path was reached by, through a link. It protects
// too: where .docker is a link, the config.json in its target is a secret.
// All its paths are folded.
type alias struct {
	real string
	// name lies in the folder root.
	name, root string
}

// Guard returns the guard for further paths at or inside this one. It knows the
// links that led here, and so judges a real path by those names as well.
func (p Path) Guard() *Guard { return p.guard }

// aliasesOf returns what else a folded path in a folded root is called. As with
// any name, a link that leads above the root protects nothing.
func (g *Guard) aliasesOf(root, real string) (aliases []alias) {
	for _, a := range g.aliases {
		if rest, ok := below(a.real, real); ok && Holds(root, a.real) {
			aliases = append(aliases, alias{real: real, name: filepath.Join(a.name, rest), root: a.root})
		}
	}
	return aliases
}

// knowing returns a guard for which a real path also has a name in a root.
func (g *Guard) knowing(real, name, root string) *Guard {
	name, root = fold(name), fold(root)
	var knowing *Guard
	for _, a := range append(g.aliasesOf(root, name), alias{name: name, root: root}) {
		if path := split(a.name); !g.names.isNeutral(g.names.judge(a.root, path), path) {
			a.real, knowing = fold(real), cmp.Or(knowing, new(*g))
			knowing.aliases = append(slices.Clip(knowing.aliases), a)
		}
	}
	return cmp.Or(knowing, g)
}
