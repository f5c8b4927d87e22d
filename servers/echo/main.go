// Command mcp-echo shows whether a host, its client or a server is at fault.
//
// echo.go and session.go report what arrived, provoke.go and content.go send
// what hosts find hard, and probe.go asks the host questions.
package main

import (
	"context"
	"os"

	"github.com/mcpkit/mcpkit/pkg/common"
)

type settings struct {
	// The server only has to accept these: inspect_session shows the whole command line.
	Args []string `args:"args" value:"ARG" dialog:"false" help:"Any text, to see with inspect_session how the host passes it"`
}

func main() {
	session := &inspector{args: os.Args[1:], environ: os.Environ()}
	list := &toolList{}
	common.Main(common.Server{
		Name:        "echo",
		Description: "Shows what a host really sends, to debug its wiring.",
		Settings:    &settings{},
		Tools:       []common.Tool{echoTool(), session.tool(), delayTool(), errorTool(), bytesTool(), contentTool(), list.tool(), probeTool()},
		Resources:   echoResources(),
		Prompts:     []common.Prompt{echoPrompt()},
		Live:        true,
		Start: func(_ context.Context, rt *common.Runtime) error {
			session.remote, list.rt = rt.Remote(), rt
			return nil
		},
	})
}
