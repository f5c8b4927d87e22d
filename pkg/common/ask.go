package common

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// answerTime is how long a person has to answer a question.
	answerTime = 5 * time.Minute
	// rootsTime is how long a client has to list its roots.
	rootsTime = 5 * time.Second
	// maxConfirmValue is how much of one argument a confirmation shows.
	maxConfirmValue = 2000
)

// ErrAsking is the error of [Elicit], [Sample] and [Roots] when a client of
// revision 2026-07-28 has yet to answer. Return it from the handler: the client
// answers and the handler runs again from the start, so ask before acting.
// Questions asked before returning it go to the client together.
var ErrAsking = errors.New("the client must answer first")

// An Answer is the user's reply to [Elicit].
type Answer struct {
	// Action is accept, decline or cancel.
	Action string `json:"action"`
	// Content is an object with the fields asked for, if the user accepted.
	Content jsontext.Value `json:"content,omitzero"`
}

// Elicit shows the user a message, and a form with the fields. key tells the
// questions of one call apart.
func Elicit(ctx context.Context, key, message string, fields ...Param) (answer Answer, err error) {
	if can := Client(ctx).Capabilities.Elicitation; can == nil || can.Form == nil && can.URL != nil {
		return answer, undeclared("elicitation")
	}
	form, err := catalog.Schema(fields)
	if err != nil {
		return answer, err
	}
	request := mcp.NewElicitationInputRequest(mcp.ElicitationParams{Message: message, RequestedSchema: jsontext.Value(form)})
	err = callFrom(ctx).ask(ctx, key, request, answerTime, &answer)
	return answer, err
}

// Sample has the host's model answer a prompt, and returns the answer's text.
func Sample(ctx context.Context, key, prompt string, maxTokens int) (string, error) {
	if Client(ctx).Capabilities.Sampling == nil {
		return "", undeclared("sampling")
	}
	request := mcp.NewSamplingInputRequest(mcp.CreateMessageParams{
		Messages:  []mcp.SamplingMessage{{Role: mcp.RoleUser, Content: mcp.NewTextContent(prompt)}},
		MaxTokens: maxTokens,
	})
	var answer struct {
		Content jsontext.Value `json:"content"`
	}
	if err := callFrom(ctx).ask(ctx, key, request, answerTime, &answer); err != nil {
		return "", err
	}
	if answer.Content.Kind() == '{' {
		answer.Content = fmt.Appendf(nil, "[%s]", answer.Content)
	}
	var blocks []struct {
		Text string `json:"text"`
	}
	err := json.Unmarshal(answer.Content, &blocks)
	var text strings.Builder
	for _, block := range blocks {
		text.WriteString(block.Text)
	}
	return text.String(), err
}

// Roots returns the URIs of the folders that the client offers.
func Roots(ctx context.Context) ([]string, error) {
	if Client(ctx).Capabilities.Roots == nil {
		return nil, undeclared("roots")
	}
	var answer struct {
		Roots []struct {
			URI string `json:"uri"`
		} `json:"roots"`
	}
	err := callFrom(ctx).ask(ctx, "roots", mcp.NewRootsInputRequest(), rootsTime, &answer)
	uris := make([]string, len(answer.Roots))
	for i, root := range answer.Roots {
		uris[i] = root.URI
	}
	return uris, err
}

func undeclared(capability string) error {
	return fault.Unavailable.Errorf("the client did not declare %s", capability)
}

// confirm has the user approve a call.
func confirm(ctx context.Context, tool string, args jsontext.Value) error {
	answer, err := Elicit(ctx, "confirm", "Allow "+tool+"?"+listArguments(args))
	switch {
	case errors.Is(err, ErrAsking):
		return err
	case err != nil:
		return fault.Denied.Errorf("%s needs the user's approval, and asking failed: %w", tool, err).
			Hint("Use a host that supports elicitation, or have the operator remove --confirm")
	case answer.Action != string(mcp.ElicitationResponseActionAccept):
		return fault.Denied.Errorf("the user did not approve this call of %s", tool).Hint("Ask what they want instead")
	}
	return nil
}

// listArguments shortens each value alone, so a long one cannot hide another.
func listArguments(args jsontext.Value) string {
	if args.Kind() != '{' {
		return fmt.Sprintf("\n%.*s", maxConfirmValue, string(args))
	}
	var list strings.Builder
	_ = jsonview.Each(args, func(name, value jsontext.Value) bool { // the transport has checked the syntax
		shown := fmt.Sprintf("%.*s", maxConfirmValue, string(value))
		fmt.Fprintf(&list, "\n%s: %s", name[1:len(name)-1], shown)
		if hidden := len(value) - len(shown); hidden > 0 {
			fmt.Fprintf(&list, " [and %d more bytes]", hidden)
		}
		return true
	}, jsonview.Lenient)
	return list.String()
}
