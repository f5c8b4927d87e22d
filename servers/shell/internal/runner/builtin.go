package runner

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

func (e *execution) builtin(s stage, files [3]*os.File, alone bool) int {
	output, status := "", 0
	switch s.Name {
	case "false":
		return 1
	case "pwd":
		output = s.Dir + "\n"
	case "echo":
		output = echo(s.Args)
	case "which":
		for _, name := range s.Args {
			if path := e.runner.Policy.Which(name); path != "" {
				output += path + "\n"
			} else if name != "-a" {
				status = 1
			}
		}
	case "cd":
		dir, exists, err := e.runner.destination(e.scope.Dir, s.Args)
		if err == nil && !exists {
			err = fault.NotFound.Errorf("there is no folder %s", dir.Path)
		}
		if err != nil {
			return report(files[2], s.Name, err)
		}
		if alone {
			e.scope.Dir = dir
		}
	}
	if output == "" {
		return status
	}
	if _, err := files[1].WriteString(output); errors.Is(err, syscall.EPIPE) {
		return statusBrokenPipe
	} else if err != nil {
		return report(files[2], s.Name, err)
	}
	return status
}

// echo takes -n, -e and -E as bash's does.
func echo(args []string) string {
	end, escapes := "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		if i := strings.LastIndexAny(args[0], "eE"); i >= 0 {
			escapes = args[0][i] == 'e'
		}
	}
	text := strings.Join(args, " ") + end
	if escapes {
		text, _, _ = expand.Format(nil, text, nil) // without arguments it cannot fail
	}
	return text
}
