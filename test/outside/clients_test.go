//go:build slow

package outside

import (
	_ "embed"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
	"github.com/mcpkit/mcpkit/test/tour"
)

//go:embed client.mjs
var clientScript string

func TestInspectorFindsEverySchemaPortable(t *testing.T) {
	inspector := filepath.Join(tour.NodeModules(t, "inspector"), ".bin", "mcp-inspector")
	tour.Each(t, func(t *testing.T, stop tour.Stop) {
		server := stop.Command(t)
		cmd := exec.Command(inspector, slices.Concat([]string{"--cli"}, server.Args, []string{"--", "--method", "tools/list", "--strict"})...)
		var stderr strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = server.Dir, slices.Concat(server.Env, []string{"MCP_INSPECTOR_SECRET_STORE=memory"}), &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Errorf("%v: %s", err, &stderr)
		}
		servertest.Contains(t, string(out), `"`+stop.Calls[0].Tool+`"`)
		servertest.Lacks(t, strings.ToLower(stderr.String()), "warning", "error")
	})
}

// A job is the argument of client.mjs.
type job struct {
	Modern  bool        `json:"modern"`
	Command []string    `json:"command,omitempty"`
	URL     string      `json:"url,omitempty"`
	Token   string      `json:"token,omitempty"`
	Calls   []tour.Call `json:"calls"`
}

func TestTypeScriptClient(t *testing.T) {
	tokens, secrets := servertest.TokenFile(t, tokenfile.Token{Name: "client"})
	tour.Each(t, func(t *testing.T, stop tour.Stop) {
		url := servertest.Listen(t, stop.Command(t, "--token-file", tokens)).URL
		for _, j := range []job{
			{Command: stop.Command(t).Args},
			{Command: stop.Command(t).Args, Modern: true},
			{URL: url + "/mcp"},
			{URL: url + "/mcp", Modern: true},
			{URL: url + "/sse"},
		} {
			j.Calls, j.Token = stop.Calls, secrets["client"]
			argument, _ := json.Marshal(j)
			cmd := exec.Command(servertest.Program(t, "node"), "--input-type=module", "--eval", clientScript, string(argument))
			var stderr strings.Builder
			cmd.Dir, cmd.Env, cmd.Stderr = tour.NodeModules(t, "client"), servertest.Env(t.TempDir()), &stderr
			out, err := cmd.Output()
			var got struct {
				Revision string
				Texts    []string
			}
			if err != nil || json.Unmarshal(out, &got) != nil || len(got.Texts) != len(stop.Calls) || j.Modern != (got.Revision == servertest.Modern) {
				t.Fatalf("%s, modern %v: %v\n%.1000s\n%s", j.URL, j.Modern, err, out, &stderr)
			}
			for i, call := range stop.Calls {
				servertest.Contains(t, got.Texts[i], call.Want)
			}
		}
	})
}
