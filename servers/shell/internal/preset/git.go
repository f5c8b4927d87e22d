package preset

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
)

// GitCommands returns git's allowed subcommands, sorted.
func GitCommands() []string { return slices.Sorted(maps.Keys(gitCommands)) }

// A gitCall is a checked use of a subcommand.
type gitCall struct {
	parsed
	name   string
	sub    *gitCommand
	repo   repository
	config *gitConfig
}

func (p *Preset) checkGit(call Call) (Run, Screen, error) {
	words, err := skipGlobalFlags(&call)
	run := Run{Args: words, Dir: call.Dir.Path}
	if err != nil || len(words) == 1 && flags.Listed("version --version", words[0]) {
		return run, nil, err
	}
	if len(words) > 0 && strings.HasPrefix(words[0], "-") {
		return run, nil, &Refusal{"git", "git " + words[0] + " is not allowed", "Before the subcommand, git takes only -C and --no-pager"}
	}
	g := gitCall{}
	if g.name, words = subcommand(words); gitCommands[g.name] == nil {
		name := strings.TrimSpace("git " + g.name)
		return run, nil, &Refusal{name, name + " is not allowed", "Git's allowed subcommands are " + strings.Join(GitCommands(), ", ")}
	}
	g.sub = gitCommands[g.name]
	if g.parsed, err = g.sub.parse("git "+g.name, call, words); err != nil {
		return run, nil, err
	}
	if g.sub.shows == matchingLines && len(g.text) > 0 {
		if g.parsed, err = g.sub.parse("git "+g.name, call, patternAsFlag(g.args)); err != nil {
			return run, nil, err
		}
	}
	for _, operand := range g.args.Operands() {
		// Some subcommands drop "--" and hand the rest to another, as flags.
		if len(operand) > 1 && operand[0] == '-' {
			return run, nil, fault.Denied.Errorf("an operand of git must not start with -").Hint("Write a path as ./%s", operand)
		}
	}
	if g.name == "shortlog" && !call.Piped && len(g.paths) == 0 && !g.args.Has("--all") {
		head, _ := g.sub.Parse([]string{"HEAD"}) // what it assumes at a terminal
		g.args = append(g.args, head...)
	}
	if g.name == "stash show" && len(g.args.Flags()) == 0 {
		g.args, _ = g.sub.Parse(append([]string{"--stat"}, words...)) // its default, but for the forced flags
	}
	if err := g.checkOperands(call.Dir); err != nil {
		return run, nil, err
	}
	run.Args = g.words(g.args)
	return run, func(_ context.Context, run Run, probe Probe) (Run, error) {
		if g.repo, err = findRepository(call.Dir); err != nil {
			return run, err
		}
		if err := g.checkOperands(g.repo.top); err != nil {
			return run, err
		}
		if run, g.config, err = p.disarm(g.repo, run.Dir, probe); err != nil {
			return run, err
		}
		return g.screen(run, probe)
	}, nil
}

// skipGlobalFlags returns the words from the subcommand on, and applies -C.
func skipGlobalFlags(call *Call) ([]string, error) {
	words := call.Argv[1:]
	for len(words) > 0 {
		switch {
		case flags.Listed("-P --no-pager --no-optional-locks", words[0]):
			words = words[1:]
		case words[0] == "-C" && len(words) > 1:
			dir, _, err := call.Dir.Enter(words[1])
			if err != nil {
				return nil, err
			}
			call.Dir, words = dir, words[2:]
		default:
			return words, nil
		}
	}
	return nil, nil
}

func subcommand(words []string) (name string, rest []string) {
	switch {
	case len(words) == 0:
		return "", nil
	case len(words) > 1 && gitCommands[words[0]+" "+words[1]] != nil:
		return words[0] + " " + words[1], words[2:]
	case words[0] == "config" && len(words) > 1 && flags.Listed("get list", words[1]):
		return "config", append([]string{"--" + words[1]}, words[2:]...)
	case words[0] == "reflog" && (len(words) == 1 || !flags.Listed("delete drop exists expire list write", words[1])):
		return "reflog show", words[1:]
	}
	return words[0], words[1:]
}

// patternAsFlag gives git grep's pattern with -e. A "--" before the pattern
// does not start the paths, so it goes.
func patternAsFlag(args flags.Args) []string {
	at := slices.IndexFunc(args, func(arg flags.Arg) bool { return arg.Kind == flags.Operand })
	return slices.Concat(args[:at].Flags().Words(), []string{"-e", args[at].Value}, args[at+1:].Words())
}

// words returns the subcommand with args, and with extra as its last flags.
func (g gitCall) words(args flags.Args, extra ...string) []string {
	start := slices.Concat(strings.Fields(g.name), strings.Fields(g.sub.forced))
	if g.sub.flagsFirst {
		return append(start, g.arranged()...)
	}
	if g.sub.shows < patches { // some of these care where a flag stands
		return append(start, args.Words()...)
	}
	options := args.Where(func(arg flags.Arg) bool { return !positional(arg) })
	return slices.Concat(start, options.Words(), extra, args.Where(positional).Words())
}

// positional reports whether an argument chooses revisions or paths. Their
// order matters: --not applies to those after it.
func positional(arg flags.Arg) bool {
	return arg.Kind <= flags.End || flags.Listed("--not --all --branches --remotes --tags", arg.Flag)
}
