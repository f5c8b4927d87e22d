package common

import (
	"context"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/internal/jsonview"
	"github.com/mcpkit/mcpkit/pkg/common/internal/httpserve"
	"github.com/mcpkit/mcpkit/pkg/common/internal/stdio"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// callParams are the params of a tools/call request.
type callParams struct {
	Arguments, Meta, InputResponses jsontext.Value
	RequestState                    string
}

// requestMeta is what the pipeline reads from a request's _meta.
type requestMeta struct {
	ProgressToken jsontext.Value `json:"progressToken"`
	Revision      string         `json:"io.modelcontextprotocol/protocolVersion"`
	Client        jsontext.Value `json:"io.modelcontextprotocol/clientInfo"`
	Capabilities  jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
}

func (rt *Runtime) newCall(tool *servedTool, params callParams) (*call, error) {
	c := &call{rt: rt, tool: tool, params: params}
	if len(params.Meta) == 0 {
		return c, nil
	}
	err := json.Unmarshal(params.Meta, &c.meta, jsonview.Lenient)
	c.modern = mcp.IsModernProtocol(c.meta.Revision)
	return c, err
}

// callDirect takes a well-formed call from stdio straight to the pipeline.
// mcp-go has the right refusal for any other.
func (rt *Runtime) callDirect(ctx context.Context, given stdio.Params, reply func(stdio.Result)) bool {
	name, err := jsontext.AppendUnquote(nil, given.Name)
	if err != nil {
		return false
	}
	params := callParams{Arguments: given.Arguments, Meta: given.Meta, InputResponses: given.InputResponses}
	if given.RequestState != nil {
		state, _ := jsontext.AppendUnquote(nil, given.RequestState) // else it counts as none
		params.RequestState = string(state)
	}
	tool := (*rt.offered.Load())[string(name)]
	c, err := rt.newCall(tool, params)
	if err != nil || c.modern && (!mcp.IsValidProtocolVersion(c.meta.Revision) || c.meta.Capabilities.Kind() != '{') {
		return false
	}
	if tool == nil || tool.Unlisted {
		reply(failed(ProtocolError{Code: mcp.INVALID_PARAMS, Message: fault.Text(rt.noSuchTool(ctx, string(name)))}))
		return true
	}
	c.run(ctx, func(o *outcome) {
		if c.modern {
			o.serverInfo = rt.serverInfo
		}
		reply(o)
	})
	return true
}

// protocolHandler takes a call from mcp-go to the pipeline.
func (rt *Runtime) protocolHandler(tool *servedTool) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		params := callParams{Arguments: request.Params.RawArguments, RequestState: request.Params.RequestState}
		// Both were decoded from JSON, so they encode.
		if request.Params.Meta != nil {
			params.Meta, _ = stdjson.Marshal(request.Params.Meta)
		}
		if request.Params.InputResponses != nil {
			params.InputResponses, _ = stdjson.Marshal(request.Params.InputResponses)
		}
		o, err := rt.await(ctx, tool, params)
		if err != nil {
			return nil, err
		}
		return o.protocolForm()
	}
}

// await runs a call and returns its outcome, even if the handler never returns.
func (rt *Runtime) await(ctx context.Context, tool *servedTool, params callParams) (*outcome, error) {
	c, err := rt.newCall(tool, params)
	if err != nil {
		return nil, err
	}
	rt.awaited.Add(1)
	defer rt.awaited.Add(-1)
	outcomes := make(chan *outcome, 1)
	go c.run(ctx, func(o *outcome) { outcomes <- o })
	return <-outcomes, nil
}

// notify sends a notification to the client that made the request in ctx.
func (rt *Runtime) notify(ctx context.Context, method string, fields map[string]any) {
	notification := mcp.JSONRPCNotification{
		JSONRPC: mcp.JSONRPC_VERSION,
		Method:  method, Params: mcp.NotificationParams{AdditionalFields: fields},
	}
	if id := server.SubscriptionIDFromContext(ctx); id != nil {
		notification.Params.Meta = map[string]any{mcp.MetaKeySubscriptionID: id}
	}
	if conn, ok := server.ClientSessionFromContext(ctx).(*stdio.Conn); ok {
		conn.Notify(notification)
	} else if err := httpserve.Notify(ctx, rt.protocol, notification); err != nil {
		rt.Log.Debug("notification not sent", "method", method, "error", err)
	}
}
