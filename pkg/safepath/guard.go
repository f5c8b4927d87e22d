// Package safepath is the one place that decides whether a path may be used.
//
// [Guard.Resolve] follows a path's links and checks where it ends against the
// roots and the protected names. The [Path] that it returns is then opened one
// folder at a time through [os.Root], following no link, so a name swapped
// after the check fails instead of leading somewhere else. Linux can do the same
// in one call, and is asked first (direct_linux.go).
//
// A path is judged by its real name and by the links that led to it (alias.go).
// [Path.Enter] begins a walk. write.go changes one file, and tree.go moves,
// copies and removes whole folders under the rule in landing.go.
//
// It confines only what goes through it: SQLite and child processes need guards
// of their own. Its errors carry the codes of package fault.
package safepath

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Names are the flags that change the protected names. Embed them in a
// server's settings.
type Names struct {
	DenyPaths  []string `flag:"deny-path" value:"GLOB" help:"Keep matching paths from being read or written. A glob with no slash matches names at any depth"`
	AllowPaths []string `flag:"allow-path" value:"GLOB" help:"Lift the built-in protection of matching paths, such as .env. --deny-path wins"`
}

// Config says what a [Guard] allows.
type Config struct {
	// Writable and ReadOnly are the roots. A relative path resolves in the
	// first. Where roots nest, the inner one decides.
	Writable, ReadOnly []string
	Names
	// OwnFiles, such as a policy or a log, are never written. Nor is the
	// running program.
	OwnFiles []string
	// Private files and folders are neither read nor written. Nor is [StateDir].
	Private []string
	// LooseNames lets a name that does not exist find its one twin that differs
	// only in Unicode normalisation or in the kind of space.
	LooseNames bool
}

// A Root is a folder that a guard allows.
type Root struct {
	// Given is the absolute path as configured, and Real that with links resolved.
	Given, Real string
	Writable    bool

	folded string
}

// Available reports whether the folder is there now; a drive may be unmounted.
func (r Root) Available() bool {
	info, err := os.Stat(r.Real)
	return err == nil && info.IsDir()
}

// A Guard checks paths. It is immutable, and holds no file open.
type Guard struct {
	roots []Root
	names *names
	// pinned maps real paths to the protection of all that is at or below them.
	pinned     []pin
	aliases    []alias
	looseNames bool
}

type pin struct {
	real, folded string
	protection   Protection
}

// New returns a guard. A root that is missing works once it appears, but at
// least one of those given must exist. With none given, it denies every path.
func New(config Config) (*Guard, error) {
	names, err := compileNames(config.Names)
	if err != nil {
		return nil, err
	}
	g := &Guard{names: names, looseNames: config.LooseNames}
	for i, dir := range slices.Concat(config.Writable, config.ReadOnly) {
		if err := g.addRoot(dir, i < len(config.Writable)); err != nil {
			return nil, err
		}
	}
	if len(g.roots) > 0 && !slices.ContainsFunc(g.roots, Root.Available) {
		return nil, fmt.Errorf("the folder %s does not exist; create it or correct the path", g.roots[0].Given)
	}
	state, _ := StateDir()        // without one there is nothing to protect
	program, _ := os.Executable() // likewise
	for protection, paths := range map[Protection][]string{
		RunLater: append([]string{program}, config.OwnFiles...),
		Secret:   append([]string{state}, config.Private...),
	} {
		for _, path := range paths {
			if err := g.pin(path, protection); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

func (g *Guard) addRoot(dir string, writable bool) error {
	given, end, err := locate(dir)
	switch {
	case err != nil:
		return fmt.Errorf("cannot use the folder %s: %w", dir, err)
	case end.info != nil && !end.info.IsDir():
		return fmt.Errorf("%s is not a folder; name the folder that holds it", given)
	}
	for _, name := range end.aliases {
		g.aliases = g.knowing(end.path, name, name).aliases
	}
	if i := slices.IndexFunc(g.roots, func(r Root) bool { return r.Real == end.path }); i >= 0 {
		g.roots[i].Writable = g.roots[i].Writable && writable
		return nil
	}
	g.roots = append(g.roots, Root{Given: given, Real: end.path, Writable: writable, folded: fold(end.path)})
	return nil
}

// pin protects a file and, if its name is a link, the link too.
func (g *Guard) pin(path string, protection Protection) error {
	if path == "" {
		return nil
	}
	given, end, err := locate(path)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot protect %s: %w", path, err)
	}
	for _, real := range append(end.links, cmp.Or(end.path, given)) {
		g.pinned = append(g.pinned, pin{real, fold(real), protection})
	}
	return nil
}

// locate resolves a path that the operator gave.
func locate(path string) (given string, end walkEnd, err error) {
	if given, err = filepath.Abs(path); err == nil {
		end, err = walker{followLast: true}.walk(given)
	}
	return given, end, err
}

// Roots returns the roots, writable ones first.
func (g *Guard) Roots() []Root { return slices.Clone(g.roots) }

// StateDir returns the user's private folder for what mcpkit keeps, such as the
// undo journal. It does not create it.
func StateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "mcpkit"), nil
	}
	var base, below string
	var err error
	switch runtime.GOOS {
	case "windows":
		base, err = os.UserCacheDir()
		below = "mcpkit/state"
	case "darwin":
		base, err = os.UserConfigDir()
		below = "mcpkit"
	default:
		base, err = os.UserHomeDir()
		below = ".local/state/mcpkit"
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(base, filepath.FromSlash(below)), nil
}

// below returns what is left of path after dir, if path is dir or inside it.
func below(dir, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, dir)
	switch {
	case !ok || rest == "" || os.IsPathSeparator(dir[len(dir)-1]):
		return rest, ok
	case os.IsPathSeparator(rest[0]):
		return rest[1:], true
	}
	return "", false
}

// split returns the names in a path, without its volume.
func split(path string) []string {
	names := strings.Split(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/")
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
