package common

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common/internal/schema"
)

const (
	defaultTimeout  = 30 * time.Second
	defaultParallel = 128
	maxToolName     = 64
)

// An Effect is what a tool can do: one of Reads, Writes and Destroys, perhaps
// joined with ReachesOutside.
type Effect uint8

// The effects of a tool.
const (
	// Reads changes nothing.
	Reads Effect = 1 << iota
	// Writes only adds.
	Writes
	// Destroys can replace or remove what exists.
	Destroys
	// ReachesOutside talks to other machines.
	ReachesOutside
)

func (e Effect) writes() bool { return e&(Writes|Destroys) != 0 }

func (e Effect) name() string {
	switch {
	case e&Destroys != 0:
		return "destroys"
	case e&Writes != 0:
		return "writes"
	}
	return "reads"
}

// A Spec declares a tool.
type Spec struct {
	// Name is verb_noun.
	Name string
	// Description tells the model what the tool does and when to use it.
	Description string
	// Returns tells a reader of the catalog what comes back.
	Returns string
	// Output is a zero value of the struct in [Result.Record], if there is one.
	Output any
	Effect Effect
	// Timeout is 30 s if zero. Hosts give up at 60 s, so stay under 50.
	Timeout time.Duration
	// Parallel is how many calls run at once, 128 if zero. Others wait.
	Parallel int
	// The tool exists only when all flags in EnabledBy, such as "--write", are
	// set and none in DisabledBy is.
	EnabledBy, DisabledBy []string
	// Adjust, if set, runs after [Server.Start] to fit the description, effect
	// or time limit to the settings.
	Adjust func(*Spec)
	// Unlisted keeps the tool out of tools/list; only [Forward] reaches it.
	Unlisted bool
	// Forwards marks a tool that only finds or calls others. Tokens' lists,
	// --confirm and --timeout apply to those and not to it.
	Forwards bool
}

// A Tool is a declaration with its handler.
type Tool struct {
	Spec
	params, output []Param
	// checker is nil for a raw tool.
	checker *schema.Checker
	// definition is the entry in tools/list, once known.
	definition *mcp.Tool
	handle     func(context.Context, jsontext.Value) (Result, error)
}

// A Param describes one argument. An operator's YAML can be decoded into it.
type Param = catalog.Param

// JSON is the type of an argument that is declared as a string of JSON text.
// A caller may also send the array or object itself.
type JSON = schema.JSONText

// Args are the arguments of a run-time tool, each valid JSON of its declared
// type. An optional argument that has no value and no default is absent.
type Args map[string]jsontext.Value

// Text returns a string argument's text, or any other's JSON, or "" if absent.
func (a Args) Text(name string) string {
	if text, err := jsontext.AppendUnquote(nil, a[name]); err == nil {
		return string(text)
	}
	return string(a[name])
}

// NewTool declares a tool whose arguments are the fields of struct A. A field
// is a string, [JSON], bool, int, int64, float64, or a pointer, slice or struct
// of those. It is required unless it has a default or omitempty.
//
//	json:"name"       the argument's name
//	desc:"..."        what it means
//	default:"10"      its value when absent
//	min:"1" max:"16"  bounds on a number, or on a length
//	enum:"a|b"        the only values of a string
//	pattern:"[a-z]+"  what the whole of a string must match
//
// NewTool panics on a mistake in the declaration.
func NewTool[A any](spec Spec, handler func(context.Context, A) (Result, error)) Tool {
	params, err := schema.Fields(reflect.TypeFor[A]())
	if err != nil {
		panic(fmt.Errorf("tool %s: %w", spec.Name, err))
	}
	return Must(newCheckedTool(spec, params, handler))
}

// NewRuntimeTool declares a tool whose parameters are known only at run time.
func NewRuntimeTool(spec Spec, params []Param, handler func(context.Context, Args) (Result, error)) (Tool, error) {
	return newCheckedTool(spec, params, handler)
}

// NewRawTool declares a tool that receives its arguments as they arrived, and
// whose result has no budget. params only inform the client.
func NewRawTool(spec Spec, params []Param, handler func(context.Context, jsontext.Value) (Result, error)) (Tool, error) {
	spec.Timeout = cmp.Or(spec.Timeout, defaultTimeout)
	spec.Parallel = cmp.Or(spec.Parallel, defaultParallel)
	tool := Tool{Spec: spec, params: params, handle: handler}
	if spec.Name == "" || len(spec.Name) > maxToolName || strings.ContainsFunc(spec.Name, outsideToolName) {
		return Tool{}, fmt.Errorf("the name %q is not 1 to %d letters, digits, _ and -", spec.Name, maxToolName)
	}
	if spec.Effect&^ReachesOutside == 0 {
		return Tool{}, errors.New("the effect must be Reads, Writes or Destroys")
	}
	var err error
	if spec.Output != nil {
		tool.output, err = schema.Fields(reflect.TypeOf(spec.Output))
	}
	return tool, err
}

// Must returns the tool, or panics on a mistake in its declaration.
func Must(tool Tool, err error) Tool {
	if err != nil {
		panic(err)
	}
	return tool
}

func newCheckedTool[A any](spec Spec, params []Param, handler func(context.Context, A) (Result, error)) (Tool, error) {
	tool, err := NewRawTool(spec, params, func(ctx context.Context, normalized jsontext.Value) (Result, error) {
		var args A
		if err := json.Unmarshal(normalized, &args); err != nil {
			return Result{}, err
		}
		return handler(ctx, args)
	})
	if err == nil {
		tool.checker, err = schema.Compile(params)
	}
	return tool, err
}

func outsideToolName(r rune) bool {
	return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}
