package common

import (
	"context"
	"encoding/json/jsontext"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A ProtocolError returned by a handler is sent as a JSON-RPC error. Hosts may
// not show it to the model, so an ordinary failure uses package fault.
type ProtocolError struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (e ProtocolError) Error() string { return e.Message }

// JSONRPCError returns the error in mcp-go's form.
func (e ProtocolError) JSONRPCError() mcp.JSONRPCError {
	details := mcp.JSONRPCErrorDetails{Code: e.Code, Message: e.Message}
	if e.Data != nil {
		details.Data = e.Data
	}
	return mcp.JSONRPCError{Error: details}
}

// asProtocolError words the failure of a request that has no error result.
func asProtocolError(ctx context.Context, err error) ProtocolError {
	if given, ok := errors.AsType[ProtocolError](err); ok {
		return given
	}
	code := mcp.INVALID_PARAMS
	switch kind := fault.CodeOf(err); {
	case kind == fault.NotFound && !server.IsModernRequest(ctx):
		code = mcp.RESOURCE_NOT_FOUND
	case kind == fault.Internal || kind == fault.Unavailable || kind == fault.Timeout:
		code = mcp.INTERNAL_ERROR
	}
	return ProtocolError{Code: code, Message: fault.Text(err)}
}
