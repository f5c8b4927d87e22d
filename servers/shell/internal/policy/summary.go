package policy

import (
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
)

// A Summary is what a policy allows on this machine.
type Summary struct {
	// Preset lists the preset's commands that are installed, and Git its subcommands.
	Preset, Git []string
	Allow, Deny []string
	// RunsCode lists the rules that amount to allowing any code.
	RunsCode []string
	// PresetFiles and RuleFiles are the programs that were found.
	PresetFiles, RuleFiles []string
}

// Summarize looks for each program.
func (p *Policy) Summarize() (s Summary) {
	if p.preset != nil {
		s.Preset = strings.Fields(builtins)
		for _, name := range preset.Names() {
			if path := p.finder.FindPreset(name); path != "" {
				s.Preset, s.PresetFiles = append(s.Preset, name), append(s.PresetFiles, path)
			}
		}
		if slices.Sort(s.Preset); slices.Contains(s.Preset, "git") {
			s.Git = preset.GitCommands()
		}
	}
	rules := slices.Clone(p.allow)
	for _, t := range p.Templates {
		rules = append(rules, t.rule)
	}
	for i, r := range rules {
		if text := r.String(); i < len(p.allow) {
			if r.list != nil {
				text += " [" + strings.Join(slices.Concat(r.list.Flags, r.list.ValueFlags, r.list.PathFlags), " ") + "]"
			}
			s.Allow = append(s.Allow, text)
		}
		if r.runsCode() {
			s.RunsCode = append(s.RunsCode, r.String())
		}
		if path, err := p.locate(r.words[0]); err == nil {
			s.RuleFiles = append(s.RuleFiles, path)
		}
	}
	for _, r := range p.deny {
		s.Deny = append(s.Deny, r.String())
	}
	return s
}
