package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

type listArgs struct {
	Path   string `json:"path" desc:"The folder"`
	Offset int    `json:"offset,omitempty" min:"0" desc:"Entries to skip"`
}

func (s *server) listDirectory() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "list_directory",
		Description: "List a folder's entries.",
		Returns:     "[DIR] name and [FILE] name lines in byte order, a page at a time with the total.",
		Effect:      common.Reads,
	}, func(ctx context.Context, args listArgs) (common.Result, error) {
		l := listing{offset: args.Offset, order: byName}
		if err := s.list(ctx, args.Path, &l); err != nil {
			return common.Result{}, err
		}
		return l.page(ctx).Result(), nil
	})
}

type listSizesArgs struct {
	Path   string `json:"path" desc:"The folder"`
	SortBy string `json:"sortBy" default:"name" enum:"name|size" desc:"The order"`
	Offset int    `json:"offset,omitempty" min:"0" desc:"Entries to skip"`
}

func (s *server) listDirectoryWithSizes() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "list_directory_with_sizes",
		Description: "List a folder's entries with file sizes.",
		Returns:     "The lines of list_directory with sizes, then totals.",
		Effect:      common.Reads,
	}, func(ctx context.Context, args listSizesArgs) (common.Result, error) {
		l := listing{offset: args.Offset, order: byName, sizes: true}
		if args.SortBy == "size" {
			l.order = bySize
		}
		if err := s.list(ctx, args.Path, &l); err != nil {
			return common.Result{}, err
		}
		return common.Textf("%s\n\nTotal: %s, %s\nCombined size: %s",
			l.page(ctx).Result().Text, english.Count(l.files, "file"), english.Count(l.folders, "directory"), common.Size(l.bytes)), nil
	})
}

// shortestLine is the fewest bytes that an entry takes on a page.
const shortestLine = len("[DIR] a\n")

// A listing holds a folder's totals, and only those entries that can reach its page.
type listing struct {
	offset int
	order  func(a, b listed) int
	sizes  bool

	first          []listed
	files, folders int
	bytes          int64
}

type listed struct {
	safepath.Entry
	size int64
}

func byName(a, b listed) int { return a.Compare(b.Entry) }
func bySize(a, b listed) int { return cmp.Or(cmp.Compare(b.size, a.size), byName(a, b)) }

func (s *server) list(ctx context.Context, name string, l *listing) error {
	p, err := s.resolve(ctx, name, safepath.Read)
	if err != nil {
		return err
	}
	dir, err := p.Enter()
	if err != nil {
		return err
	}
	defer dir.Close()
	wanted := min(l.offset, math.MaxInt32) + common.Budget(ctx)/shortestLine
	var last *listed
	err = dir.Scan(func(e safepath.Entry) {
		entry := listed{Entry: e}
		if e.IsDir() {
			l.folders++
		} else if l.files++; l.sizes && ctx.Err() == nil {
			stamp, _ := dir.Stamp(e.Name) // what has just gone has no size
			entry.size = stamp.Size
			l.bytes += stamp.Size
		}
		if last != nil && l.order(entry, *last) > 0 {
			return
		}
		if l.first = append(l.first, entry); len(l.first) == 2*wanted {
			slices.SortFunc(l.first, l.order)
			l.first, last = l.first[:wanted], new(l.first[wanted-1])
		}
	})
	slices.SortFunc(l.first, l.order)
	return cmp.Or(err, ctx.Err())
}

func (l *listing) page(ctx context.Context) *common.Page {
	page, total := common.NewPage(common.Budget(ctx)), l.files+l.folders
	next := min(l.offset, total)
	for next < len(l.first) && page.Add(l.line(l.first[next])) {
		next++
	}
	switch {
	case total == 0:
		page.Note("the folder is empty")
	case next < total:
		page.Note("%d of %d entries; more: call again with offset=%d", next-l.offset, total, next)
	case l.offset >= total:
		page.Note("offset is past the end: the folder has %s", english.Count(total, "entry"))
	}
	return page
}

func (l *listing) line(e listed) string {
	switch {
	case e.IsDir():
		return "[DIR] " + printable(e.Name)
	case l.sizes:
		return fmt.Sprintf("[FILE] %s  %s", printable(e.Name), common.Size(e.size))
	}
	return "[FILE] " + printable(e.Name)
}
