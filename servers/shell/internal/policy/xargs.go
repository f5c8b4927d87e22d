package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
)

var xargsFlags = flags.Grammar{Switches: "-0 -r --no-run-if-empty --null", Values: "-d -I -n -P", EndsAtOperand: true}

// Xargs is a use of xargs, which the server does itself so that it can decide
// on each command that the input makes.
type Xargs struct {
	// Program is the decision on the command without any item.
	Program Decision
	// Separator ends an item. If it is empty, any blank does or, with Lines, a line's end.
	Separator string
	Lines     bool
	// Most is how many items one command takes, or 0 for no limit.
	Most int

	argv        []string
	placeholder string
}

// With returns the command for these items.
func (x *Xargs) With(items []string) []string {
	if x.placeholder == "" {
		return slices.Concat(x.argv, items)
	}
	argv := slices.Clone(x.argv)
	for i := 1; i < len(argv); i++ {
		argv[i] = strings.ReplaceAll(argv[i], x.placeholder, items[0])
	}
	return argv
}

func (p *Policy) xargs(call preset.Call) (*Xargs, error) {
	args, err := xargsFlags.Parse(call.Argv[1:])
	if err != nil {
		return nil, &preset.Refusal{Rule: "xargs", Reason: "xargs takes only " + strings.Join(xargsFlags.All(), " ")}
	}
	x := &Xargs{argv: args.Operands()}
	for _, arg := range args {
		switch arg.Flag {
		case "-0", "--null":
			x.Separator = "\x00"
		case "-d":
			x.Separator = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\0`, "\x00").Replace(arg.Value)
		case "-I":
			x.placeholder = arg.Value
		case "-n":
			if x.Most, err = strconv.Atoi(arg.Value); err != nil || x.Most < 1 {
				return nil, fault.InvalidArgument.Errorf("xargs -n takes a count, not %q", arg.Value)
			}
		}
	}
	if x.placeholder != "" {
		x.Most, x.Lines = 1, true
	}
	if len(x.argv) == 0 {
		x.argv = []string{"echo"}
	}
	if x.argv[0] == "xargs" {
		return nil, fault.InvalidArgument.Errorf("xargs cannot run xargs")
	}
	x.Program, err = p.Decide(preset.Call{Argv: x.argv, Dir: call.Dir})
	return x, err
}
