// Command mcp-shell runs allow-listed commands inside chosen folders, under a
// kernel sandbox where there is one. setup.go wires the parts together, and
// run.go has the main tool.
package main

import (
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/policy"
)

type settings struct {
	Roots []string `args:"dirs" value:"DIR" help:"Folders that commands may use; they start in the first"`
	policy.Options
	safepath.Names
	Policy string `flag:"policy" value:"FILE" own:"true" help:"YAML file with these settings, flag lists and named commands"`
	Check  string `flag:"check" value:"COMMAND" dialog:"false" help:"Explain the decision on a command line without running it, and exit"`
}

func main() {
	var s shell
	common.Main(common.Server{
		Name:        "shell",
		Description: "Runs allow-listed commands in chosen folders, read-only by default, under a kernel sandbox.",
		Needs:       common.Needs{Programs: []string{"ls, cat, grep and the other Unix tools", "git, rg and jq, if installed"}},
		ExampleArgs: []string{"/path/to/project"},
		Settings:    &s.settings,
		Tools:       []common.Tool{s.runCommandTool(), s.jobOutputTool(), s.jobKillTool(), s.showPolicyTool()},
		Start:       s.start,
		Stop:        s.stop,
	})
}
