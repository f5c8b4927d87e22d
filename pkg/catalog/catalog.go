// Package catalog describes servers as data: what --describe prints as JSON and
// catalog.yaml holds as YAML. Start at [Server].
package catalog

// A Catalog is a library of servers.
type Catalog struct {
	Servers []Server `json:"servers" yaml:"servers"`
}

// A Server is the whole definition of one binary.
type Server struct {
	Name        string     `json:"name" yaml:"name"`
	Binary      string     `json:"binary" yaml:"binary"`
	Version     string     `json:"version,omitempty" yaml:"version,omitempty"`
	Description string     `json:"description" yaml:"description"`
	Needs       Needs      `json:"needs" yaml:"needs"`
	Example     HostConfig `json:"example" yaml:"example"`
	Settings    []Setting  `json:"settings" yaml:"settings"`
	Tools       []Tool     `json:"tools" yaml:"tools"`
	Resources   []Resource `json:"resources" yaml:"resources"`
	Prompts     []Prompt   `json:"prompts" yaml:"prompts"`
}

// Needs lists what a server uses beyond its own binary.
type Needs struct {
	// Network lists the hosts that the server calls.
	Network  []string `json:"network" yaml:"network"`
	Programs []string `json:"programs" yaml:"programs"`
}

// A HostConfig is a config file in the form that Claude Desktop reads.
type HostConfig struct {
	MCPServers map[string]HostEntry `json:"mcpServers" yaml:"mcpServers"`
}

// A HostEntry tells a host how to start one server.
type HostEntry struct {
	Command string   `json:"command" yaml:"command"`
	Args    []string `json:"args" yaml:"args,flow"`
}

// A Setting is a flag, or the positional arguments, with its variable.
type Setting struct {
	Name       string `json:"name" yaml:"name"`
	Positional bool   `json:"positional,omitzero" yaml:"positional,omitempty"`
	Env        string `json:"env" yaml:"env"`
	// Type is string, boolean, integer, duration or size.
	Type string `json:"type" yaml:"type"`
	// Value is the placeholder in help. DIR and FILE mark a path.
	Value string `json:"value,omitempty" yaml:"value,omitempty"`
	// Implied is the value of a flag given bare. Any other value must then
	// be joined to the flag with "=".
	Implied    string   `json:"implied,omitempty" yaml:"implied,omitempty"`
	Repeatable bool     `json:"repeatable,omitzero" yaml:"repeatable,omitempty"`
	Default    string   `json:"default,omitempty" yaml:"default,omitempty"`
	Enum       []string `json:"enum,omitempty" yaml:"enum,omitempty,flow"`
	Secret     bool     `json:"secret,omitzero" yaml:"secret,omitempty"`
	// CommandLineOnly keeps the setting out of a bundle's dialog.
	CommandLineOnly bool `json:"command_line_only,omitzero" yaml:"command_line_only,omitempty"`
	// Shared marks a setting that every server has.
	Shared      bool   `json:"shared,omitzero" yaml:"shared,omitempty"`
	Description string `json:"description" yaml:"description"`
}

// IsPath reports whether the setting's values name files or folders.
func (s Setting) IsPath() bool { return s.Value == "DIR" || s.Value == "FILE" }

// Usage returns the setting as a command line shows it.
func (s Setting) Usage() string {
	switch {
	case s.Positional:
		return s.Value + "..."
	case s.Value == "":
		return "--" + s.Name
	case s.Implied != "":
		return "--" + s.Name + "[=" + s.Value + "]"
	}
	return "--" + s.Name + " " + s.Value
}

// A Tool is one thing that a model can call.
type Tool struct {
	Name        string  `json:"name" yaml:"name"`
	Description string  `json:"description" yaml:"description"`
	Parameters  []Param `json:"parameters" yaml:"parameters"`
	Returns     string  `json:"returns" yaml:"returns"`
	// Output lists the fields of the structured result, if there is one.
	Output []Param `json:"output,omitempty" yaml:"output,omitempty"`
	// Effect is reads, writes or destroys.
	Effect         string `json:"effect" yaml:"effect"`
	ReachesOutside bool   `json:"reaches_outside,omitzero" yaml:"reaches_outside,omitempty"`
	Timeout        string `json:"timeout,omitempty" yaml:"timeout,omitempty"`
	// EnabledBy lists the flags that must all be set for the tool to exist.
	EnabledBy []string `json:"enabled_by" yaml:"enabled_by,flow"`
	// DisabledBy lists the flags that each remove the tool.
	DisabledBy []string `json:"disabled_by,omitempty" yaml:"disabled_by,omitempty,flow"`
}

// A Resource is content that a host can read. Its URI may be a template.
type Resource struct {
	URI         string `json:"uri" yaml:"uri"`
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description" yaml:"description"`
	MIMEType    string `json:"mime_type,omitempty" yaml:"mime_type,omitempty"`
}

// A Prompt is a message template that a host offers to its user.
type Prompt struct {
	Name        string  `json:"name" yaml:"name"`
	Description string  `json:"description" yaml:"description"`
	Parameters  []Param `json:"parameters" yaml:"parameters"`
}
