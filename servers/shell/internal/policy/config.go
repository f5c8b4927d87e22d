package policy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/configfile"
)

// Options are what both flags and a policy file can say.
type Options struct {
	Allow        []string `yaml:"allow" flag:"allow" value:"RULE" help:"Allow the commands that start with these words, such as 'go test'"`
	Deny         []string `yaml:"deny" flag:"deny" value:"RULE" help:"Refuse a program when it has these arguments, such as 'git push'. Wins over any allow"`
	NoPreset     bool     `yaml:"no_preset" flag:"no-preset" help:"Start without the read-only commands"`
	Write        bool     `yaml:"write" flag:"write" help:"Let redirections and allowed programs write in the folders"`
	Network      bool     `yaml:"network" flag:"network" help:"Let allowed programs use the network, loopback included"`
	Env          []string `yaml:"env" flag:"env" value:"NAME[=VALUE]" help:"Give allowed programs one of the server's variables, or this value"`
	ReadOnlyDirs []string `yaml:"read_only_dirs" flag:"read-only-dir" value:"DIR" help:"A further folder that commands may read, such as a module cache"`
	Path         []string `yaml:"path" flag:"path" value:"DIR" help:"A folder whose programs may be found, read and run"`
	Encoding     string   `yaml:"encoding" flag:"encoding" value:"NAME" help:"Encoding of the programs' output, such as gbk, if not UTF-8"`
	Sandbox      string   `yaml:"sandbox" flag:"sandbox" enum:"auto|require|off" help:"Kernel sandbox: where there is one (auto, the default), refuse to start without one, or never"`
}

// Config is a whole policy, as a file holds it.
type Config struct {
	Options    `yaml:",inline"`
	DenyPaths  []string   `yaml:"deny_paths"`
	AllowPaths []string   `yaml:"allow_paths"`
	Commands   []FlagList `yaml:"commands"`
	Tools      []Named    `yaml:"tools"`
}

// A FlagList allows a command with only these flags.
type FlagList struct {
	Command    string   `yaml:"command"`
	Flags      []string `yaml:"flags"`
	ValueFlags []string `yaml:"value_flags"`
	PathFlags  []string `yaml:"path_flags"`
	// Operands is paths (the default), text or none.
	Operands string `yaml:"operands"`
}

// A Named command is a template that becomes a tool.
type Named struct {
	Name        string        `yaml:"name"`
	Description string        `yaml:"description"`
	Run         string        `yaml:"run"`
	Parameters  []Parameter   `yaml:"parameters"`
	Timeout     time.Duration `yaml:"timeout"`
}

// A Parameter with no default is required unless it says otherwise, since
// leaving a word out can widen what a command does.
type Parameter struct{ catalog.Param }

// UnmarshalYAML tells "required: false" from no such key.
func (p *Parameter) UnmarshalYAML(node *yaml.Node) error {
	if err := p.Param.UnmarshalYAML(node); err != nil {
		return err
	}
	stated := struct {
		Required bool `yaml:"required"`
	}{true}
	err := node.Load(&stated)
	p.Required = stated.Required && p.Default == nil
	return err
}

// Load returns the policy in file, if one is named, with the flags added. The
// file's relative folders start in root.
func Load(file string, given Options, root string) (Config, error) {
	var c Config
	if file != "" {
		if err := configfile.Load(file, &c); err != nil {
			return c, err
		}
	}
	if !slices.Contains([]string{"", "auto", "require", "off"}, c.Sandbox) {
		return c, fmt.Errorf("%s: sandbox is %q, not auto, require or off", file, c.Sandbox)
	}
	c.Allow, c.Deny, c.Env = append(c.Allow, given.Allow...), append(c.Deny, given.Deny...), append(c.Env, given.Env...)
	c.NoPreset, c.Write, c.Network = c.NoPreset || given.NoPreset, c.Write || given.Write, c.Network || given.Network
	c.Encoding, c.Sandbox = cmp.Or(given.Encoding, c.Encoding), cmp.Or(given.Sandbox, c.Sandbox, "auto")
	here, _ := os.Getwd() // only a relative flag needs it
	c.ReadOnlyDirs = append(absolute(root, c.ReadOnlyDirs), absolute(here, given.ReadOnlyDirs)...)
	c.Path = append(absolute(here, given.Path), absolute(root, c.Path)...)
	return c, nil
}

func absolute(base string, paths []string) (all []string) {
	for _, path := range paths {
		if path = expandHome(path); !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		all = append(all, filepath.Clean(path))
	}
	return all
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

// Variables returns the NAME=VALUE pairs that Env stands for.
func (o Options) Variables(lookup func(string) (string, bool)) (pairs []string) {
	for _, entry := range o.Env {
		if name, value, set := strings.Cut(entry, "="); set {
			pairs = append(pairs, name+"="+expandHome(value))
		} else if value, set := lookup(name); set {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}
