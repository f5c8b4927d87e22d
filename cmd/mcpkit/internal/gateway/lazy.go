package gateway

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// matchesShown is how many tools one search describes in full.
const matchesShown = 8

type searchArgs struct {
	Query  string `json:"query,omitempty" max:"1000" desc:"Words for what you want to do, or a tool's name. Leave out to list all names"`
	Offset int    `json:"offset" default:"0" min:"0" desc:"Matches to skip"`
}

type callArgs struct {
	Name      string      `json:"name" desc:"The tool's name, from search_tools"`
	Arguments common.JSON `json:"arguments,omitempty" desc:"A JSON object that fits the tool's schema"`
}

func lazyTools() []common.Tool {
	return []common.Tool{
		common.NewTool(common.Spec{
			Name:        "search_tools",
			Description: "Find tools in this library. Returns the best matches with their input schemas, for call_tool.",
			Returns:     "Each match's name, description and input schema.",
			Effect:      common.Reads,
			EnabledBy:   []string{"--lazy"},
			Forwards:    true,
		}, searchTools),
		common.NewTool(common.Spec{
			Name:        "call_tool",
			Description: "Call a tool that search_tools found.",
			Returns:     "That tool's result, unaltered.",
			Effect:      common.Destroys | common.ReachesOutside,
			EnabledBy:   []string{"--lazy"},
			Forwards:    true,
			// The tool that is called has its own limits.
			Timeout:  24 * time.Hour,
			Parallel: 4096,
		}, func(ctx context.Context, args callArgs) (common.Result, error) {
			arguments := jsontext.Value(cmp.Or(args.Arguments, "{}"))
			if !arguments.IsValid() || arguments.Kind() != '{' {
				return common.Result{}, fault.InvalidArgument.Errorf("arguments must be a JSON object").Hint(`Write it as {"name": "value"}`)
			}
			return common.Forward(ctx, args.Name, arguments)
		}),
	}
}

func searchTools(ctx context.Context, args searchArgs) (common.Result, error) {
	all := common.Forwardable(ctx)
	matches, shown := all, len(all)
	render := func(tool common.Listing) string { return tool.Name }
	if strings.TrimSpace(args.Query) != "" {
		matches, shown = rank(all, args.Query), matchesShown
		render = func(tool common.Listing) string {
			return fmt.Sprintf("%s: %s\n%s\n", tool.Name, strings.TrimSpace(tool.Description), tool.InputSchema)
		}
	}
	if args.Offset >= len(matches) {
		return common.Textf("%d of %d tools match. The servers are: %s. Try other words, or no query to list all names.",
			len(matches), len(all), strings.Join(serversOf(all), ", ")), nil
	}
	page := common.NewPage(common.Budget(ctx))
	for i, tool := range matches[args.Offset:] {
		if i < shown && page.Add(render(tool)) {
			continue
		}
		if i > 0 {
			page.Note("more: %d match; call again with offset=%d", len(matches), args.Offset+i)
			break
		}
		page.Add(tool.Name + ": its definition is over --max-result-bytes")
	}
	return page.Result(), nil
}

// rank returns the tools that hold words of the query, best first. A word
// counts for more in a name, and the fewer tools have it.
func rank(tools []common.Listing, query string) []common.Listing {
	if i := slices.IndexFunc(tools, func(t common.Listing) bool { return t.Name == strings.TrimSpace(query) }); i >= 0 {
		return tools[i : i+1]
	}
	scores := map[string]float64{}
	for _, word := range strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > len("its") {
			word = strings.TrimSuffix(word, "s")
		}
		weights := map[string]float64{}
		for _, tool := range tools {
			if len(word) > 1 && strings.Contains(strings.ToLower(tool.Name), word) {
				weights[tool.Name] = 3
			} else if len(word) > 1 && strings.Contains(strings.ToLower(tool.Description), word) {
				weights[tool.Name] = 1
			}
		}
		for name, weight := range weights {
			scores[name] += weight * math.Log(1+float64(len(tools))/float64(len(weights)))
		}
	}
	matches := slices.DeleteFunc(slices.Clone(tools), func(t common.Listing) bool { return scores[t.Name] == 0 })
	slices.SortStableFunc(matches, func(a, b common.Listing) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return matches
}

func serversOf(tools []common.Listing) []string {
	servers := map[string]bool{}
	for _, tool := range tools {
		server, _, _ := strings.Cut(tool.Name, separator)
		servers[server] = true
	}
	return slices.Sorted(maps.Keys(servers))
}
