package main

import (
	"context"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

type countWordsArgs struct {
	Text string `json:"text" desc:"The text to count"`
}

func countWordsTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "count_words",
		Description: "Count the words in a text.",
		Returns:     "The number of words.",
		Effect:      common.Reads,
	}, countWords)
}

func countWords(_ context.Context, args countWordsArgs) (common.Result, error) {
	words := strings.Fields(args.Text)
	if len(words) == 0 {
		return common.Result{}, fault.InvalidArgument.Errorf("the text is blank").Hint("Give at least one word")
	}
	return common.Textf("%d", len(words)), nil
}
