// Command mcp-echo shows whether a host, its client or a server is at fault.
package main

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common"
)

func main() {
	common.Main(common.Server{
		Name:        "echo",
		Description: "Shows what a host really sends, to debug its wiring.",
		Tools: []common.Tool{common.Must(common.NewRawTool(common.Spec{
			Name:        "echo",
			Description: "Return the arguments exactly as they arrived, unknown ones too. Use it to check that calls reach a server intact.",
			Returns:     "The arguments' JSON.",
			Effect:      common.Reads,
		}, []common.Param{{Name: "message", Type: catalog.String, Description: "Any text"}}, echo))},
	})
}

func echo(_ context.Context, args jsontext.Value) (common.Result, error) {
	return common.Text(string(args)), nil
}
