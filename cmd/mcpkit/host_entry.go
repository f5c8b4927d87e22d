package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/catalog"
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
	// lacksFolders says that the server takes folders, and was given none.
	lacksFolders bool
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
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "--http" || strings.HasPrefix(arg, "--http=") }) {
		return e, usagef("a host talks to this entry over stdio, so leave out --http")
	}
	command, described, err := findProgram(ctx, config.System, server, f.binary)
	if err != nil {
		return e, err
	}
	hasFolder := false
	settle := func(setting catalog.Setting, value string) string {
		if setting.Secret {
			e.secrets = append(e.secrets, value)
		}
		if !namesFile(setting, value) {
			return value
		}
		if _, leftovers := config.Expand(value); len(leftovers) == 0 && !strings.Contains(value, "${") {
			value = filepath.Clean(config.System.Resolve(config.System.ExpandHome(value)))
		}
		e.paths, hasFolder = append(e.paths, value), hasFolder || setting.Value == "DIR"
		return value
	}
	args = settleValues(described.Settings, args, settle)
	e.Definition = hostconfig.Definition{Type: config.Host.Type, Command: command[0], Args: append(command[1:], args...), Env: map[string]string{}}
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
	roots := settingWhere(described.Settings, func(s catalog.Setting) bool { return s.Positional && s.Value == "DIR" })
	e.lacksFolders = roots.Name != "" && !hasFolder && e.Env[roots.Env] == ""
	return e, nil
}
