package client

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// maxPages stops a server whose cursors never end.
const maxPages = 1000

// A List is one kind of thing that a server offers, by its member in a result.
type List string

// The lists of a server.
const (
	Tools     List = "tools"
	Prompts   List = "prompts"
	Resources List = "resources"
	Templates List = "resourceTemplates"
)

// List returns each definition on all pages of a list, as the server sent it.
// A list that the server does not offer is empty.
func (c *Client) List(ctx context.Context, list List) ([]jsontext.Value, error) {
	method, can := string(list)+"/list", c.Server.Capabilities
	if list == Templates {
		method = string(mcp.MethodResourcesTemplatesList)
	}
	if map[List]*Capability{Tools: can.Tools, Prompts: can.Prompts, Resources: can.Resources, Templates: can.Resources}[list] == nil {
		return nil, nil
	}
	var all []jsontext.Value
	var params jsontext.Value
	for range maxPages {
		result, err := c.Do(ctx, Request{Method: method, Params: params})
		if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == mcp.METHOD_NOT_FOUND && list != Tools {
			return all, nil // many servers with resources have no templates, or only those
		} else if err != nil {
			return nil, err
		}
		var page map[List]jsontext.Value
		var items []jsontext.Value
		if json.Unmarshal(result, &page, jsonview.Lenient) != nil || json.Unmarshal(page[list], &items, jsonview.Lenient) != nil {
			return nil, fmt.Errorf("the server's answer to %s has no list of %s", method, list)
		}
		if all = append(all, items...); len(all) > maxItems {
			return nil, fmt.Errorf("the server has over %d %s", maxItems, list)
		}
		cursor := page["nextCursor"]
		if cursor.Kind() != '"' || len(cursor) == len(`""`) {
			if remote, ok := c.link.(*httpLink); ok && list == Tools {
				remote.learnHeaders(all)
			}
			return all, nil
		}
		params = fmt.Appendf(nil, `{"cursor":%s}`, cursor)
	}
	return nil, fmt.Errorf("the server's answer to %s goes on past %d pages", method, maxPages)
}

// A Tool is the part of a tool's definition that mcpkit reads.
type Tool struct {
	Name         string         `json:"name"`
	Description  string         `json:"description"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema"`
}

// ListAs returns a list with each definition decoded, for instance as a [Tool].
func (c *Client) ListAs[T any](ctx context.Context, list List) ([]T, error) {
	definitions, err := c.List(ctx, list)
	items := make([]T, len(definitions))
	for i, definition := range definitions {
		if json.Unmarshal(definition, &items[i], jsonview.Lenient) != nil {
			return nil, fmt.Errorf("item %d of the server's %s is malformed", i+1, list)
		}
	}
	return items, err
}
