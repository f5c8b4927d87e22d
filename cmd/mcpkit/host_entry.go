package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// startTime is how long a server gets to start, which is what the strictest host allows.
const startTime = 30 * time.Second

// entryFlags say what the entry of install or config holds.
type entryFlags struct {
	name, binary string
	env          []string
}

// A newEntry is an entry that is ready to write.
type newEntry struct {
	name string
	hostconfig.Definition
	// secrets are the values of the settings that the server declares secret.
	secrets []string
	// paths are those among the arguments.
	paths []string
}

func (f *entryFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "name", "", "call the entry `NAME`, not SERVER")
	cmd.Flags().StringVar(&f.binary, "binary", "", "use the program at `PATH`, not the mcp-SERVER beside mcpkit or on PATH")
	cmd.Flags().StringArrayVar(&f.env, "env", nil, "give the server the variable `NAME=VALUE`; a bare NAME takes this shell's value")
	cmd.ValidArgsFunction = new(catalogSource).complete
}

// make returns the entry that starts a server from any folder, with any PATH.
func (f *entryFlags) make(ctx context.Context, config hosts.Config, server string, args []string) (newEntry, error) {
	server = strings.TrimPrefix(server, "mcp-")
	e := newEntry{name: cmp.Or(f.name, server)}
	if !hosts.IsPlainName(e.name) {
		return e, usagef("%q cannot name a server: hosts take %s. A path goes after --binary", e.name, hosts.PlainName)
	}
	binary, err := findBinary(config.System, server, f.binary)
	if err != nil {
		return e, err
	}
	described, err := describe(ctx, binary)
	if err != nil {
		return e, err
	}
	if f.binary != "" && described.Name != server {
		return e, fmt.Errorf("%s is the server %s, not %s; --name gives its entry another name", binary, described.Name, server)
	}
	e.Definition = hostconfig.Definition{Type: config.Host.Type, Command: binary, Args: append([]string{}, args...), Env: map[string]string{}}
	settle := func(setting catalog.Setting, value string) string {
		if setting.Secret {
			e.secrets = append(e.secrets, value)
		}
		if _, leftovers := config.Expand(value); !namesFile(setting, value) || len(leftovers) > 0 || strings.Contains(value, "${") {
			return value
		}
		return filepath.Clean(config.System.Resolve(config.System.ExpandHome(value)))
	}
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "--http" || strings.HasPrefix(arg, "--http=") }) {
		return e, usagef("a host talks to this entry over stdio, so leave out --http")
	}
	eachValue(described.Settings, e.Args, settle)
	e.paths = pathsIn(described.Settings, e.Args)
	for _, variable := range f.env {
		name, value, given := strings.Cut(variable, "=")
		if !given {
			value = config.System.Getenv(name)
		}
		if name == "" || value == "" && !given {
			return e, usagef("--env takes NAME=VALUE, or the name of a variable that is set")
		}
		setting := settingWhere(described.Settings, func(s catalog.Setting) bool { return s.Env == name && !s.Repeatable })
		e.Env[name] = settle(setting, value)
	}
	return e, nil
}

// findBinary keeps the links in a path, since a package manager's stay across upgrades.
func findBinary(system hosts.System, server, given string) (string, error) {
	if given != "" {
		if found := system.Locate(system.Resolve(system.ExpandHome(given))); found != "" {
			return filepath.Clean(found), nil
		}
		return "", fmt.Errorf("%s does not exist", given)
	}
	name := "mcp-" + server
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
	others := slices.DeleteFunc(serverNames(known), func(other string) bool { return other == server })
	return "", fmt.Errorf("%s is not beside mcpkit or on PATH. %sGive its path with --binary", name, fault.DidYouMean(server, others))
}

func describe(ctx context.Context, binary string) (server catalog.Server, err error) {
	ctx, stop := context.WithTimeout(ctx, startTime)
	defer stop()
	cmd := exec.CommandContext(ctx, binary, "--describe")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return server, fmt.Errorf("cannot run the server: %w", err)
	}
	if err != nil || json.Unmarshal(out, &server) != nil || server.Name == "" {
		return server, fmt.Errorf("%s does not answer --describe, so it is not an mcpkit server; add it to the config by hand, and check that with mcpkit doctor", binary)
	}
	return server, nil
}

// eachValue replaces each value in a server's arguments with what settle makes
// of it. It leaves mistakes for the server to explain.
func eachValue(settings []catalog.Setting, args []string, settle func(catalog.Setting, string) string) {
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
}

// namesFile reports whether a value is a path. SQLite's :memory: stands in for one.
func namesFile(setting catalog.Setting, value string) bool {
	return setting.IsPath() && value != "" && value != ":memory:"
}

// pathsIn returns the paths among a server's arguments.
func pathsIn(settings []catalog.Setting, args []string) (paths []string) {
	eachValue(settings, slices.Clone(args), func(setting catalog.Setting, value string) string {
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
