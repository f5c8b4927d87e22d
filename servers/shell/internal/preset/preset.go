// Package preset is the read-only commands that need no rule. commands.go and
// gitcommands.go list them as data, and [Preset.Check] applies that. A command
// that opens files it was not given by name also gets a [Screen], which keeps
// it from the protected ones: screen.go has those of grep, rg and diff, and
// gitscreen.go has git's.
package preset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// A Preset checks commands. Its zero value is ready.
type Preset struct {
	// gitConfigs holds a *gitConfig for each repository's config file.
	gitConfigs sync.Map
}

// A Call is a command as a line gives it.
type Call struct {
	Argv []string
	Dir  workdir.Dir
	// Piped says that its input is a pipe or a file.
	Piped bool
}

// A Run is how to start a program.
type Run struct {
	// Args follow the program's name.
	Args []string
	Dir  string
	// Env is added to the environment.
	Env []string
	// LeftOut names what the program was told to skip.
	LeftOut []string
	// Filter, if set, stands between the program and its stdout.
	Filter Filter
}

// A Filter copies a program's output until either side closes, and names what it left out.
type Filter func(to io.Writer, from io.Reader) (leftOut []string)

// with returns the run with more arguments.
func (r Run) with(words ...[]string) Run {
	r.Args = slices.Concat(r.Args, slices.Concat(words...))
	return r
}

// A Screen completes a [Run] just before it starts.
type Screen func(ctx context.Context, run Run, probe Probe) (Run, error)

// A Probe runs the command's program for the server's own use, and passes on
// each NUL-terminated record of its output.
type Probe func(run Run, stdin string, record func(string)) error

// An ExitError is the failure of a probe's program.
type ExitError struct {
	Status int
	Stderr string
}

func (e *ExitError) Error() string { return strings.TrimSpace(e.Stderr) }

// A Refusal is a use that only a rule of the operator's could allow.
type Refusal struct {
	// Rule is the prefix that would allow it.
	Rule            string
	Reason, Instead string
}

func (r *Refusal) Error() string { return r.Reason }

// A command is one entry of the preset.
type command struct {
	flags.Grammar
	// text is how many leading operands are not paths, unless a flag in
	// textFlags takes their place.
	text      int
	textFlags string
	// inOrder keeps the arguments as typed. Otherwise flags come first and then
	// "--", since BSD's programs take a late flag for a file.
	inOrder bool
	// verbatim commands open no file, whatever their arguments.
	verbatim bool
	// namesOnly commands open no file that they are given, so it may be a protected one.
	namesOnly bool
	// vet returns why the arguments are not allowed, or "".
	vet    func(flags.Args) string
	screen func(parsed) (Screen, error)
	// instead says what to use for the flags that are not allowed.
	instead string
}

// allText marks a command whose operands are never paths.
const allText = 1 << 30

// parsed is a call whose arguments fit its command.
type parsed struct {
	Call
	args        flags.Args
	text, paths []string
}

// Names returns the preset's programs, sorted.
func Names() []string {
	names := append(slices.Collect(maps.Keys(commands)), "git")
	slices.Sort(names)
	return names
}

// Has reports whether the preset has a program.
func Has(name string) bool { return commands[name] != nil || name == "git" }

// NamesOnly reports whether a program shows nothing of what its files hold.
func NamesOnly(name string) bool { return commands[name] != nil && commands[name].namesOnly }

// Flags returns the allowed flags of a command such as "grep" or "git log".
func Flags(name string) []string {
	c := commands[name]
	if sub, ok := strings.CutPrefix(name, "git "); ok && gitCommands[sub] != nil {
		c = &gitCommands[sub].command
	}
	if c == nil {
		return nil
	}
	return c.All()
}

// Check decides on a call of one of [Names]. It starts nothing. The screen may be nil.
func (p *Preset) Check(call Call) (Run, Screen, error) {
	name := call.Argv[0]
	if name == "git" {
		return p.checkGit(call)
	}
	c, run := commands[name], Run{Args: call.Argv[1:], Dir: call.Dir.Path}
	if c.verbatim {
		return run, nil, nil
	}
	use, err := c.parse(name, call, run.Args)
	if err != nil {
		return run, nil, err
	}
	for _, err := range call.Dir.CheckAll(use.paths, c.namesOnly) {
		return run, nil, err
	}
	if run.Args = use.args.Words(); c.inOrder && use.args.Has("--") {
		return run, nil, fault.InvalidArgument.Errorf("%s does not take -- here", name).Hint("Start a name that looks like a flag with ./")
	} else if !c.inOrder {
		run.Args = use.arranged()
	}
	if c.screen == nil {
		return run, nil, nil
	}
	screen, err := c.screen(use)
	return run, screen, err
}

func (c *command) parse(name string, call Call, words []string) (parsed, error) {
	args, err := c.Parse(words)
	if unknown, ok := errors.AsType[*flags.UnknownError](err); ok {
		reason := name + " " + unknown.Flag + " is not allowed"
		if unknown.Letter != "" && unknown.Letter != unknown.Flag && name != "find" {
			reason += ", because of " + unknown.Letter
		}
		return parsed{}, &Refusal{name, reason, cmp.Or(c.instead, "show_policy with command '"+name+"' lists its flags")}
	} else if err != nil {
		return parsed{}, err
	}
	if c.vet != nil {
		if reason := c.vet(args); reason != "" {
			return parsed{}, &Refusal{Rule: name, Reason: name + " " + reason}
		}
	}
	for _, path := range args.Files() {
		if err := call.Dir.CheckRead(path); err != nil {
			return parsed{}, err
		}
	}
	operands := args.Operands()
	text := min(c.text, len(operands))
	if args.Has(c.textFlags) {
		text = 0
	}
	return parsed{call, args, operands[:text], operands[text:]}, nil
}

// arranged returns the flags, then extra, then the operands. Disputed flags
// come last, so that no other flag's value follows what may be an operand.
func (p parsed) arranged(extra ...string) []string {
	plain := p.args.Flags().Where(func(arg flags.Arg) bool { return arg.Kind != flags.Disputed })
	disputed := p.args.Where(func(arg flags.Arg) bool { return arg.Kind == flags.Disputed })
	words := slices.Concat(plain.Words(), extra, disputed.Words())
	if len(p.text)+len(p.paths) == 0 {
		return words
	}
	return slices.Concat(words, []string{"--"}, p.text, p.paths)
}
