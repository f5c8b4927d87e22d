// Package repo holds the rules that span all servers.
package repo

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpkit/mcpkit"
	"github.com/mcpkit/mcpkit/internal/generated"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/configfile"
)

const module = "github.com/mcpkit/mcpkit/"

func TestGeneratedFilesMatchTheBinaries(t *testing.T) {
	files, err := generated.Files(servertest.Root(t), func(server string) string { return servertest.Binary(t, "servers/"+server) })
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(path); string(got) != string(want) {
			t.Errorf("run make catalog:\n%.2000s", udiff.Unified(path, "generated", string(got), string(want)))
		}
	}
}

func TestEveryToolSuitsEveryHost(t *testing.T) {
	var library catalog.Catalog
	if err := configfile.Decode("catalog.yaml", mcpkit.Catalog, &library); err != nil || len(library.Servers) < 5 {
		t.Fatalf("%d servers, %v", len(library.Servers), err)
	}
	snakeCase := regexp.MustCompile(`^[a-z][a-z_]{1,29}$`)
	for _, server := range library.Servers {
		for _, tool := range server.Tools {
			var problems []string
			for _, fields := range [][]catalog.Param{tool.Parameters, tool.Output} {
				schema, err := catalog.Schema(fields)
				if err != nil {
					t.Fatal(err)
				}
				problems = append(problems, catalog.Unportable(schema)...)
			}
			limit, _ := time.ParseDuration(tool.Timeout)
			for problem, found := range map[string]bool{
				"a name that is not up to 30 of a-z and _": !snakeCase.MatchString(tool.Name),
				"a description that is empty or over 2 KB": tool.Description == "" || len(tool.Description) > 2000,
				"no word on what it returns":               tool.Returns == "",
				"a time limit that is not under 50 s":      limit <= 0 || limit >= 50*time.Second,
				"an argument with no description":          slices.ContainsFunc(tool.Parameters, func(p catalog.Param) bool { return p.Description == "" }),
			} {
				if found {
					problems = append(problems, problem)
				}
			}
			if len(problems) > 0 {
				t.Errorf("%s's %s has %s", server.Name, tool.Name, strings.Join(problems, "; "))
			}
		}
	}
}

// onlyIn names the one binary that may link each heavy library.
var onlyIn = map[string]string{
	"modernc.org/sqlite":                     "servers/sqlite",
	"mvdan.cc/sh":                            "servers/shell",
	"github.com/landlock-lsm":                "servers/shell",
	"github.com/ledongthuc/pdf":              "servers/filesystem",
	"github.com/spf13/cobra":                 "cmd/mcpkit",
	"github.com/prometheus":                  "cmd/mcpkit",
	"github.com/modelcontextprotocol/go-sdk": "",
}

func TestImportsRunOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{.Name}} {{join .Deps " "}}`, "./servers/...", "./cmd/...", "./pkg/...")
	list.Dir = servertest.Root(t)
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		fields := strings.Fields(line)
		pkg, isBinary, owner := fields[0], fields[1] == "main", strings.Join(strings.Split(fields[0], "/")[:2], "/")
		for _, dep := range fields[2:] {
			if (strings.HasPrefix(dep, "servers/") || strings.HasPrefix(dep, "cmd/")) && !strings.HasPrefix(dep, owner+"/") {
				t.Errorf("%s imports %s, which is another binary's", pkg, dep)
			}
			if strings.HasPrefix(pkg, "servers/") && strings.Contains(pkg, "/internal/") && dep == "github.com/mark3labs/mcp-go/mcp" {
				t.Errorf("%s is a mechanism, yet imports MCP", pkg)
			}
			for library, binary := range onlyIn {
				if isBinary && strings.HasPrefix(dep, library) && pkg != binary {
					t.Errorf("%s links %s", pkg, dep)
				}
			}
		}
	}
}
