package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestCommandLine(t *testing.T) {
	bin := filepath.Dir(servertest.Binary(t, program))
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		return nil
	}})
}

func TestFlagsAddTools(t *testing.T) {
	dir := t.TempDir()
	reading := []string{"describe_table", "explain_query", "list_tables", "profile_table", "read_query"}
	equal(t, serve(t, ":memory:").ToolNames(), reading)
	equal(t, serve(t, ":memory:", "--write").ToolNames(), append(reading, "write_query"))
	equal(t, serve(t, ":memory:", "--files", dir).ToolNames(),
		[]string{"backup_database", "describe_table", "explain_query", "export_query", "list_tables", "profile_table", "read_query"})
}
