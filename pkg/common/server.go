// Package common is what the author of an MCP server uses. Declare tools with
// [NewTool], list them in a [Server] and pass that to [Main].
//
// Every call takes one path: recover, coerce, defaults, validate, confirm,
// deadline, handler, budget, audit. A handler returns a [Result], or an error
// from package fault. Through its context it reaches [Budget], [Progress],
// [Audit], [Caller], [Client] and the ways to ask the client, such as [Elicit].
package common

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common/internal/settings"
)

// A Server declares one binary. --describe prints it without calling Start.
type Server struct {
	// Name is the binary's name without "mcp-".
	Name string
	// Command is what starts the server, if that is not mcp-<Name>.
	Command     string
	Description string
	// Instructions tell the model what no single tool's description does.
	Instructions string
	Needs        Needs
	// ExampleArgs are the arguments in the example host config.
	ExampleArgs []string

	// Settings points to a struct that is filled before Start. Each tagged
	// field, embedded ones too, is a flag and a variable MCP_<SERVER>_<FLAG>.
	// Its type is string, []string, bool, int, time.Duration or [Size].
	//
	//	flag:"name"    the flag; or args:"name" for the positional arguments
	//	help:"..."     its line in --help and the catalog
	//	value:"DIR"    its placeholder; DIR and FILE mark paths, where ~ expands
	//	default:"30s"  its value when not given
	//	enum:"a|b"     its only values
	//	min:"0"        a size that may be 0
	//	secret:"true"  never to be shown
	//	dialog:"false" not offered in a bundle's dialog
	//	own:"true"     a file of the server's own; see [Runtime.OwnFiles]
	Settings any
	// ReadOnlyFlag names a flag, such as "--read-only", that removes every tool
	// that writes.
	ReadOnlyFlag string

	Tools     []Tool
	Resources []Resource
	Prompts   []Prompt
	// Live says that tools, resources or prompts can change while serving.
	Live bool
	// Subscribe, if set, lets clients subscribe to resources. It returns at
	// once, and then calls changed for each change to uri until ctx ends.
	Subscribe func(ctx context.Context, uri string, changed func()) error

	// Start checks the settings and does nothing slow. Its error should name
	// the fix: it becomes one line on stderr, and exit status 2. ctx ends when
	// the server stops.
	Start func(ctx context.Context, rt *Runtime) error
	// Stop runs after the last call if Start succeeded, and ends any children.
	Stop func()

	// Few servers need the rest.

	// MayOffer, if set, vouches for a tool that a flag names and that does not
	// exist yet when Start returns.
	MayOffer func(tool string) bool
	// Observe, if set, hears of each tool call as it ends.
	Observe func(tool string, failed bool, took time.Duration)
	// Routes are further HTTP handlers, each served at /<key> behind a token.
	Routes map[string]http.Handler
	// Protocol holds mcp-go options for what this package does not cover.
	Protocol []server.ServerOption
}

// Needs lists the network hosts and programs that a server uses.
type Needs = catalog.Needs

// A Size is a number of bytes. As a setting it is written 4096, 32KiB or 1GB.
type Size = settings.Size

// ParseDuration reads a duration as a setting is written: 500ms, 30s, 14d or 30.
func ParseDuration(text string) (time.Duration, error) { return settings.ParseDuration(text) }

// Main runs the server as the process's command line says, and exits.
func Main(server Server) {
	p := Process{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Stdout = os.Stderr // a stray print must not reach the protocol stream
	os.Exit(p.Run(server))
}
