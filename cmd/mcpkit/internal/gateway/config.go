package gateway

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// defaultTimeout lets a server's own time limit speak first.
const defaultTimeout = 55 * time.Second

// An entry is one server of the config.
type entry struct {
	// name starts the names of its tools.
	name   string
	target client.Target
	// unstartable, if set, is what is wrong with the target.
	unstartable error
	timeout     time.Duration
	perCaller   bool
}

// loadConfig tells mcpkit's servers to keep their tools from the config and from private.
func loadConfig(path string, private []string) (entries []entry, err error) {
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
		e.target, e.unstartable = targetOf(given, env)
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s has no server; add one under mcpServers", path)
	}
	return entries, nil
}

// readOwnKeys reads the two keys that the gateway adds to the usual ones.
func (e *entry) readOwnKeys(given hostconfig.Entry) error {
	var keys map[string]jsontext.Value
	if err := json.Unmarshal(given.Raw, &keys, jsonview.Lenient); err != nil {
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
			if e.timeout, err = common.ParseDuration(strings.Trim(string(value), `"`)); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		case fault.Nearest(key, []string{"perCaller"}) != "":
			// Ignored, it would leave callers sharing what they were meant not to.
			return fmt.Errorf("unknown key %q; write perCaller", key)
		}
	}
	return nil
}

func targetOf(given hostconfig.Entry, env []string) (client.Target, error) {
	var err error
	fill := func(text string) string {
		if err == nil {
			text, err = hostconfig.Expand(text)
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
