package stdio

import (
	"bytes"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strconv"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

var replyBuffers = sync.Pool{New: func() any { return new([]byte) }}

type message struct {
	JSONRPC string                   `json:"jsonrpc"`
	ID      jsontext.Value           `json:"id,omitzero"`
	Method  string                   `json:"method,omitzero"`
	Params  Params                   `json:"params,omitzero"`
	Result  jsontext.Value           `json:"result,omitzero"`
	Error   *mcp.JSONRPCErrorDetails `json:"error,omitzero"`
}

// Params are the members of a message's params that are read here, in the same
// pass as the message: those of a tool call, and of a cancellation.
type Params struct {
	Name           jsontext.Value `json:"name"`
	ArgumentsAt    jsonview.Span  `json:"arguments"`
	Arguments      jsontext.Value `json:"-"`
	Meta           jsontext.Value `json:"_meta"`
	InputResponses jsontext.Value `json:"inputResponses"`
	RequestState   jsontext.Value `json:"requestState"`
	RequestID      jsontext.Value `json:"requestId"`
}

// accept does what must keep the order of arrival, and returns the rest of the
// frame's work, if any.
func (c *Conn) accept(next frame) (work func()) {
	switch {
	case next.refusal != "":
		c.write(errorReply(next.id, mcp.INVALID_REQUEST, next.refusal))
		return nil
	case next.data[0] == '[':
		return c.acceptBatch(next.data)
	}
	return c.acceptMessage(next.data, c.write)
}

// acceptMessage arranges for one call of respond, with nil if no reply is due.
func (c *Conn) acceptMessage(data []byte, respond func([]byte)) (work func()) {
	var m message
	if err := json.Unmarshal(data, &m, jsonview.Lenient); err != nil {
		respond(unreadable(data))
		return nil
	}
	m.Params.Arguments = m.Params.ArgumentsAt.In(data)
	hasID := m.ID.Kind() == '"' || m.ID.Kind() == '0'
	switch {
	case m.Method == "" && (m.Result != nil || m.Error != nil):
		c.deliverAnswer(&m)
		respond(nil)
	case m.Method == "":
		respond(errorReply(m.ID, mcp.INVALID_REQUEST, "Invalid request: it has no method."))
	case !hasID:
		c.noteNotification(&m)
		respond(encode(c.protocol.HandleMessage(c.ctx, data)))
	case m.Method == string(mcp.MethodInitialize):
		respond(encode(c.protocol.HandleMessage(c.ctx, data)))
	default:
		r, refusal := c.requests.begin(c.ctx, &m, len(data))
		if r == nil {
			respond(refusal)
			return nil
		}
		return func() { c.serve(r, &m, data, respond) }
	}
	return nil
}

func (c *Conn) serve(r *request, m *message, data []byte, respond func([]byte)) {
	finish := func(reply []byte) {
		defer c.requests.running.Done()
		defer r.stop()
		if !c.requests.end(r) {
			reply = nil
		}
		respond(reply)
	}
	if m.Method == string(mcp.MethodToolsCall) && m.JSONRPC == mcp.JSONRPC_VERSION && c.call(r.ctx, m.Params, func(result Result) {
		buffer, _ := replyBuffers.Get().(*[]byte)
		defer replyBuffers.Put(buffer)
		reply := append(append((*buffer)[:0], `{"jsonrpc":"2.0","id":`...), m.ID...)
		*buffer = append(result.AppendMember(append(reply, ',')), '}', '\n')
		finish((*buffer)[:len(*buffer)-1])
	}) {
		return
	}
	reply := encode(c.protocol.HandleMessage(r.ctx, data))
	c.flushNotifications()
	finish(reply)
}

// acceptBatch serves the batches that revision 2025-03-26 allows.
func (c *Conn) acceptBatch(data []byte) (work func()) {
	var members []jsontext.Value
	if err := json.Unmarshal(data, &members, jsonview.Lenient); err != nil || len(members) == 0 {
		c.write(unreadable(data))
		return nil
	}
	if len(members) > maxOpenRequests {
		c.write(errorReply(nil, mcp.INVALID_REQUEST, "too_large: the batch is over the limit of "+strconv.Itoa(maxOpenRequests)+" messages."))
		return nil
	}
	var pending sync.WaitGroup
	replies := make([][]byte, len(members))
	pending.Add(len(members))
	held := c.requests.hold()
	for i, member := range members {
		if work := c.acceptMessage(member, func(reply []byte) { replies[i] = bytes.Clone(reply); pending.Done() }); work != nil {
			go work()
		}
	}
	return func() {
		if held {
			defer c.requests.running.Done()
		}
		pending.Wait()
		var joined []byte
		for _, reply := range replies {
			if len(reply) > 0 {
				joined = append(append(joined, ','), reply...)
			}
		}
		if len(joined) > 0 {
			joined[0] = '['
			c.write(append(joined, ']'))
		}
	}
}

func (c *Conn) noteNotification(m *message) {
	switch m.Method {
	case string(mcp.MethodNotificationCancelled):
		c.requests.cancel(m.Params.RequestID)
	case mcp.MethodNotificationRootsListChanged:
		c.rootsVersion.Add(1)
	}
}

func unreadable(data []byte) []byte {
	if jsontext.Value(data).IsValid(jsonview.Lenient) {
		var only struct {
			ID jsontext.Value `json:"id"`
		}
		_ = json.Unmarshal(data, &only, jsonview.Lenient) // else the reply has no id
		return errorReply(only.ID, mcp.INVALID_REQUEST, "Invalid request: the JSON is not a JSON-RPC message.")
	}
	return errorReply(nil, mcp.PARSE_ERROR, "Parse error: the line is not JSON. Send one message on each line.")
}

func errorReply(id jsontext.Value, code int, text string) []byte {
	if id.Kind() != '"' && id.Kind() != '0' {
		id = jsontext.Value("null")
	}
	reply, _ := json.Marshal(message{JSONRPC: mcp.JSONRPC_VERSION, ID: id, Error: &mcp.JSONRPCErrorDetails{Code: code, Message: text}}, jsonview.Lenient)
	return reply
}

// encode uses encoding/json, for which mcp-go's types are written.
func encode(v any) []byte {
	if v == nil {
		return nil
	}
	data, err := stdjson.Marshal(v)
	if response, ok := v.(mcp.JSONRPCResponse); ok && err != nil {
		return errorReply(encode(response.ID), mcp.INTERNAL_ERROR, "Cannot encode the result: "+err.Error())
	}
	return data
}
