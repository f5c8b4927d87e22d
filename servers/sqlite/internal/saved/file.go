// Package saved reads an operator's queries file, and checks it against the
// databases. Start at [Load].
package saved

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/configfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

// A File is the content of a queries file.
type File struct {
	// Version is that of the format, which is 1 if absent.
	Version   Text       `yaml:"version"`
	Queries   []Query    `yaml:"queries"`
	Tables    []Table    `yaml:"tables"`
	Resources []Resource `yaml:"resources"`
	Prompts   []Prompt   `yaml:"prompts"`

	path  string
	notes map[tableKey][]string
}

type tableKey struct {
	db    *database.Database
	table string
}

// A Query is SQL that is offered as a tool.
type Query struct {
	Name        Text            `yaml:"name"`
	Description string          `yaml:"description"`
	Database    string          `yaml:"database"`
	SQL         Text            `yaml:"sql"`
	Parameters  []catalog.Param `yaml:"parameters"`
	Write       bool            `yaml:"write"`
	Destructive bool            `yaml:"destructive"`
}

// A Table holds notes on a table and, by name, on its columns.
type Table struct {
	Name     Text            `yaml:"name"`
	Database string          `yaml:"database"`
	Note     string          `yaml:"note"`
	Columns  map[string]Text `yaml:"columns"`
}

// A Resource is a fixed text, or the rows of a query.
type Resource struct {
	URI         Text   `yaml:"uri"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	MIMEType    string `yaml:"mime_type"`
	Text        string `yaml:"text"`
	Database    string `yaml:"database"`
	SQL         Text   `yaml:"sql"`
}

// A Prompt is a template in which {{name}} stands for a parameter.
type Prompt struct {
	Name        Text            `yaml:"name"`
	Description string          `yaml:"description"`
	Parameters  []catalog.Param `yaml:"parameters"`
	Template    Text            `yaml:"template"`

	placeholder *regexp.Regexp
}

// Text is a string that knows where in the file it starts.
type Text struct {
	Value string
	Line  int
	// literal is set for a | block, which alone keeps its line breaks.
	literal bool
}

// UnmarshalYAML takes a scalar as it is typed.
func (t *Text) UnmarshalYAML(node *yaml.Node) error {
	t.Line, t.literal = node.Line, node.Style&yaml.LiteralStyle != 0
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		t.Line++
	}
	return node.Decode(&t.Value)
}

// Load reads a queries file and prepares its SQL. An error names the line at fault.
func Load(ctx context.Context, path string, databases database.Set) (*File, error) {
	f := &File{path: path, notes: map[tableKey][]string{}}
	if err := configfile.Load(path, f); err != nil {
		return nil, err
	}
	if err := (checker{f, ctx, databases}).checkAll(); err != nil {
		return nil, err
	}
	return f, nil
}

// Errorf returns an error about a line of the file.
func (f *File) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", f.path, line, fmt.Errorf(format, args...))
}

// Notes returns the notes on a table and its columns. The file may be nil.
func (f *File) Notes(db *database.Database, table string) []string {
	if f == nil {
		return nil
	}
	return slices.Clip(f.notes[tableKey{db, strings.ToLower(table)}])
}

// Values returns a call's checked arguments as SQL values. An absent one is NULL.
func (q Query) Values(args map[string]jsontext.Value) (*database.Params, error) {
	values := make(map[string]engine.Value, len(q.Parameters))
	for _, param := range q.Parameters {
		arg := args[param.Name]
		if param.Type == catalog.Number && arg != nil && !strings.ContainsAny(string(arg), ".eE") {
			arg = append(arg.Clone(), ".0"...) // or 5 would divide as an integer
		}
		value, err := database.ValueOf(arg)
		if err != nil {
			return nil, err
		}
		values[param.Name] = value
	}
	return database.NamedParams(values), nil
}

// Fill returns the template with each placeholder replaced, in one pass.
func (p Prompt) Fill(value func(name string) string) string {
	return p.placeholder.ReplaceAllStringFunc(p.Template.Value, func(match string) string { return value(strings.Trim(match, "{} ")) })
}
