package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
		const separator = "\n---\n"
		wants := make([]int, len(args.Paths))
		for i, name := range args.Paths {
			wants[i] = len(name) + len(separator) + len(":\n\n")
			if p, err := guard.Resolve(name, safepath.Read); err == nil && p.Info != nil {
				wants[i] += int(min(p.Info.Size(), int64(common.Budget(ctx))))
			}
		}
		var parts []string
		room, least := common.Budget(ctx)-closingBytes, min(minShare, common.Budget(ctx)/2)
		for i, name := range args.Paths {
			head := printable(name) + ":\n"
			share := max(fairShare(room-closingBytes, wants[i:])+closingBytes, least+len(head)) - len(head) - len(separator) - 1
			content, err := s.readText(ctx, guard, readArgs{Path: name}, share, "call read_text_file")
			if err != nil {
				head, content = printable(name)+": Error - ", fault.Text(err)
			}
			part := head + content + "\n"
			if room -= len(part) + len(separator); room < 0 {
				parts = append(parts, fmt.Sprintf("[more: call again with the last %s]", counted(len(args.Paths)-i, "path")))
				break
			}
			parts = append(parts, part)
		}
		return common.Text(strings.Join(parts, separator)), nil
	})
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
