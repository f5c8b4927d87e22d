package policy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// codeRunners run whatever code they are given, or find in a project.
const codeRunners = `sh bash zsh dash fish ksh cmd powershell pwsh env xargs awk gawk sed find timeout nice nohup sudo ssh tar rg sort
	python pip pipx uv uvx poetry pytest tox nox mypy pylint node npm npx yarn pnpm bun deno tsx jest vitest eslint prettier
	ruby bundle rake gem perl php composer lua rscript go cargo rustc java mvn gradle sbt dotnet swift xcodebuild
	make gmake cmake ninja bazel just task gcc g++ cc clang git docker terraform sqlite`

// A rule is a program and the words after it.
type rule struct {
	words []string
	// list, if set, limits the arguments after the words.
	list *FlagList
}

func parseRule(what, text string) (rule, error) {
	words, err := shlex.Split(text)
	switch {
	case err != nil:
		return rule{}, fmt.Errorf("%s %q: %w", what, text, err)
	case len(words) == 0 || words[0] == "":
		return rule{}, fmt.Errorf("%s %q names no program", what, text)
	case slices.ContainsFunc(words, func(word string) bool { return flags.Listed("| || && ; > >> < & *", word) }):
		return rule{}, fmt.Errorf("%s %q: write one program and plain words, with no shell operator or *", what, text)
	}
	return rule{words: words}, nil
}

func (r rule) String() string { return strings.Join(r.words, " ") }

func (r rule) starts(argv []string) bool {
	return len(argv) >= len(r.words) && slices.Equal(argv[:len(r.words)], r.words)
}

func (r rule) runsCode() bool {
	return isPath(r.words[0]) || flags.Listed(codeRunners, strings.TrimRight(programName(r.words[0]), "0123456789."))
}

func isPath(program string) bool { return strings.ContainsAny(program, `/\`) }

func programName(word string) string {
	name := strings.ToLower(filepath.Base(word))
	if ext := filepath.Ext(name); flags.Listed(".exe .cmd .bat .com", ext) {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// denies errs on the side of refusing: the rule's words may stand anywhere,
// and its flags may be bundled, abbreviated or given a value.
func (r rule) denies(argv []string) bool {
	absent := func(word string) bool {
		return !slices.ContainsFunc(argv[1:], func(arg string) bool { return sameArgument(word, arg) }) && !lettersAmong(word, argv[1:])
	}
	return programName(r.words[0]) == programName(argv[0]) && !slices.ContainsFunc(r.words[1:], absent)
}

func sameArgument(word, arg string) bool {
	if !strings.HasPrefix(word, "-") || !strings.HasPrefix(arg, "-") {
		return word == arg
	}
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	want, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return name == want || name != "" && strings.HasPrefix(arg, "--") && strings.HasPrefix(want, name)
}

func lettersAmong(bundle string, args []string) bool {
	short := func(word string) bool { return len(word) > 1 && word[0] == '-' && word[1] != '-' }
	return short(bundle) && !strings.ContainsFunc(bundle[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return short(arg) && strings.ContainsRune(arg, letter) })
	})
}

// arguments checks what follows the program's name, and returns it as it will be passed.
func (r rule) arguments(argv []string, dir workdir.Dir, write bool) ([]string, error) {
	rest := argv[len(r.words):]
	if r.list == nil {
		return argv[1:], checkUnknown(rest, dir, write)
	}
	grammar := flags.Grammar{
		Switches: strings.Join(r.list.Flags, " "), Values: strings.Join(r.list.ValueFlags, " "), Paths: strings.Join(r.list.PathFlags, " "), Spaced: true,
	}
	args, err := grammar.Parse(rest)
	if unknown, ok := errors.AsType[*flags.UnknownError](err); ok {
		return nil, fault.Denied.Errorf("%s %s is not allowed", r, unknown.Flag).
			Hint("Its flags are [%s]; the operator can add to them in the policy file", strings.Join(grammar.All(), " "))
	} else if err != nil {
		return nil, err
	}
	paths := args.Files()
	switch operands := args.Operands(); {
	case r.list.Operands == "none" && len(operands) > 0:
		return nil, fault.Denied.Errorf("%s takes no operands", r)
	case slices.ContainsFunc(operands, func(operand string) bool { return len(operand) > 1 && operand[0] == '-' }):
		return nil, fault.Denied.Errorf("an operand of %s must not start with -", r)
	case r.list.Operands != "text":
		paths = append(paths, operands...)
	}
	for _, path := range paths {
		if err := dir.CheckRead(path); err != nil {
			return nil, err
		}
	}
	return slices.Concat(r.words[1:], args.Words()), checkUnknown(paths, dir, write)
}

// checkUnknown checks arguments whose meaning is not known, as far as they look like paths.
func checkUnknown(args []string, dir workdir.Dir, write bool) error {
	for _, arg := range args {
		candidates := []string{strings.TrimPrefix(arg, "@")}
		if _, value, joined := strings.Cut(arg, "="); joined {
			candidates = append(candidates, value)
		}
		if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
			candidates = append(candidates, arg[2:])
		}
		for _, name := range candidates {
			if err := dir.Forbids(name); err != nil && looksLikePath(dir, name) {
				return err
			}
			if !write {
				continue
			}
			if path, err := dir.Resolve(name, safepath.Read); err == nil && path.Root.Writable {
				if _, err := dir.Resolve(name, safepath.Write); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// looksLikePath tells a path from text such as "process.env" or "/api: fix it",
// and on Windows from a switch such as /c.
func looksLikePath(dir workdir.Dir, name string) bool {
	// On Windows, even looking at \\host\share would contact that host.
	if filepath.VolumeName(name) != "" {
		return true
	}
	exists := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	switch lastSlash := strings.LastIndexAny(name, `/\`); {
	case exists(dir.Join(name)), strings.HasPrefix(name, "../"):
		return true
	case lastSlash < 0, lastSlash == 0 && runtime.GOOS == "windows":
		return false
	case strings.ContainsAny(name, " \n"):
		return lastSlash > 0 && exists(dir.Join(name[:lastSlash]))
	}
	return true
}
