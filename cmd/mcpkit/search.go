package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

func newSearchCommand() *cobra.Command {
	var source catalogSource
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "search WORD...",
		Short:             "Find tools in the catalog",
		Long:              "Find the tools that match the most of the words, best first. The exit status is 1 if none matches any.",
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("give the words to look for")
			}
			servers, err := source.load()
			if err != nil {
				return err
			}
			query := strings.Join(args, " ")
			hits := searchCatalog(servers, query)
			var rows [][]string
			for _, hit := range hits {
				rows = append(rows, []string{hit.Server, hit.Tool, firstSentence(hit.Description)})
			}
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), hits)
			} else {
				writeTable(cmd.OutOrStdout(), "SERVER\tTOOL\tDESCRIPTION", rows)
			}
			if len(hits) == 0 {
				return fmt.Errorf("no tool matches %q", query)
			}
			return err
		},
	}
	source.addFlag(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

type searchHit struct {
	Server      string `json:"server"`
	Tool        string `json:"tool"`
	Description string `json:"description"`

	// words is how many matched, and weight how near to the tool's name.
	words, weight int
}

func searchCatalog(servers []catalog.Server, query string) (hits []searchHit) {
	most := 1
	for _, server := range servers {
		for _, tool := range server.Tools {
			hit := searchHit{Server: server.Name, Tool: tool.Name, Description: tool.Description}
			places := []string{fmt.Sprint(server.Description, argumentRows("", tool.Parameters)), tool.Description, server.Name, tool.Name}
			for word := range strings.FieldsSeq(strings.ToLower(query)) {
				if len(word) > 3 {
					word = strings.TrimSuffix(word, "s")
				}
				for weight, text := range slices.Backward(places) {
					if strings.Contains(strings.ToLower(text), word) {
						hit.words, hit.weight = hit.words+1, hit.weight+weight
						break
					}
				}
			}
			hits, most = append(hits, hit), max(most, hit.words)
		}
	}
	hits = slices.DeleteFunc(hits, func(hit searchHit) bool { return hit.words < most })
	slices.SortStableFunc(hits, func(a, b searchHit) int { return cmp.Compare(b.weight, a.weight) })
	return hits
}
