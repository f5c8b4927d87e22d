package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func queriesFile(t *testing.T, text string) string {
	return filepath.Join(servertest.Tree(t, map[string]string{"q.yaml": text}), "q.yaml")
}

func TestExampleQueries(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		path, queries := makeDB(t, readFile(t, "examples/app.sql")), queriesFile(t, readFile(t, "examples/queries.yaml"))
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, program, path, "--queries", queries, "--write"))
		equal(t, strings.Count(s.Text("query_users", nil), "\n"), 10)
		equal(t, s.Text("query_users", args{"limit": "2", "offset": 1}), "id | name | email | plan\n24 | User 24 | user24@example.com | free")
		equal(t, s.Text("query_log_count", args{"days": 7, "level": "error"}), "level | lines\nerror | 7")
		equal(t, s.Text("query_log_count", args{"days": 1}), "level | lines\nerror | 1\ninfo | 8\nwarning | 1")
		s.Fails(fault.InvalidArgument, "query_log_count", args{"days": 0})
		s.Fails(fault.InvalidArgument, "query_log_count", args{"days": 1, "level": "' OR 1 --"})
		equal(t, s.Text("set_plan", args{"user_id": 1, "plan": "pro"}), "Committed: 1 row changed.\nname | plan\nUser 1 | pro")
		servertest.Contains(t, s.Text("list_tables", nil), "\n  -- One row for each event.\n  -- created_at: UTC")
		servertest.Contains(t, s.Text("describe_table", args{"table_name": "logs"}), "created_at: UTC")

		for uri, want := range map[string]string{"config://app": "theme | dark", "docs://plans": "one project", "sqlite://schema/shop": "users(id"} {
			resource, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			must(t, err)
			servertest.Contains(t, resource.Contents[0].Text, want)
		}
		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "analyze_user", Arguments: map[string]string{"user_id": "7"}})
		must(t, err)
		servertest.Contains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "Look up user 7 and")
		equal(t, serve(t, path, "--queries", queries, "--queries-only").ToolNames(), []string{"query_log_count", "query_users"})
	})
}

func TestSavedValuesKeepTheirType(t *testing.T) {
	s := serve(t, ":memory:", "--queries", queriesFile(t, `queries:
  - name: echo
    description: Echo
    sql: SELECT :day d, :code c, :share / 2 s, :on o, :none n
    parameters:
      - {name: day, type: string, default: 2024-01-05}
      - {name: code, type: string, default: 007}
      - {name: share, type: number, default: 5}
      - {name: "on", type: boolean, default: true}
      - {name: none, type: string}`))
	equal(t, s.Text("echo", nil), "d | c | s | o | n\n2024-01-05 | 007 | 2.5 | 1 | NULL")
}

func TestMistakesInTheQueriesFileNameTheirLine(t *testing.T) {
	t.Parallel()
	path := makeDB(t, shop)
	const head = "queries:\n  - name: a\n    description: d\n"
	for text, want := range map[string]string{
		head + "    sql: |\n      SELECT 1,\n        Nme\n      FROM Genre":      "line 6: no such column: Nme. Did you mean Name?",
		head + "    sql: DELETE FROM t":                                          "line 4: this statement writes",
		head + "    sql: SELECT 1; SELECT 2":                                     "line 4: a query that reads must be one",
		head + "    sql: SELECT ?":                                               "line 4: write :name",
		head + "    sql: SELECT :x":                                              `line 4: "x" is used`,
		head + "    sql: SELECT 1\n    parameters: [{name: x, type: string}]":    `line 4: the parameter "x"`,
		head + "    sql: SELECT :x\n    parameters: [{name: x, type: int}]":      "line 2: parameter x",
		head + "    sql: >\n      SELECT * FROM t -- all\n      WHERE x = 1":     "line 5: YAML joins",
		head + "    sqll: SELECT 1":                                              "line 4: unknown key",
		head + "    sql: SELECT 1\n  - {name: a, description: d, sql: SELECT 1}": "line 5: a is already on line 2",
		"queries:\n  - {name: read_query, description: d, sql: SELECT 1}":        "line 2: read_query is the name of a built-in",
		"tables:\n  - name: Genre\n    columns:\n      Nme: x":                   "line 4: Genre has no column",
		"resources:\n  - {uri: app, text: x}":                                    "line 2: \"app\" is not a fixed URI",
		"prompts:\n  - name: p\n    template: Hi {{who}}":                        `line 3: "who" is used`,
		"version: 2\n" + head:                                                    "line 1: version 2",
	} {
		servertest.Contains(t, servertest.Refused(t, servertest.Command(t, program, path, "--queries", queriesFile(t, text))), want)
	}
}

func TestEditsToTheQueriesFileApplyLive(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		one := func(name, sql string) string {
			return "queries: [{name: " + name + ", description: d, sql: " + sql + "}]"
		}
		queries := queriesFile(t, one("first", "SELECT 1 n"))
		var told atomic.Bool
		host := servertest.Host{Revision: revision, Options: mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { told.Store(true) },
		}}
		s := host.Start(t, servertest.Command(t, program, ":memory:", "--queries", queries))
		equal(t, s.Text("first", nil), "n\n1")
		writeFile(t, queries, one("second", "SELECT 2 n"))
		servertest.Eventually(t, "the new tool", func() bool { return told.Load() && slices.Contains(s.ToolNames(), "second") })
		equal(t, slices.Contains(s.ToolNames(), "first"), false)
		writeFile(t, queries, one("third", "SELECT nope"))
		servertest.Eventually(t, "the complaint", func() bool { return strings.Contains(s.Stderr.String(), "line 1: no such column: nope") })
		equal(t, s.Text("second", nil), "n\n2")
	})
}
