package hosts

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
)

// A dialect is the way of writing variables that a host expands. The zero one
// expands none.
type dialect int

const (
	// braces is ${VAR} and ${VAR:-default}.
	braces dialect = iota + 1
	// dollars is those and $VAR, and %VAR% on Windows.
	dollars
	// prefixed is ${env:VAR} and ${file:PATH}.
	prefixed
	// editor is ${env:VAR}, ${userHome}, ${workspaceFolder}, ${input:ID} and their kind.
	editor
)

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^{}]+\}|\$[A-Z_][A-Z0-9_]+\b|%[A-Za-z_]{3,}%`)
})

// An Outcome is what a host makes of a variable.
type Outcome int

// The outcomes other than a value.
const (
	// Literal variables are passed on as they are written.
	Literal Outcome = iota
	// Unset variables have no value in this shell.
	Unset
	// Deferred variables have a value that only the running host knows.
	Deferred
)

// A Leftover is a variable that did not become a value.
type Leftover struct {
	// Text is as it was written, short of a default, which may be a secret.
	Text, Name string
	Outcome    Outcome
}

// Expand returns a value as the host passes it on.
func (c Config) Expand(value string) (expanded string, leftovers []Leftover) {
	if c.Host.tilde {
		value = c.System.ExpandHome(value)
	}
	if !strings.ContainsAny(value, "$%") {
		return value, nil
	}
	return placeholder().ReplaceAllStringFunc(value, func(text string) string {
		name, fallback, hasFallback := strings.Cut(strings.Trim(text, "${}%"), ":-")
		found, outcome := c.lookUp(text, name)
		if found == "" && (outcome != Unset || !hasFallback) {
			shown := strings.Replace(text, ":-"+fallback, "", 1)
			leftovers = append(leftovers, Leftover{Text: shown, Name: strings.TrimPrefix(name, "env:"), Outcome: outcome})
			return text
		}
		return cmp.Or(found, fallback)
	}), leftovers
}

// lookUp returns a variable's value, and the outcome if that is empty.
func (c Config) lookUp(text, name string) (string, Outcome) {
	style, braced := c.Host.variables, strings.HasPrefix(text, "${")
	kind, key, hasKind := strings.Cut(name, ":")
	switch {
	case style == braces && braced && !hasKind, style == dollars && !hasKind && (text[0] == '$' || c.System.OS == Windows):
		return c.System.Getenv(name), Unset
	case style >= prefixed && kind == "env":
		return c.System.Getenv(key), Unset
	case style == editor && name == "userHome":
		return c.System.Home(), Deferred
	case style == editor && name == "workspaceFolder":
		return c.Project, Deferred
	case style >= prefixed && hasKind, style == editor && braced && name != strings.ToUpper(name), style == editor && name == "/":
		return "", Deferred
	}
	return "", Literal
}

// Advice says how to write a variable so that the host expands it.
func (c Config) Advice(name string) string {
	switch c.Host.variables {
	case braces, dollars:
		return "Write ${" + name + "}, or the value itself"
	case prefixed, editor:
		return "Write ${env:" + name + "}, or the value itself"
	}
	return "Write the value itself"
}

// A Launch is an entry as its host would start it.
type Launch struct {
	// Entry has its variables expanded.
	hostconfig.Entry
	// World has the server's variables and working directory.
	World System
	// FixedDir says that World.Dir does not depend on where the host was started.
	FixedDir bool
	// Leftovers are by the place that holds them, such as args or env.TOKEN.
	Leftovers map[string][]Leftover
}

// Launch returns an entry as the host would start it.
func (c Config) Launch(entry hostconfig.Entry) Launch {
	l := Launch{Entry: entry, World: c.System, Leftovers: map[string][]Leftover{}}
	expand := func(place, value string) string {
		value, leftovers := c.Expand(value)
		if len(leftovers) > 0 {
			l.Leftovers[place] = append(l.Leftovers[place], leftovers...)
		}
		return value
	}
	l.Command, l.Cwd, l.URL = expand("command", l.Command), expand("cwd", l.Cwd), expand("url", l.URL)
	l.Args, l.Env, l.Headers = slices.Clone(l.Args), maps.Clone(l.Env), maps.Clone(l.Headers)
	for i, arg := range l.Args {
		l.Args[i] = expand("args", arg)
	}
	for place, table := range map[string]map[string]string{"env.": l.Env, "headers.": l.Headers} {
		for name, value := range table {
			table[name] = expand(place+name, value)
		}
	}

	if c.Host.Desktop {
		l.World = c.System.desktop()
	}
	l.World.Env = l.Environ(l.World.Env)
	if c.Project != "" {
		l.World.Dir, l.FixedDir = c.Project, true
	}
	if l.Cwd != "" && !c.Host.IgnoresCwd {
		l.World.Dir, l.FixedDir = l.World.Resolve(l.Cwd), l.FixedDir || l.World.IsAbs(l.Cwd)
	}
	return l
}

// desktop returns the system as a program sees it that no shell has started.
func (s System) desktop() System {
	kept := []string{"HOME", "LOGNAME", "SHELL", "TMPDIR", "USER"}
	bare := System{OS: s.OS, Dir: "/", Quarantined: s.Quarantined}
	switch s.OS {
	case Windows: // where the shell's PATH comes from the same place as the desktop's
		kept = []string{
			"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT", "PROCESSOR_ARCHITECTURE",
			"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
		}
		if root := s.Getenv("SYSTEMROOT"); root != "" {
			bare.Dir = filepath.Join(root, "System32")
		}
	case MacOS:
		bare.Env = []string{"PATH=/usr/bin:/bin:/usr/sbin:/sbin"}
	default:
		bare.Env = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
	}
	for _, name := range kept {
		if value := s.Getenv(name); value != "" {
			bare.Env = append(bare.Env, name+"="+value)
		}
	}
	return bare
}
