package preset

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

const maxColons = 16

// GitCommands returns git's allowed subcommands, sorted.
func GitCommands() []string { return slices.Sorted(maps.Keys(gitCommands)) }

// A gitCall is a checked use of a subcommand.
type gitCall struct {
	parsed
	name string
	sub  *gitCommand
	repo repository
}

func (p *Preset) checkGit(call Call) (Run, Screen, error) {
	words, err := skipGlobalFlags(&call)
	run := Run{Args: words, Dir: call.Dir.Path}
	if err != nil || len(words) == 1 && flags.Listed("version --version", words[0]) {
		return run, nil, err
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
	if g.name == "shortlog" && !call.Piped && len(g.paths) == 0 && !g.args.Has("--all") {
		head, _ := g.sub.Parse([]string{"HEAD"}) // what it assumes at a terminal
		g.args = append(g.args, head...)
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
		base, err := p.disarm(g.repo, run.Dir, probe)
		if err != nil {
			return run, err
		}
		return g.screen(base, probe)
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
	case words[0] == "reflog" && (len(words) == 1 || strings.HasPrefix(words[1], "-") || strings.HasPrefix(words[1], "HEAD")):
		return "reflog show", words[1:]
	}
	return words[0], words[1:]
}

// words returns the subcommand with args, and with extra as its last flags.
func (g gitCall) words(args flags.Args, extra ...string) []string {
	start := slices.Concat(strings.Fields(g.name), strings.Fields(g.sub.forced))
	if g.sub.shows < patchIfAsked { // some of these care where a flag stands
		return append(start, args.Words()...)
	}
	// --not applies to the revisions after it.
	positional := func(arg flags.Arg) bool {
		return arg.Kind <= flags.End || flags.Listed("--not --all --branches --remotes --tags", arg.Flag)
	}
	options := args.Where(func(arg flags.Arg) bool { return !positional(arg) })
	return slices.Concat(start, options.Words(), extra, args.Where(positional).Words())
}

// checkOperands checks each way in which git could read an operand as a path:
// whole, or after a colon as in HEAD:.env, which starts at the repository's top.
func (g gitCall) checkOperands(top workdir.Dir) error {
	operands := slices.Clone(g.paths)
	for _, arg := range g.args.Only("-L") {
		if _, file, named := strings.Cut(arg.Value, ":"); named {
			operands = append(operands, ":./"+file, ":"+file)
		}
	}
	for _, operand := range operands {
		if strings.HasPrefix(operand, ":!") || strings.HasPrefix(operand, ":^") || strings.HasPrefix(operand, ":(exclude") {
			continue
		}
		// Git drops "x/.." without looking at x.
		if err := cmp.Or(g.Dir.Forbids(operand), g.Dir.Forbids(filepath.Clean(operand))); err != nil {
			return err
		}
		paths := afterColons(operand[len(filepath.VolumeName(operand)):])
		// Paths inside a subtree would be shown without the folders that protect them.
		if len(paths) > 0 && operand[0] != ':' && flags.Listed("diff grep", g.name) {
			return fault.InvalidArgument.Errorf("git %s does not take REVISION:PATH here", g.name).Hint("Name the revisions, then -- and the path")
		}
		if len(paths) > maxColons {
			return fault.TooLarge.Errorf("an operand of git has more than %d colons", maxColons)
		}
		for _, path := range paths {
			path = filepath.Clean(strings.TrimPrefix(path, "/"))
			err := g.Dir.Forbids(path)
			if err == nil && !strings.HasPrefix(path, "..") {
				err = top.Forbids(path)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// afterColons returns what follows each colon in s.
func afterColons(s string) (ends []string) {
	for i := range len(s) {
		if s[i] == ':' {
			ends = append(ends, s[i+1:])
		}
	}
	return ends
}
