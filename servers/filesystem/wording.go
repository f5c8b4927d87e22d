package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

// printable quotes a name that could pass for several lines or is not UTF-8.
func printable(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// A resultPage is one page of results that are counted from the first.
type resultPage struct {
	*common.Page
	offset, seen int
	more         bool
}

// newResultPage returns a page that passes over offset results. It keeps room to
// say what a walk skipped.
func newResultPage(ctx context.Context, offset int) *resultPage {
	return &resultPage{Page: common.NewPage(walkBudget(ctx)), offset: offset}
}

// reasonBytes is the room for saying why paths were skipped.
const reasonBytes = 400

func walkBudget(ctx context.Context) int { return common.Budget(ctx) - reasonBytes }

// add counts a result and reports whether there is room for more.
func (p *resultPage) add(render func() string) bool {
	if p.seen >= p.offset {
		text := render()
		if p.seen == p.offset && len(text) >= p.Room() { // a page always moves on
			text = strings.ToValidUTF8(text[:max(0, p.Room()-len(cutMark)-1)], "") + cutMark
		}
		if p.more = !p.Add(text); p.more {
			return false
		}
	}
	p.seen++
	return true
}

const cutMark = " [cut to fit]"

// finish ends the page of a walk. A walk that ran out of time gives what it found.
func (p *resultPage) finish(none string, skipped walk.Skipped, err error) (common.Result, error) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		p.Note("incomplete: time ran out; search a smaller folder")
	case err != nil:
		return common.Result{}, err
	case p.more:
		p.Note("more: call again with offset=%d", p.seen)
	case p.seen == 0:
		p.Add(none)
	case p.seen <= p.offset:
		p.Note("offset is past the end: there are %s", english.Count(p.seen, "result"))
	}
	noteSkipped(p.Page, skipped)
	return p.Result(), nil
}

func noteSkipped(page *common.Page, skipped walk.Skipped) {
	if skipped.Ignored > 0 {
		page.Note("skipped %s (.git, .gitignore); include_ignored=true includes them", english.Count(skipped.Ignored, "ignored path"))
	}
	if skipped.Protected > 0 {
		page.Note("skipped %s", english.Count(skipped.Protected, "protected path"))
	}
	if skipped.Failed > 0 {
		examples := make([]string, len(skipped.Examples))
		for i, err := range skipped.Examples {
			examples[i] = printable(err.Error())
		}
		reasons := strings.Join(examples, "; ")
		if len(reasons) > reasonBytes {
			reasons = strings.ToValidUTF8(reasons[:reasonBytes], "") + "..."
		}
		page.Note("could not use %s: %s", english.Count(skipped.Failed, "path"), reasons)
	}
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return "unknown"
	}
	return t.Local().Format(time.RFC3339)
}
