package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/search"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

// shownLineBytes is how much of a long line a search shows.
const shownLineBytes = 400

type searchContentArgs struct {
	Path           string `json:"path" desc:"A folder or file"`
	Pattern        string `json:"pattern" min:"1" max:"4096" desc:"Text within a line"`
	Regex          bool   `json:"regex,omitempty" desc:"pattern is RE2"`
	IgnoreCase     bool   `json:"ignore_case,omitempty" desc:"Any letter case"`
	Glob           string `json:"glob,omitempty" desc:"Only such files, as *.{go,md} or src/**"`
	Context        int    `json:"context,omitempty" min:"0" max:"100" desc:"Lines around each match"`
	FilesOnly      bool   `json:"files_only,omitempty" desc:"Only the paths"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" desc:"Also git-ignored paths"`
	Offset         int    `json:"offset,omitempty" min:"0" desc:"Results to skip"`
}

func (s *server) searchContent() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "search_content",
		Description: "Find text in text files (not PDF or Office), like grep. Gives path:line:text.",
		Returns:     "path:line:text for each match and path-line-text for context, in a stable order, then what was skipped.",
		Effect:      common.Reads,
		Parallel:    parallelWalks,
	}, func(ctx context.Context, args searchContentArgs) (common.Result, error) {
		start, err := s.resolve(ctx, args.Path, safepath.Read)
		if err != nil {
			return common.Result{}, err
		}
		query, err := search.Compile(args.Pattern, args.Regex, args.IgnoreCase)
		if err != nil {
			return common.Result{}, err
		}
		page := matchPage{resultPage: newResultPage(ctx, args.Offset), query: query, args: args}
		outcome, err := s.eachHit(ctx, start, args.Glob, args.IncludeIgnored, query, func(hit search.Hit) (bool, error) {
			err := page.addFile(ctx, start.Guard(), hit)
			return !page.more, err
		})
		return page.finish("No matches found"+whyNone(outcome, args.Glob, args.Pattern, args.Regex), outcome.Skipped, err)
	})
}

// whyNone follows the news that a pattern found nothing.
func whyNone(outcome search.Outcome, glob, pattern string, isRegex bool) string {
	switch {
	case glob != "" && !outcome.MetFile:
		return ". No file matches the glob" + slashHint(glob)
	case !isRegex && strings.ContainsAny(pattern, `|\*^$[`):
		return ". The pattern was taken as plain text; set regex=true for a regular expression"
	}
	return ""
}

// eachHit visits the files in a folder that may match, or the one file that is
// named. In a folder, a file that visit fails on is counted as skipped.
func (s *server) eachHit(ctx context.Context, start safepath.Path, pattern string, includeIgnored bool, query *search.Query,
	visit func(search.Hit) (goOn bool, err error),
) (search.Outcome, error) {
	if start.Info != nil && !start.Info.IsDir() {
		_, err := visit(search.Hit{Path: start.Real})
		if errors.Is(err, text.ErrBinary) {
			err = fault.InvalidArgument.Errorf("%s is not text", start.Real).Hint("read_text_file gives the text of a PDF, docx or xlsx")
		}
		return search.Outcome{MetFile: true}, err
	}
	glob, err := walk.NewGlob(pattern, start.Real)
	if err != nil {
		return search.Outcome{}, err
	}
	var failed []error
	options := walk.Options{IncludeIgnored: includeIgnored, Exclude: glob.Excludes()}
	outcome, err := search.Search{Options: options, Query: query, Glob: glob, Index: s.index}.
		Files(ctx, start, func(hit search.Hit) bool {
			goOn, err := visit(hit)
			if err != nil && ctx.Err() == nil && !errors.Is(err, text.ErrBinary) {
				failed = append(failed, err)
			}
			return goOn && ctx.Err() == nil
		})
	for _, err := range failed {
		outcome.Fail(err)
	}
	return outcome, err
}

// A matchPage counts each line that it shows, of context too, as a result.
type matchPage struct {
	*resultPage
	query *search.Query
	args  searchContentArgs
}

func (p matchPage) addFile(ctx context.Context, guard *safepath.Guard, hit search.Hit) error {
	name := printable(hit.Path)
	addName := func() { p.add(func() string { return name }) }
	if p.args.FilesOnly && hit.IsSure {
		addName()
		return nil
	}
	_, file, size, err := guard.Open(hit.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	last := -1
	err = p.query.Scan(ctx, file, size, p.args.Context, func(line search.Line) bool {
		if p.args.FilesOnly {
			addName()
			return false
		}
		gap := ""
		if p.args.Context > 0 && p.seen > 0 && line.Number != last+1 {
			gap = "--\n"
		}
		last = line.Number
		return p.add(func() string { return gap + p.render(name, line) })
	})
	if err != nil {
		return fmt.Errorf("%s: %w", hit.Path, err)
	}
	return nil
}

func (p matchPage) render(name string, line search.Line) string {
	separator, shown, before, after := "-", line.Text, "", ""
	if line.IsMatch {
		separator = ":"
	}
	if len(shown) > shownLineBytes {
		start := 0
		if line.IsMatch {
			start = min(max(0, p.query.Locate(shown)-shownLineBytes/4), len(shown)-shownLineBytes)
		}
		if rest := len(shown) - start - shownLineBytes; rest > 0 {
			after = fmt.Sprintf(" [%d more bytes]", rest)
		}
		if start > 0 {
			before = fmt.Sprintf("[from column %d] ", start+1)
		}
		shown = shown[start : start+shownLineBytes]
	}
	return name + separator + strconv.Itoa(line.Number) + separator + before + strings.ToValidUTF8(string(shown), "\ufffd") + after
}
