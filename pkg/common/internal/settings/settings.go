// Package settings fills tagged structs from flags, variables and defaults.
// common.Server documents the tags.
package settings

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Set holds the settings of one server.
type Set struct {
	envPrefix string
	values    []*value
}

// New returns an empty set whose variables start with MCP_<SERVER>_.
func New(server string) *Set {
	return &Set{envPrefix: envName("mcp-" + server + "-")}
}

func envName(flag string) string { return strings.ToUpper(strings.ReplaceAll(flag, "-", "_")) }

// Add declares the tagged fields of the struct that target points to. It
// panics on a mistake in the declaration.
func (s *Set) Add(target any, shared bool) {
	holder := reflect.ValueOf(target).Elem()
	for _, field := range reflect.VisibleFields(holder.Type()) {
		name, positional := field.Tag.Lookup("args")
		if !positional {
			name = field.Tag.Get("flag")
		}
		if name == "" {
			continue
		}
		v := &value{
			Name:            name,
			Positional:      positional,
			Env:             s.envPrefix + envName(name),
			Value:           field.Tag.Get("value"),
			Implied:         field.Tag.Get("implied"),
			Default:         field.Tag.Get("default"),
			Secret:          field.Tag.Get("secret") == "true",
			CommandLineOnly: field.Tag.Get("dialog") == "false",
			Shared:          shared,
			Description:     field.Tag.Get("help"),
			own:             field.Tag.Get("own"),
			takesZero:       field.Tag.Get("min") == "0",
			target:          holder.FieldByIndex(field.Index).Addr().Interface(),
		}
		if enum := field.Tag.Get("enum"); enum != "" {
			v.Enum = strings.Split(enum, "|")
		}
		v.describeType()
		s.values = append(s.values, v)
	}
}

// Describe lists the settings as declared. It never holds a given value.
func (s *Set) Describe() []catalog.Setting {
	described := make([]catalog.Setting, len(s.values))
	for i, v := range s.values {
		described[i] = v.Setting
	}
	return described
}

// IsSet reports whether the flag, such as "--write", ended up with a value
// other than zero. It panics on a flag that was not declared.
func (s *Set) IsSet(flag string) bool {
	for _, v := range s.values {
		if "--"+v.Name == flag {
			return !reflect.ValueOf(v.target).Elem().IsZero()
		}
	}
	panic("undeclared flag " + flag)
}

// Files returns the values of the settings whose own tag has this value.
func (s *Set) Files(own string) []string {
	var files []string
	for _, v := range s.values {
		if path, ok := v.target.(*string); ok && v.own == own && *path != "" {
			files = append(files, *path)
		}
	}
	return files
}

// Parse fills each setting from args, else from its variable, else from its
// default. It stops early at one of the bare flags in actions, and returns it.
func (s *Set) Parse(args []string, getenv func(string) string, actions ...string) (action string, err error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, name := range actions {
		flags.BoolFunc(name, "", func(string) error { action = name; return nil })
	}
	var positional *value
	for _, v := range s.values {
		if v.Positional {
			positional = v
			continue
		}
		flag := flags.VarPF(flagValue{v}, v.Name, "", "")
		if flag.NoOptDefVal = v.Implied; v.Type == "boolean" {
			flag.NoOptDefVal = "true"
		}
	}
	if err := flags.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return "help", nil
	} else if err != nil || action != "" {
		return action, s.explain(err)
	}
	for _, arg := range flags.Args() {
		if positional == nil {
			return "", fmt.Errorf("unexpected argument %q; see --help", arg)
		}
		if err := positional.set(arg); err != nil {
			return "", err
		}
	}
	for _, v := range s.values {
		if err := v.fallBack(getenv(v.Env)); err != nil {
			return "", err
		}
	}
	return "", nil
}

// explain rewords pflag's errors, which name no fix and can quote a secret.
func (s *Set) explain(err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := unknown.GetSpecifiedName()
	if group := unknown.GetSpecifiedShortnames(); group != "" {
		name, _, _ = strings.Cut(group, "=")
		return fmt.Errorf("unknown flag -%s; flags start with two dashes, see --help", name)
	}
	if flag, _, joined := strings.Cut(name, " "); joined {
		return fmt.Errorf("--%s and its value are one argument; make each its own item in the host's args", flag)
	}
	var known []string
	for _, v := range s.values {
		if !v.Positional {
			known = append(known, "--"+v.Name)
		}
	}
	return fmt.Errorf("unknown flag --%s. %sSee --help", name, fault.DidYouMean("--"+name, known))
}
