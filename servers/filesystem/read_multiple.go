package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// minShare is the least of the budget that is worth giving to one of several files.
const minShare = 4 << 10

type readMultipleArgs struct {
	Paths []string `json:"paths" min:"1" max:"1000" desc:"The files"`
}

func (s *server) readMultipleFiles() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "read_multiple_files",
		Description: "Read several text files. One failure does not stop the rest.",
		Returns:     "Each file's text, or its error, under its path. Long files share the room that short ones leave.",
		Effect:      common.Reads,
	}, func(ctx context.Context, args readMultipleArgs) (common.Result, error) {
		common.Audit(ctx, strings.Join(args.Paths, " "))
		guard, err := s.roots.guard(ctx)
		if err != nil {
			return common.Result{}, err
		}
		// Most requests fit whole, and need no look at the sizes first. With more
		// than the budget as its share, a file that is cut cannot seem to fit.
		budget := common.Budget(ctx)
		parts := s.readInTurn(ctx, guard, args.Paths, func(int, int) int { return 2 * budget })
		if len(parts) < len(args.Paths) {
			wants, least := roomWanted(guard, args.Paths, budget), min(minShare, budget/2)
			parts = s.readInTurn(ctx, guard, args.Paths, func(i, room int) int {
				return max(fairShare(room-closingBytes, wants[i:])+closingBytes, least+len(heading(args.Paths[i])))
			})
		}
		if left := len(args.Paths) - len(parts); left > 0 {
			parts = append(parts, fmt.Sprintf("[more: call again with the last %s]", english.Count(left, "path")))
		}
		return common.Text(strings.Join(parts, fileSeparator)), nil
	})
}

const fileSeparator = "\n---\n"

func heading(name string) string { return printable(name) + ":\n" }

// readInTurn returns a part for each file until the budget is spent. share says
// how much the part of file i may take, out of the room that is left.
func (s *server) readInTurn(ctx context.Context, guard *safepath.Guard, names []string, share func(i, room int) int) (parts []string) {
	room := common.Budget(ctx) - closingBytes
	for i, name := range names {
		head := heading(name)
		content, err := s.readText(ctx, guard, readArgs{Path: name}, share(i, room)-len(head)-len(fileSeparator)-1, "call read_text_file")
		if err != nil {
			head, content = printable(name)+": Error - ", fault.Text(err)
		}
		part := head + content + "\n"
		if room -= len(part) + len(fileSeparator); room < 0 {
			break
		}
		parts = append(parts, part)
	}
	return parts
}

// roomWanted returns how much each file's part would take if it were whole.
func roomWanted(guard *safepath.Guard, names []string, budget int) []int {
	wants := make([]int, len(names))
	for i, name := range names {
		wants[i] = len(name) + len(fileSeparator) + len(":\n\n")
		if p, err := guard.Resolve(name, safepath.Read); err == nil && p.Info != nil {
			wants[i] += int(min(p.Info.Size(), int64(budget)))
		}
	}
	return wants
}

// fairShare returns the most that any one may have, so that all small wants are
// met and the large ones get the same.
func fairShare(room int, wants []int) int {
	if even := room / len(wants); slices.Max(wants) <= even {
		return even
	}
	for i, want := range slices.Sorted(slices.Values(wants)) {
		if rest := len(wants) - i; want*rest > room {
			return room/rest - closingBytes // a cut file also needs its closing line
		} else if rest > 1 {
			room -= want
		}
	}
	return room
}
