package gateway

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// defaultTimeout lets a server's own time limit speak first.
	defaultTimeout = 55 * time.Second
	// ancestorsVariable lists the configs of the gateways above a process.
	ancestorsVariable = "MCPKIT_GATEWAY_ANCESTORS"
)

// An entry is one server of the config.
type entry struct {
	// name starts the names of its tools.
	name      string
	target    client.Target
	timeout   time.Duration
	perCaller bool
}

// loadConfig tells mcpkit's servers to keep their tools from the config and from private.
func loadConfig(path string, private []string, expand func(string) (string, error)) (entries []entry, err error) {
	listed, err := hostconfig.Load(path)
	if err != nil {
		return nil, err
	}
	env, err := childEnvironment(path, private)
	if err != nil {
		return nil, err
	}
	for _, given := range listed {
		if given.Disabled {
			continue
		}
		e := entry{name: serverName(given.Name), timeout: defaultTimeout}
		err := e.readOwnKeys(given)
		if slices.ContainsFunc(entries, func(other entry) bool { return other.name == e.name }) {
			err = fmt.Errorf("another server's tools also start with %s%s; rename one", e.name, separator)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: server %q: %w", path, given.Line, given.Name, err)
		}
		if e.target, err = targetOf(given, env, expand); err != nil {
			slog.Error("the server cannot start", "server", e.name, "error", err)
			continue
		}
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s has no server that can start; add one under mcpServers", path)
	}
	return entries, nil
}

// childEnvironment leaves out the gateway's own settings. It refuses a config
// that lists its own gateway, which would start copies without end.
func childEnvironment(config string, private []string) ([]string, error) {
	real, err := filepath.EvalSymlinks(config)
	if err == nil {
		real, err = filepath.Abs(real)
	}
	if err != nil {
		return nil, err
	}
	ancestors := os.Getenv(ancestorsVariable)
	if slices.Contains(strings.Split(ancestors, "\n"), real) {
		return nil, fmt.Errorf("%s lists the gateway that serves it; remove that entry", config)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "MCP_GATEWAY_") })
	private = append(private, config)
	for i, path := range private {
		if private[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return append(env, ancestorsVariable+"="+ancestors+"\n"+real, common.PrivateFilesVariable+"="+strings.Join(private, "\n")), nil
}

// readOwnKeys reads the two keys that the gateway adds to the usual ones.
func (e *entry) readOwnKeys(given hostconfig.Entry) error {
	var keys map[string]jsontext.Value
	if err := json.Unmarshal(given.Raw, &keys, client.Lenient); err != nil {
		return err
	}
	for key, value := range keys {
		switch {
		case key == "perCaller":
			if json.Unmarshal(value, &e.perCaller) != nil || e.perCaller && given.URL != "" {
				return fmt.Errorf("%s is true or false, and for a server with a command", key)
			}
		case key == "timeout" && value.Kind() == '0':
			// Some hosts mean seconds by it, and some milliseconds.
			slog.Warn(`ignored a timeout with no unit; write it as "90s"`, "server", e.name)
		case key == "timeout":
			var err error
			if e.timeout, err = time.ParseDuration(strings.Trim(string(value), `"`)); err != nil || e.timeout <= 0 {
				return fmt.Errorf(`%s is not a duration such as "90s"`, key)
			}
		case fault.Nearest(key, []string{"perCaller"}) != "":
			// Ignored, it would leave callers sharing what they were meant not to.
			return fmt.Errorf("unknown key %q; write perCaller", key)
		}
	}
	return nil
}

func targetOf(given hostconfig.Entry, env []string, expand func(string) (string, error)) (client.Target, error) {
	var err error
	fill := func(text string) string {
		if err == nil {
			text, err = expand(text)
		}
		return text
	}
	for _, table := range []map[string]string{given.Env, given.Headers} {
		for key, value := range table {
			table[key] = fill(value)
		}
	}
	for i, arg := range given.Args {
		given.Args[i] = fill(arg)
	}
	target := client.Target{
		Command: fill(given.Command), Args: given.Args, Env: given.Environ(env), Dir: fill(given.Cwd),
		URL: fill(given.URL), Headers: given.Headers, SSE: given.Type == "sse",
	}
	if err == nil && target.Command == "" && target.URL == "" {
		err = errors.New("it has neither a command nor a url")
	}
	return target, err
}
