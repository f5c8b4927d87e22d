package common

import (
	"context"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// questions are those of a call in revision 2026-07-28, where a server sends no
// requests: it returns its questions, and the client calls again with answers.
type questions struct {
	answers map[string]jsontext.Value
	open    mcp.InputRequests
}

// carriedState is sealed into requestState, so that only answers to questions
// that were asked, for this tool, caller and arguments, are believed.
type carriedState struct {
	Asked   []string                  `json:"asked"`
	Answers map[string]jsontext.Value `json:"answers,omitempty"`
}

// ask decodes the client's answer into v, in either protocol era.
func (c *call) ask(ctx context.Context, key string, request mcp.InputRequest, wait time.Duration, v any) error {
	var answer jsontext.Value
	var err error
	if c.modern {
		answer, err = c.carriedAnswer(key, request)
	} else {
		answer, err = c.askNow(ctx, request, wait)
	}
	if err != nil {
		return err
	}
	if answer.Kind() != '{' || json.Unmarshal(answer, v, jsonview.Lenient) != nil {
		return malformedAnswer("the answer to " + string(request.Method) + " is malformed.")
	}
	return nil
}

// malformedAnswer is the client's fault, which the model cannot mend.
func malformedAnswer(problem string) error {
	return ProtocolError{Code: mcp.INVALID_PARAMS, Message: string(fault.InvalidArgument) + ": " + problem}
}

func (c *call) askNow(ctx context.Context, request mcp.InputRequest, wait time.Duration) (jsontext.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(c.rt.serving, cancel)() // no answer can arrive after that
	var answer any
	var err error
	switch {
	case request.Elicitation != nil:
		answer, err = c.rt.protocol.RequestElicitation(ctx, mcp.ElicitationRequest{Params: *request.Elicitation})
	case request.Sampling != nil:
		answer, err = c.rt.protocol.RequestSampling(ctx, mcp.CreateMessageRequest{CreateMessageParams: *request.Sampling}) //nolint:staticcheck // current in the handshake era
	default:
		answer, err = c.rt.protocol.RequestRoots(ctx, mcp.ListRootsRequest{})
	}
	if err != nil {
		return nil, fault.Unavailable.Errorf("the client did not answer %s: %w", request.Method, err)
	}
	return stdjson.Marshal(answer)
}

func (c *call) carriedAnswer(key string, request mcp.InputRequest) (jsontext.Value, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	q := &c.questions
	if c.finished {
		return nil, context.Canceled
	}
	if q.answers == nil {
		answers, err := c.openState()
		if err != nil {
			return nil, err
		}
		q.answers, q.open = answers, mcp.InputRequests{}
	}
	if answer, ok := q.answers[key]; ok {
		return answer, nil
	}
	q.open[key] = request
	return nil, ErrAsking
}

// openState returns the answers of all rounds so far.
func (c *call) openState() (map[string]jsontext.Value, error) {
	state := carriedState{Answers: map[string]jsontext.Value{}}
	if c.params.RequestState == "" {
		return state.Answers, nil
	}
	payload, ok := c.rt.sealer.Open(c.binding(), c.params.RequestState)
	if !ok || json.Unmarshal(payload, &state, jsonview.Lenient) != nil {
		return nil, malformedAnswer("the requestState is expired, used or not this call's. Call again without it.")
	}
	var given map[string]jsontext.Value
	_ = json.Unmarshal(c.params.InputResponses, &given, jsonview.Lenient) // what is missing is asked again
	for _, key := range state.Asked {
		if answer, ok := given[key]; ok {
			state.Answers[key] = answer
		}
	}
	return state.Answers, nil
}

// question returns the result that asks the open questions.
func (c *call) question() *mcp.CallToolResult {
	q := c.questions
	payload, _ := json.Marshal(carriedState{Asked: slices.Collect(maps.Keys(q.open)), Answers: q.answers}, jsonview.Lenient) // already JSON
	return &mcp.CallToolResult{
		ResultType:    mcp.ResultTypeInputRequired,
		InputRequests: q.open, RequestState: c.rt.sealer.Seal(c.binding(), payload),
	}
}

// binding identifies the call however the client orders and spaces its JSON.
func (c *call) binding() []byte {
	args := c.params.Arguments.Clone()
	_ = args.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false)) // else as it came
	return append([]byte(c.caller+"\x00"+c.tool.Name+"\x00"), args...)
}
