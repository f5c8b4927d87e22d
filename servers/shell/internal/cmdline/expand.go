package cmdline

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// The limits of one command's expansion.
const (
	maxWords       = 20_000
	maxWordBytes   = 1 << 20
	maxGlobEntries = 1_000_000
)

// A Scope is all that the words of a command can depend on.
type Scope struct {
	Dir workdir.Dir
	// Home is the meaning of ~ and $HOME, and Status that of $?.
	Home   string
	Status int
	// NamesOnly, if set, says which programs may be given the names of protected files.
	NamesOnly func(program string) bool
}

// Expanded is a command as it will run.
type Expanded struct {
	Argv      []string
	Redirects []Redirect
	// LeftOut are the matches of globs that may not be read.
	LeftOut []string
}

// Expand gives a command's words the values that bash with globstar would. It
// departs in two ways: a match that would look like a flag gets a leading "./",
// and one that may not be read is left out.
func (s Scope) Expand(ctx context.Context, command Command) (Expanded, error) {
	e := expansion{ctx: ctx, scope: s}
	for _, word := range command.words {
		fields, err := e.word(word)
		if err != nil {
			return Expanded{}, explain(err)
		}
		e.Argv = append(e.Argv, fields...)
	}
	if len(e.Argv) == 0 {
		return Expanded{}, fault.InvalidArgument.Errorf("a command expands to nothing")
	}
	for _, redirect := range command.redirects {
		if err := e.redirect(redirect); err != nil {
			return Expanded{}, explain(err)
		}
	}
	return e.Expanded, nil
}

type expansion struct {
	Expanded
	ctx                          context.Context
	scope                        Scope
	words, bytes, reads, entries int
	// halt is why globbing had to stop. The library drops errors under "**".
	halt error
}

func (e *expansion) config() *expand.Config {
	return &expand.Config{Env: expand.FuncEnviron(e.scope.variable), NoUnset: true, GlobStar: true}
}

func (s Scope) variable(name string) string {
	switch name {
	case "PWD":
		return s.Dir.Path
	case "HOME":
		return s.Home
	case "?":
		return strconv.Itoa(s.Status)
	}
	if user, ok := strings.CutPrefix(name, "HOME "); ok {
		return "~" + user // other users' homes are not looked up
	}
	return ""
}

func (e *expansion) word(word *syntax.Word) (fields []string, err error) {
	braced := *word // SplitBraces changes its argument
	if !syntax.SplitBraces(&braced) {
		return e.glob(word)
	}
	for alternative, err := range expand.BracesSeq(nil, &braced) {
		var more []string
		if err == nil {
			more, err = e.glob(alternative)
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, more...)
	}
	return fields, nil
}

// glob expands a word that has no braces.
func (e *expansion) glob(word *syntax.Word) ([]string, error) {
	config, reads := e.config(), e.reads
	config.ReadDir2 = e.readDir
	var fields []string
	for field, err := range expand.FieldsSeq(config, word) {
		if e.halt != nil {
			return nil, e.halt
		}
		if errors.Is(err, fs.ErrNotExist) { // the working folder is yet to be made
			return expand.Fields(e.config(), word)
		} else if err != nil {
			return nil, err
		}
		if e.words, e.bytes = e.words+1, e.bytes+len(field); e.words > maxWords || e.bytes > maxWordBytes {
			return nil, fault.TooLarge.Errorf("a command expands to more than %d words or %d bytes", maxWords, maxWordBytes).
				Hint("Use a narrower pattern, or let grep -r, rg or find walk the folders")
		}
		fields = append(fields, field)
	}
	if e.reads == reads {
		return fields, nil
	}
	typed, err := expand.Fields(e.config(), word)
	if err != nil {
		return nil, err
	}
	if fields = slices.DeleteFunc(fields, func(match string) bool { return hidden(match, typed) }); len(fields) == 0 {
		return typed, nil
	}
	return e.vetMatches(fields, typed)
}

// hidden reports whether a match has a leading dot that the pattern did not
// spell out. The library lets ?, [ ] and *.x match one, and bash does not.
func hidden(match string, typed []string) bool {
	if !strings.HasPrefix(match, ".") && !strings.Contains(filepath.ToSlash(match), "/.") {
		return false
	}
	parts := strings.Split(filepath.ToSlash(strings.Join(typed, "/")), "/")
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(match), "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") && !slices.ContainsFunc(parts, func(part string) bool {
			return part == name || strings.HasPrefix(part, ".") && strings.ContainsAny(part, "*?[")
		})
	})
}

// vetMatches checks the fields that came from the disk, not from the typed text.
func (e *expansion) vetMatches(fields, typed []string) (kept []string, denied error) {
	leftOut := map[string]bool{}
	for field, err := range e.scope.Dir.CheckAll(fields, len(e.Argv) > 0 && e.scope.NamesOnly != nil && e.scope.NamesOnly(e.Argv[0])) {
		if errors.Is(err, fault.Denied) && !slices.Contains(typed, field) {
			e.LeftOut, leftOut[field], denied = append(e.LeftOut, field), true, err
		}
	}
	for _, field := range fields {
		switch {
		case leftOut[field]:
		case slices.Contains(typed, field):
			kept = append(kept, field)
		case strings.HasPrefix(field, "-"):
			kept = append(kept, "./"+filepath.ToSlash(field))
		default:
			kept = append(kept, filepath.ToSlash(field))
		}
	}
	if len(kept) > 0 {
		return kept, nil
	}
	return nil, denied
}

// readDir shows a folder that cannot be read as empty, as bash does.
func (e *expansion) readDir(name string) (entries []fs.DirEntry, err error) {
	if e.halt = e.ctx.Err(); e.reads+e.entries > maxGlobEntries {
		e.halt = fault.TooLarge.Errorf("the globs look at more than %d names", maxGlobEntries).Hint("Start them in a deeper folder, or use find")
	}
	if e.halt != nil {
		return nil, e.halt
	}
	listed, err := e.scope.Dir.List(name)
	for i := range listed {
		entries = append(entries, dirEntry{&listed[i]})
	}
	e.reads, e.entries = e.reads+1, e.entries+len(entries)
	switch {
	case errors.Is(err, fault.NotFound):
		return nil, fs.ErrNotExist
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, err
	}
	return entries, nil
}

// A dirEntry has what globbing asks of an [fs.DirEntry].
type dirEntry struct{ entry *safepath.Entry }

func (d dirEntry) Name() string             { return d.entry.Name }
func (d dirEntry) IsDir() bool              { return d.entry.IsDir() }
func (d dirEntry) Type() fs.FileMode        { return d.entry.Type }
func (dirEntry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func explain(err error) error {
	if unset, ok := errors.AsType[expand.UnsetParameterError](err); ok {
		return fault.InvalidArgument.Errorf("$%s is not set; only $PWD, $HOME and $? are", unset.Node.Param.Value).
			Hint("Put a literal $ in single quotes")
	}
	if fault.CodeOf(err) == fault.Internal {
		return fault.InvalidArgument.Errorf("cannot expand the command: %w", err)
	}
	return err
}
