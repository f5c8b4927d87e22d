// Command mcp-starter is an MCP server. Each group of tools has a file here.
package main

import "github.com/mcpkit/mcpkit/pkg/common"

func main() {
	common.Main(common.Server{
		Name:        "starter",
		Description: "Counts words.",
		Tools:       []common.Tool{countWordsTool()},
	})
}
