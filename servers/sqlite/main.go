// Command mcp-sqlite answers questions of SQLite databases and CSV files.
//
// Each tool is declared beside its handler. The mechanisms are under internal;
// start at package database.
package main

import (
	"github.com/mcpkit/mcpkit/pkg/common"
)

type settings struct {
	Paths    []string    `args:"databases" value:"FILE" help:"SQLite databases, CSV and TSV files, or :memory:"`
	DBPaths  []string    `flag:"db-path" value:"FILE" help:"The same as a FILE argument"`
	MaxHeap  common.Size `flag:"max-heap" default:"512MiB" help:"Most memory that SQLite may use for all calls together"`
	MaxValue common.Size `flag:"max-value" default:"64MiB" help:"Largest text, blob or row"`
}

func main() {
	s := &server{}
	common.Main(common.Server{
		Name:        "sqlite",
		Description: "Answers questions of SQLite databases and CSV files, read-only unless told otherwise.",
		ExampleArgs: []string{"/path/to/data.db"},
		Settings:    &s.settings,
		Tools:       []common.Tool{s.readQueryTool(), s.listTablesTool(), s.describeTableTool()},
		Start:       s.start,
		Stop:        s.stop,
	})
}
