package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/sandbox"
)

type showPolicyArgs struct {
	Command string `json:"command,omitempty" desc:"List the flags of this command instead, such as 'git log'"`
}

func (s *shell) showPolicyTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "show_policy",
		Description: "Show the allowed commands and folders, and what is enforced on this machine.",
		Returns:     "The rules, the folders and the state of the sandbox; or one command's flags.",
		Effect:      common.Reads,
	}, s.showPolicy)
}

func (s *shell) showPolicy(ctx context.Context, args showPolicyArgs) (common.Result, error) {
	common.Audit(ctx, "policy")
	if allowed := preset.Flags(args.Command); len(allowed) > 0 && !s.config.NoPreset {
		return common.Text(args.Command + " takes: " + strings.Join(allowed, " ")), nil
	}
	report, err := s.runner.Sandbox.Report()
	if err != nil {
		return common.Result{}, err
	}
	var lines, roots, variables, tools []string
	list := func(title string, items []string) {
		if len(items) > 0 {
			lines = append(lines, title+": "+strings.Join(items, ", "))
		}
	}
	for _, root := range s.runner.Root.Guard.Roots() {
		roots = append(roots, root.Given+map[bool]string{true: " (writable)", false: " (read-only)"}[root.Writable])
	}
	for _, entry := range s.config.Env {
		name, _, _ := strings.Cut(entry, "=")
		variables = append(variables, name)
	}
	for _, tool := range s.config.Tools {
		tools = append(tools, tool.Name+" ("+tool.Run+")")
	}
	list("Folders", roots)
	list("Preset (only reads, with listed flags, and skips files that may hold secrets)", s.summary.Preset)
	list("Git", s.summary.Git)
	list("Allowed", s.summary.Allow)
	list("Denied", s.summary.Deny)
	list("Named commands", tools)
	list("Variables given to allowed programs", variables)
	if len(s.summary.RunsCode) > 0 {
		lines = append(lines, "Warning: "+runsCodeWarning(s.summary.RunsCode)+".")
	}
	if !report.Enforced {
		lines = append(lines, "Sandbox: NOT enforced; "+report.Mechanism+". Commands and their paths are checked, "+
			"but an allowed program can reach all that the user can, the network included.")
		return common.Text(strings.Join(lines, "\n")), nil
	}
	lines = append(lines, "Sandbox: enforced by "+report.Mechanism+". The preset can neither write in the folders nor open a socket.")
	if grants := s.confine.Grants[sandbox.Wide]; s.hasRules() {
		list("Allowed programs read (--read-only-dir, --path)", append([]string{"system folders"}, grants.Read...))
		list("They write (--write)", append([]string{"their private home and temp folders"}, grants.Write...))
		lines = append(lines, fmt.Sprintf("They use the network (--network): %t", grants.Network))
		lines = append(lines, report.Gaps...)
	}
	return common.Text(strings.Join(lines, "\n")), nil
}

func runsCodeWarning(rules []string) string {
	return "allowing '" + strings.Join(rules, "', '") + "' allows arbitrary code on everything inside the folders, protected files included"
}

// allowedInBrief ends run_command's description.
func (s *shell) allowedInBrief() string {
	text := " Starts in " + s.runner.Root.Path + "."
	if len(s.summary.Preset) > 0 {
		text += " Allowed, to read only: " + strings.Join(s.summary.Preset, " ") + "."
	}
	if len(s.summary.Allow) > 0 {
		text += " Allowed: " + strings.Join(s.summary.Allow, ", ") + "."
	}
	if s.config.Write {
		text += " > and >> write files."
	}
	return text
}

// check does the work of --check. The status is 0 if the line is allowed and 1 if not.
func (s *shell) check(ctx context.Context, out io.Writer) error {
	line, err := s.runner.Check(ctx, s.settings.Check, ".", "")
	if err != nil {
		fmt.Fprintln(out, fault.Text(err))
		return common.Exit(1)
	}
	for _, d := range line.Decisions {
		fmt.Fprintf(out, "allowed by %s: %s %q in %s\n", d.Why, cmp.Or(d.Path, d.Name), d.Args, d.Dir)
		if d.Screen != nil {
			fmt.Fprintln(out, "  when it runs, it is first checked for protected files and helper programs")
		}
	}
	if len(s.summary.RunsCode) > 0 {
		fmt.Fprintln(out, "warning:", runsCodeWarning(s.summary.RunsCode))
	}
	return common.Exit(0)
}
