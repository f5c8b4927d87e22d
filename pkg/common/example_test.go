package common_test

import (
	"context"
	"os"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
)

type shoutArgs struct {
	Text  string `json:"text" desc:"What to shout"`
	Times int    `json:"times" default:"1" min:"1" max:"5" desc:"How often"`
}

func shout(_ context.Context, args shoutArgs) (common.Result, error) {
	return common.Text(strings.Repeat(strings.ToUpper(args.Text)+"!", args.Times)), nil
}

// A whole server. Its main function would be common.Main(server).
func Example() {
	server := common.Server{
		Name:        "shout",
		Description: "Shouts.",
		Tools: []common.Tool{common.NewTool(common.Spec{
			Name:        "shout_text",
			Description: "Repeat text in capitals.",
			Returns:     "The shout.",
			Effect:      common.Reads,
		}, shout)},
	}

	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shout_text","arguments":{"text":"hi","times":"2"}}}`
	common.Process{Args: []string{"--log-level=error"}, Stdin: strings.NewReader(call), Stdout: os.Stdout, Stderr: os.Stderr}.Run(server)
	// Output: {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"HI!HI!"}]}}
}
