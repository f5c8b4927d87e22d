package repo

import (
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/test/tour"
)

func TestRepliesFitEachRevisionsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	// The validator's own check of this format refuses a variable right after "//".
	compiler.RegisterFormat(&jsonschema.Format{Name: "uri-template", Validate: func(v any) error {
		_, err := uritemplate.New(fmt.Sprint(v))
		return err
	}})
	schemas := servertest.Data(t, "mcp-schema")
	tour.Each(t, func(t *testing.T, stop tour.Stop) {
		for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
			fits := func(definition string, data []byte) {
				t.Helper()
				folder := "definitions"
				if revision >= servertest.Handshake {
					folder = "$defs"
				}
				schema, err := compiler.Compile(fmt.Sprintf("%s/%s.json#/%s/%s", schemas, revision, folder, definition))
				if err != nil {
					t.Fatal(err)
				}
				value, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(data)))
				if err := schema.Validate(value); err != nil {
					t.Errorf("%s: %.300s is no %s: %.1000v", revision, data, definition, err)
				}
			}
			server := servertest.StartRaw(t, stop.Command(t))
			// check reads up to a reply, which may be an error only if definition is "".
			check := func(definition, line string) {
				t.Helper()
				for ; ; line = server.Next() {
					fits("JSONRPCMessage", []byte(line))
					var message struct{ ID, Result jsontext.Value }
					if err := json.Unmarshal([]byte(line), &message); err != nil {
						t.Fatal(err)
					}
					if message.ID == nil {
						fits("ServerNotification", []byte(line))
						continue
					}
					if definition != "" {
						fits(definition, message.Result)
					}
					return
				}
			}

			meta := `"_meta":{"progressToken":1}`
			request := func(method string) string {
				return server.Ask(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, method, meta))
			}
			var greeting string
			if revision == servertest.Modern {
				meta = strings.Replace(servertest.ModernMeta, "{", `{"progressToken":1,`, 1)
				greeting = request("server/discover")
				check("DiscoverResult", greeting)
			} else {
				greeting = server.Initialize(revision, "{}")
				check("InitializeResult", greeting)
			}
			check("ListToolsResult", request("tools/list"))
			if strings.Contains(greeting, `"resources":`) {
				check("ListResourcesResult", request("resources/list"))
				check("ListResourceTemplatesResult", request("resources/templates/list"))
			}
			if strings.Contains(greeting, `"prompts":`) {
				check("ListPromptsResult", request("prompts/list"))
			}
			check("", server.Ask(servertest.CallLine(1, "no_such_tool", "{}", meta)))
			for _, call := range stop.Calls {
				check("CallToolResult", server.Ask(servertest.CallLine(1, call.Tool, call.JSON(), meta)))
			}
		}
	})
}
