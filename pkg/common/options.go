package common

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/internal/httpserve"
	"github.com/mcpkit/mcpkit/pkg/common/internal/logging"
	"github.com/mcpkit/mcpkit/pkg/common/internal/settings"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// The bounds of --max-result-bytes. Clients refuse messages over 10 MiB.
const (
	minBudget Size = 1 << 10
	maxBudget Size = 8 << 20
)

// options are the settings that every server has.
type options struct {
	logOptions
	Timeouts []string `flag:"timeout" value:"[TOOL=]DURATION" help:"Time limit of every tool, or of one"`
	Budget   Size     `flag:"max-result-bytes" default:"32KiB" help:"Largest text result; tools page what is longer"`
	Disabled []string `flag:"disable-tool" value:"TOOL" help:"Remove a tool"`
	Confirm  []string `flag:"confirm" value:"TOOL" implied:"true" help:"Have the user approve each call that writes, or each call of one tool"`
	httpOptions
}

// These names let both structs be embedded.
type (
	logOptions  = logging.Options
	httpOptions = httpserve.Options
)

// toolPolicy is what the operator has said about individual tools.
type toolPolicy struct {
	// timeouts has the limit for all tools under "".
	timeouts      map[string]time.Duration
	disabled      []string
	confirmed     []string
	confirmWrites bool
}

func (o options) policy() (toolPolicy, error) {
	policy := toolPolicy{timeouts: map[string]time.Duration{}, disabled: o.Disabled}
	if o.Budget < minBudget || o.Budget > maxBudget {
		return policy, fmt.Errorf("--max-result-bytes must be from %s to %s", minBudget, maxBudget)
	}
	for _, setting := range o.Timeouts {
		tool, text, named := strings.Cut(setting, "=")
		if !named {
			tool, text = "", setting
		}
		limit, err := settings.ParseDuration(text)
		if err != nil {
			return policy, fmt.Errorf("--timeout: %w", err)
		}
		policy.timeouts[tool] = limit
	}
	for _, tool := range o.Confirm {
		switch tool {
		case "true", "1":
			policy.confirmWrites = true
		case "false", "0":
		default:
			policy.confirmed = append(policy.confirmed, tool)
		}
	}
	return policy, o.Check()
}

// checkNames refuses a misspelt tool, which would leave the real one unguarded.
func (p toolPolicy) checkNames(known []string, mayOffer func(string) bool) error {
	named := map[string][]string{"--disable-tool": p.disabled, "--confirm": p.confirmed}
	for tool := range p.timeouts {
		if tool != "" {
			named["--timeout"] = append(named["--timeout"], tool)
		}
	}
	for flag, tools := range named {
		for _, tool := range tools {
			if !slices.Contains(known, tool) && (mayOffer == nil || !mayOffer(tool)) {
				return fmt.Errorf("%s: there is no tool %q. %sThe tools are %s", flag, tool, fault.DidYouMean(tool, known), strings.Join(known, ", "))
			}
		}
	}
	return nil
}
