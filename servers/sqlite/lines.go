package main

import (
	"context"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
)

// A linePage shows the lines of a long answer from an offset on, as far as they fit.
type linePage struct {
	page *common.Page
	// offset is the first line to show, and next the number of the coming one.
	offset, next int
	full         bool
}

func newLinePage(budget, offset int) *linePage {
	return &linePage{page: common.NewPage(budget), offset: offset}
}

// skips passes over the coming line if it will not be shown, so that it need not be made.
func (p *linePage) skips() bool {
	if p.next < p.offset {
		p.next++
		return true
	}
	return p.full
}

// add shows lines until the page is full. A line longer than a whole page is cut.
func (p *linePage) add(lines ...string) {
	for _, line := range lines {
		if p.skips() {
			continue
		}
		if p.next == p.offset {
			line = shorten(line, p.page.Room())
		}
		if p.full = !p.page.Add(line); !p.full {
			p.next++
		}
	}
}

// section adds indented lines under a heading, or why they could not be read.
func (p *linePage) section(heading string, lines []string, err error) {
	if err != nil {
		p.add(heading + ": cannot be read: " + err.Error())
	} else if len(lines) > 0 {
		p.add(heading + ":")
	}
	for _, line := range lines {
		p.add("  " + line)
	}
}

func (p *linePage) result() common.Result {
	if p.full {
		p.page.Note("more: call again with offset=%d", p.next)
	} else if p.offset > 0 && p.next <= p.offset {
		p.page.Note("nothing at offset %d", p.offset)
	}
	return p.page.Result()
}

// withNotes returns a headline, cut to half the budget, and as many notes as fit.
func withNotes(ctx context.Context, headline string, notes []string) common.Result {
	page := common.NewPage(common.Budget(ctx))
	page.Add(shorten(headline, page.Room()/2))
	for i, note := range notes {
		if !page.Add("[note: " + note + "]") {
			page.Note("no room for %d more notes", len(notes)-i)
			break
		}
	}
	return page.Result()
}

// shorten returns line in fewer than limit bytes, with a mark if that cuts it.
func shorten(line string, limit int) string {
	const cutMark = " …[cut: over the size limit of a reply]"
	if len(line) < limit {
		return line
	}
	return strings.ToValidUTF8(line[:max(0, limit-len(cutMark)-1)], "") + cutMark
}
