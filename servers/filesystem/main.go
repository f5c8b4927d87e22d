// Command mcp-filesystem reads, searches and changes files inside the folders
// that it is given, and can undo every change.
package main

import (
	"context"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

type settings struct {
	Dirs         []string `args:"dirs" value:"DIR" help:"The folders that may be read and written. With none, the client's roots are used"`
	ReadOnlyDirs []string `flag:"read-only-dir" value:"DIR" help:"A folder that may only be read"`
	ReadOnly     bool     `flag:"read-only" help:"Remove the tools that write"`
	safepath.Names
}

type server struct {
	settings settings
	roots    roots
}

func main() {
	s := &server{}
	common.Main(common.Server{
		Name:         "filesystem",
		Description:  "Reads, searches and edits files in the folders that you name, and can undo every change.",
		Instructions: "A relative path starts in the first allowed folder. Every change can be reverted with undo_change.",
		ExampleArgs:  []string{"~/Documents"},
		Settings:     &s.settings,
		ReadOnlyFlag: "--read-only",
		Start:        s.start,
		Tools: []common.Tool{
			s.readTextFile(), s.listDirectory(), s.listDirectoryWithSizes(), s.listAllowedDirectories(), s.searchFiles(),
		},
	})
}

func (s *server) start(_ context.Context, rt *common.Runtime) error {
	return s.roots.start(s.settings, rt)
}
