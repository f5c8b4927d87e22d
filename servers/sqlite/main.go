// Command mcp-sqlite answers questions of SQLite databases and CSV files.
//
// Each tool is declared beside its handler. The mechanisms are under internal;
// start at package database.
package main

import (
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

type settings struct {
	Paths       []string    `args:"databases" value:"FILE" help:"SQLite databases, CSV and TSV files, or :memory:"`
	DBPaths     []string    `flag:"db-path" value:"FILE" dialog:"false" help:"The same as a FILE argument"`
	Write       bool        `flag:"write" help:"Allow changes to the databases"`
	Create      bool        `flag:"create" help:"Create a database that does not exist"`
	Files       []string    `flag:"files" value:"DIR" help:"A folder for exports, backups and imports"`
	Encoding    string      `flag:"encoding" value:"NAME" help:"Encoding of CSV files that are not UTF-8, such as windows-1252 or gbk"`
	Queries     string      `flag:"queries" value:"FILE" own:"true" help:"YAML file of saved queries, notes, resources and prompts"`
	QueriesOnly bool        `flag:"queries-only" help:"Offer only the saved queries as tools"`
	MaxHeap     common.Size `flag:"max-heap" default:"512MiB" help:"Most memory that SQLite may use for all calls together"`
	MaxValue    common.Size `flag:"max-value" default:"64MiB" help:"Largest text, blob or row"`
	safepath.Names
}

func main() {
	s := &server{}
	common.Main(common.Server{
		Name:        "sqlite",
		Description: "Answers questions of SQLite databases and CSV files, read-only unless told otherwise.",
		ExampleArgs: []string{"/path/to/data.db"},
		Settings:    &s.settings,
		Tools:       s.tools(),
		Live:        true,
		Start:       s.start,
		Stop:        s.stop,
	})
}

func (s *server) tools() []common.Tool {
	return []common.Tool{
		s.readQueryTool(), s.listTablesTool(), s.describeTableTool(), s.profileTableTool(), s.explainQueryTool(),
		s.writeQueryTool(), s.exportQueryTool(), s.backupDatabaseTool(), s.importCSVTool(),
	}
}
