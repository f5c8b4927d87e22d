// Package policy decides whether one command may run, and with which program
// and arguments. [Load] reads what the operator said, and [Policy.Decide]
// applies it: a deny rule, then the preset, then the allow rules.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/programs"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// builtins are done by the server itself. All but cd belong to the preset.
const builtins = "cd echo false pwd true which xargs"

// A Policy is safe for concurrent use.
type Policy struct {
	Templates []Template

	allow, deny []rule
	// preset is nil under --no-preset.
	preset *preset.Preset
	finder *programs.Finder
	// root is where a rule's relative program is.
	root  workdir.Dir
	write bool
}

// A Decision says how to run an allowed command.
type Decision struct {
	preset.Run
	// Name is the program's as typed, and Path its file, or "" for a builtin.
	Name, Path string
	// Preset commands only read, whatever the operator grants to others.
	Preset bool
	// Screen, if set, must complete Run before it starts.
	Screen preset.Screen
	// Xargs is set for that builtin.
	Xargs *Xargs
	// Why names what allows it.
	Why string
}

// New checks a configuration. Any mistake in it is an error.
func New(config Config, finder *programs.Finder, root workdir.Dir) (*Policy, error) {
	p := &Policy{finder: finder, root: root, write: config.Write}
	if !config.NoPreset {
		p.preset = &preset.Preset{}
	}
	var errs []error
	add := func(rules *[]rule, what, text string, list *FlagList) {
		r, err := parseRule(what, text)
		r.list = list
		*rules, errs = append(*rules, r), append(errs, err)
	}
	for _, text := range config.Allow {
		add(&p.allow, "allow", text, nil)
	}
	for _, text := range config.Deny {
		add(&p.deny, "deny", text, nil)
	}
	for _, list := range config.Commands {
		add(&p.allow, "command", list.Command, &list)
		if !slices.Contains([]string{"", "paths", "text", "none"}, list.Operands) {
			errs = append(errs, fmt.Errorf("command %q: operands is %q, not paths, text or none", list.Command, list.Operands))
		}
	}
	for _, named := range config.Tools {
		t, err := newTemplate(named)
		if p.Templates = append(p.Templates, t); err != nil {
			errs = append(errs, fmt.Errorf("tool %s: %w", named.Name, err))
		}
	}
	return p, errors.Join(errs...)
}

// Decide starts nothing. A refusal names the rule that the operator could add.
func (p *Policy) Decide(call preset.Call) (Decision, error) {
	if err := cmp.Or(p.checkDenied(call.Argv), p.checkDenied(plainSpelling(call.Argv))); err != nil {
		return Decision{}, err
	}
	d, err := p.byPreset(call)
	if err == nil {
		return d, nil
	}
	for _, r := range p.allow {
		if !r.starts(call.Argv) {
			continue
		}
		var args []string
		if args, err = r.arguments(call.Argv, call.Dir, p.write); err == nil {
			return p.byRule(r.words[0], args, call.Dir, "the rule '"+r.String()+"'")
		}
	}
	if refusal, ok := errors.AsType[*preset.Refusal](err); ok {
		hint := fmt.Sprintf("The operator could add --allow '%s'", refusal.Rule)
		err = fault.Denied.Errorf("%w", refusal).Hint("%s", strings.TrimPrefix(refusal.Instead+". "+hint, ". "))
	}
	return Decision{}, err
}

func (p *Policy) checkDenied(argv []string) error {
	for _, r := range p.deny {
		if r.denies(argv) {
			return fault.Denied.Errorf("the operator has ruled this out with --deny '%s'", r)
		}
	}
	return nil
}

func (p *Policy) byPreset(call preset.Call) (d Decision, err error) {
	call.Argv = plainSpelling(call.Argv)
	d = Decision{Name: call.Argv[0], Preset: true, Why: "the preset"}
	switch {
	case d.Name == "cd", p.preset != nil && flags.Listed(builtins, d.Name):
		d.Args, d.Dir = call.Argv[1:], call.Dir.Path
		if d.Name == "xargs" {
			d.Xargs, err = p.xargs(call)
		}
		return d, err
	case p.preset == nil || !preset.Has(d.Name):
		return d, unknown(call.Argv)
	}
	if d.Run, d.Screen, err = p.preset.Check(call); err != nil {
		return d, err
	}
	if d.Path = p.finder.FindPreset(d.Name); d.Path == "" {
		return d, p.finder.Missing(d.Name)
	}
	return d, nil
}

// plainSpelling returns the usual form of a command that has another.
func plainSpelling(argv []string) []string {
	switch name, args := argv[0], argv[1:]; {
	case name == "[" && argv[len(argv)-1] == "]":
		return append([]string{"test"}, args[:len(args)-1]...)
	case name == "command" && len(args) > 0 && args[0] == "-v":
		return append([]string{"which"}, args[1:]...)
	case name == "egrep", name == "fgrep":
		return append([]string{"grep", "-" + strings.ToUpper(name[:1])}, args...)
	case name == "tail" && len(args) > 0 && len(args[0]) > 1 && strings.TrimRight(args[0], "0123456789") == "+":
		return append([]string{name, "-n"}, args...)
	}
	return argv
}

// Which returns the file that a program's name stands for, allowed or not, or "".
func (p *Policy) Which(name string) string {
	if isPath(name) {
		return ""
	}
	path, _ := p.finder.Find(name)
	if preset.Has(name) {
		path = p.finder.FindPreset(name)
	}
	return path
}

// alternatives say how to do without the commands that models reach for.
var alternatives = map[string]string{
	"awk": "Try cut, sed -n, grep -o or jq", "set": "Join the commands with &&", "type": "Use which", "[": "End the test with ]",
	"less": "Use cat, head or sed -n", "more": "Use cat, head or sed -n", "strings": "Use grep -a -o",
}

func unknown(argv []string) error {
	refusal := &preset.Refusal{Rule: argv[0], Instead: "show_policy lists the allowed commands"}
	switch {
	case isPath(argv[0]):
		refusal.Instead = "Give an allowed program's name without a folder"
	case alternatives[argv[0]] != "":
		refusal.Instead = alternatives[argv[0]]
	case flags.Listed("go npm yarn pnpm cargo git docker make dotnet uv", argv[0]) && len(argv) > 1 && !strings.HasPrefix(argv[1], "-"):
		refusal.Rule += " " + argv[1]
	}
	refusal.Reason = refusal.Rule + " is not allowed"
	return refusal
}

func (p *Policy) byRule(name string, args []string, dir workdir.Dir, why string) (Decision, error) {
	path, err := p.locate(name)
	if err == nil && isPath(name) && filepath.Clean(dir.Join(name)) != filepath.Clean(p.root.Join(name)) {
		err = fault.Denied.Errorf("%s is allowed only from %s", name, p.root.Path)
	}
	if err == nil {
		err = p.finder.CheckArguments(path, args)
	}
	return Decision{Args: args, Dir: dir.Path, Name: name, Path: path, Why: why}, err
}

func (p *Policy) locate(name string) (string, error) {
	if !isPath(name) {
		return p.finder.Find(name)
	}
	if path := p.finder.At(filepath.Clean(p.root.Join(name))); path != "" {
		return path, nil
	}
	return "", fault.NotFound.Errorf("%s is not an executable file", name)
}
