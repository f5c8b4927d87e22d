package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// findProgram returns the command that runs a server, and what it says of itself.
// binary may be "".
func findProgram(ctx context.Context, system hosts.System, server, binary string) (command []string, described catalog.Server, err error) {
	command = []string{"mcp-" + server}
	if server == hosts.Gateway {
		command = []string{"mcpkit", hosts.Gateway}
	}
	if command[0], err = findBinary(system, command[0], binary); err != nil {
		return nil, described, err
	}
	described, err = describe(ctx, command)
	if err == nil && binary != "" && described.Name != server {
		err = fmt.Errorf("%s is the server %s, not %s; --name gives its entry another name", command[0], described.Name, server)
	}
	return command, described, err
}

// findBinary keeps the links in a path, since a package manager's stay across upgrades.
func findBinary(system hosts.System, name, given string) (string, error) {
	if given != "" {
		if found := system.Locate(system.Resolve(system.ExpandHome(given))); found != "" {
			return filepath.Clean(found), nil
		}
		return "", fmt.Errorf("%s does not exist", given)
	}
	onPath := system.Locate(name)
	if self, err := os.Executable(); err == nil {
		if beside := system.Locate(filepath.Join(filepath.Dir(self), name)); beside != "" && !hosts.SameFile(beside, onPath) {
			return beside, nil
		}
	}
	if onPath != "" {
		return onPath, nil
	}
	known, _ := new(catalogSource).load() // only for the hint
	server := strings.TrimPrefix(name, "mcp-")
	others := slices.DeleteFunc(serverNames(known), func(other string) bool { return other == server })
	return "", fmt.Errorf("%s is not beside mcpkit or on PATH. %sGive its path with --binary", name, fault.DidYouMean(server, others))
}

func describe(ctx context.Context, command []string) (server catalog.Server, err error) {
	ctx, stop := context.WithTimeout(ctx, startTime)
	defer stop()
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{"--describe"})...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return server, fmt.Errorf("cannot run the server: %w", err)
	}
	if err != nil || json.Unmarshal(out, &server) != nil || server.Name == "" {
		return server, fmt.Errorf("%s does not answer --describe, so it is not an mcpkit server; add it to the config by hand, and check that with mcpkit doctor", command[0])
	}
	return server, nil
}

// settleValues returns a server's arguments, with what settle makes of each
// value. It leaves mistakes for the server to explain.
func settleValues(settings []catalog.Setting, args []string, settle func(catalog.Setting, string) string) []string {
	args = slices.Clone(args)
	positional := settingWhere(settings, func(s catalog.Setting) bool { return s.Positional })
	onlyPositional := false
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		setting := settingWhere(settings, func(s catalog.Setting) bool { return !s.Positional && "--"+s.Name == flag })
		switch {
		case onlyPositional || !strings.HasPrefix(flag, "-"):
			args[i] = settle(positional, args[i])
		case flag == "--":
			onlyPositional = true
		case joined:
			args[i] = flag + "=" + settle(setting, value)
		case setting.Value != "" && setting.Implied == "" && i+1 < len(args):
			i++
			args[i] = settle(setting, args[i])
		}
	}
	return args
}

// namesFile reports whether a value is a path. SQLite's :memory: stands in for one.
func namesFile(setting catalog.Setting, value string) bool {
	return setting.IsPath() && value != "" && value != ":memory:"
}

// pathsIn returns the paths among a server's arguments.
func pathsIn(settings []catalog.Setting, args []string) (paths []string) {
	settleValues(settings, args, func(setting catalog.Setting, value string) string {
		if namesFile(setting, value) {
			paths = append(paths, value)
		}
		return value
	})
	return paths
}

// settingWhere returns the first setting that matches, or a zero one.
func settingWhere(settings []catalog.Setting, matches func(catalog.Setting) bool) catalog.Setting {
	if i := slices.IndexFunc(settings, matches); i >= 0 {
		return settings[i]
	}
	return catalog.Setting{}
}
