package doctor

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/secret"
)

// escaped are the characters that a single backslash before a letter can become.
const escaped = "\b\f\n\r\t"

// An examination is the check of one entry.
type examination struct {
	*Server
	doctor Doctor
	config hosts.Config
	host   hosts.Host
	launch hosts.Launch
	masker *secret.Masker
	// program is the file that the command runs, once that is known to be able to.
	program string
}

func (d Doctor) examination(config hosts.Config, entry hostconfig.Entry) *examination {
	return &examination{Server: &Server{Name: entry.Name}, doctor: d, config: config, host: config.Host, launch: config.Launch(entry)}
}

// secrets returns those of the entry and of the shell, which a server may inherit.
func (e *examination) secrets() *secret.Masker {
	if e.masker == nil {
		e.masker = &secret.Masker{}
		e.masker.AddEntry(e.launch.Entry)
		e.masker.AddEnviron(e.config.System.Env)
	}
	return e.masker
}

// public is text that is never a secret, though it may be part of one's value.
type public string

// report notes a finding, with values for the verbs in problem and then in fix.
// Strings may come from the entry or the server, and so are masked.
func (e *examination) report(level Level, problem, fix string, values ...any) {
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = e.secrets().Mask(text)
		}
	}
	split := strings.Count(problem, "%")
	e.Findings.add(level, hostconfig.Position{Line: e.launch.Line}, fmt.Sprintf(problem, values[:split]...), fmt.Sprintf(fix, values[split:]...))
}

// inspect checks what is written, and reports whether to start the server.
func (e *examination) inspect() bool {
	l := e.launch
	switch {
	case l.Disabled:
		e.Skipped = "disabled"
	case l.Malformed != nil:
		e.Findings.addError(l.Malformed)
	case l.URL != "" && e.host.CommandsOnly:
		e.report(Fault, `this file takes commands only, and a "url" entry can make %s drop every server`,
			"Remove the entry. Add the URL as a connector in the app's settings, or reach it through mcpkit gateway", e.host.Title)
	case l.Command == "" && l.URL == "" && e.host.Extensions:
		e.Skipped = "an extension's"
	case l.Command == "" && l.URL == "" && l.Name == e.host.Key:
		e.report(Fault, "%q is inside itself", "Remove the inner one, and keep the servers that it holds", e.host.Key)
	case l.Command == "" && l.URL == "" && bytes.Contains(l.Raw, []byte(`"command":`)):
		e.report(Fault, `its "command" is nested too deep`, "Move it up. In TOML, a dot in a server's name does this: use a hyphen")
	case l.Command == "" && l.URL == "":
		e.checkSpelling()
		e.report(Fault, `there is no "command" or "url"`, `Add "command", with the program's absolute path`)
	default:
		e.checkSpelling()
		e.checkValues()
		canStart := e.checkVariables()
		if l.Command == "" {
			canStart = e.checkURL() && canStart
		} else if e.checkBackslashes() && e.checkDir() {
			e.checkCommand()
			e.checkArgs()
		}
		return canStart && (l.Command == "" || e.program != "") && e.mayLaunch()
	}
	return false
}

func (e *examination) mayLaunch() bool {
	if e.doctor.Launch && e.config.Project != "" && !e.doctor.TrustProjects {
		e.Skipped = "not started, as anyone may have written a project's config; name it with --config to allow that"
		return false
	}
	return e.doctor.Launch
}

func (e *examination) checkSpelling() {
	meanings := map[string]string{
		"command": "command", "commands": "command", "cmd": "command", "args": "args", "arg": "args", "arguments": "args",
		"env": "env", "envs": "env", "environment": "env", "url": "url",
	}
	for _, key := range e.launch.Keys {
		if meant := meanings[strings.ToLower(key)]; meant != "" && !slices.Contains(e.launch.Keys, meant) {
			e.report(Warning, "the key %q is not read", "Rename it to %q", key, meant)
		}
	}
	for _, key := range e.launch.Unquoted {
		e.report(Warning, "%q holds a number, true or false, where most hosts take only strings", "Put the value in double quotes", key)
	}
	if e.host.Name == hosts.Gemini && strings.Contains(e.Name, "_") {
		e.report(Warning, "the policy rules of %s misread an underscore in a server's name", "Use hyphens", e.host.Title)
	}
}

// checkValues finds what is left over from the example that an entry was copied from.
func (e *examination) checkValues() {
	l, level := e.launch, Warning
	if e.host.Type != "" { // which reads it
		level = Fault
	}
	if l.Type != "" && l.Type != "stdio" && l.URL == "" {
		e.report(level, `"type" is %q, but the entry has a command`, `Make it "stdio"`, l.Type)
	} else if l.Type == "stdio" && l.Command == "" {
		e.report(level, `"type" is "stdio", but the entry has a URL`, `Make it "http"`)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		value := strings.ToLower(l.Env[name])
		if strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") || strings.HasPrefix(value, "your_") || strings.HasPrefix(value, "your-") {
			e.report(Warning, "env.%s looks like an example's placeholder", "Write your own value", public(name))
		}
	}
}

// checkVariables reports whether the values are known that the host would pass.
func (e *examination) checkVariables() (known bool) {
	known = true
	for _, place := range slices.Sorted(maps.Keys(e.launch.Leftovers)) {
		for _, v := range e.launch.Leftovers[place] {
			_, ownVariable := e.launch.Env[v.Name]
			switch {
			case v.Outcome == hosts.Deferred:
				if known = false; e.doctor.Launch {
					e.Skipped = fmt.Sprintf("not started: only %s knows the value of %s", e.host.Title, v.Text)
				}
			case e.isPartOfPassword(place, v):
			case v.Outcome == hosts.Unset:
				e.report(Warning, "%s uses %s, which is not set in this shell", "Set it where %s is started, or write the value itself",
					public(place), public(v.Name), e.host.Title)
			case place == "args" && (ownVariable || e.runsElsewhere()): // the program expands it
			default:
				e.report(Fault, "%s does not expand the variable in %s, which is passed on as the text %s", "%s",
					e.host.Title, public(place), public(v.Text), public(e.config.Advice(v.Name)))
			}
		}
	}
	return known
}

// isPartOfPassword tells pa$SWORD from a variable such as $API_KEY.
func (e *examination) isPartOfPassword(place string, v hosts.Leftover) bool {
	if strings.HasPrefix(v.Text, "${") || e.config.System.Getenv(v.Name) != "" {
		return false
	}
	if strings.Contains(v.Name, "_") && e.secrets().Mask(v.Text) == secret.Hidden {
		return false
	}
	return strings.Contains(place, ".") || e.secrets().Holds(v.Text)
}

func (e *examination) checkURL() bool {
	if address := strings.ToLower(e.launch.URL); strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		return true
	}
	if len(e.launch.Leftovers["url"]) == 0 {
		e.report(Fault, "the URL does not start with http:// or https://", "Write the whole address")
	}
	return false
}

// checkBackslashes finds Windows paths in which each backslash happened to make
// a valid escape, and reports whether the command is free of them.
func (e *examination) checkBackslashes() bool {
	l := e.launch
	intact := func(value string, isPath bool) bool {
		isPath = isPath || len(value) > 2 && value[1] == ':' || strings.HasPrefix(value, `\`)
		if !isPath || !strings.ContainsAny(value, escaped) {
			return true
		}
		typed := strings.NewReplacer("\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
		e.report(Fault, "the single backslashes in %s were read as escapes, such as \\t for a tab", "%s", typed.Replace(e.secrets().Mask(value)), public(hostconfig.BackslashFix))
		return false
	}
	for _, value := range slices.Concat(l.Args, slices.Sorted(maps.Values(l.Env))) {
		intact(value, false)
	}
	return intact(l.Command, true) && intact(l.Cwd, true)
}

// checkDir reports whether the server has a folder to start in.
func (e *examination) checkDir() bool {
	l := e.launch
	if l.Cwd != "" && e.host.IgnoresCwd {
		e.report(Warning, `%s does not read "cwd"`, "Remove it, and make each path absolute", e.host.Title)
	} else if info, err := os.Stat(l.World.Dir); l.Cwd != "" && len(l.Leftovers["cwd"]) == 0 && (err != nil || !info.IsDir()) {
		e.report(Fault, `"cwd" means %s, which is not a folder`, "Write the folder's absolute path", l.World.Dir)
		return false
	}
	return true
}
