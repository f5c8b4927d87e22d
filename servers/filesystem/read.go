package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/convert"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
)

// closingBytes is the room that a result keeps for its closing lines.
const closingBytes = 256

type readArgs struct {
	Path     string `json:"path" desc:"The file"`
	Head     int    `json:"head,omitempty" min:"0" desc:"Only the first N lines"`
	Tail     int    `json:"tail,omitempty" min:"0" desc:"Only the last N lines"`
	Offset   int    `json:"offset,omitempty" min:"0" desc:"First line, from 1"`
	Limit    int    `json:"limit,omitempty" min:"0" desc:"How many lines"`
	Column   int    `json:"column,omitempty" min:"0" desc:"First byte of a long line, from 1"`
	Encoding string `json:"encoding,omitempty" desc:"If not UTF-8, such as gbk"`
}

func (s *server) readTextFile() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "read_text_file",
		Description: "Read a text file of any size, or the text of a PDF, docx or xlsx.",
		Returns:     "The text as it is, without line numbers. A last line in brackets says how to go on.",
		Effect:      common.Reads,
	}, func(ctx context.Context, args readArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		guard, err := s.roots.guard(ctx)
		if err != nil {
			return common.Result{}, err
		}
		content, err := s.readText(ctx, guard, args, common.Budget(ctx), "call again")
		return common.Text(content), err
	})
}

// lines returns the range that the arguments select.
func (a readArgs) lines(budget int) (text.Range, error) {
	r := text.Range{Tail: a.Tail, Skip: max(a.Offset-1, 0), SkipBytes: max(a.Column-1, 0), Lines: a.Limit, Room: budget - closingBytes}
	switch {
	case a.Head > 0 && a.Tail > 0:
		return r, fault.InvalidArgument.Errorf("head and tail cannot both be given").Hint("Make two calls")
	case a.Head > 0 && a.Head <= r.Skip:
		return r, fault.InvalidArgument.Errorf("offset %d is past the first %d lines", a.Offset, a.Head).Hint("Use limit in place of head")
	case a.Head > 0:
		r.Lines = min(a.Head-r.Skip, cmp.Or(a.Limit, a.Head))
	}
	return r, nil
}

// openText opens a file and reads its beginning.
func openText(p safepath.Path, encoding string) (*os.File, *text.File, error) {
	file, info, err := p.Open()
	if err != nil {
		return nil, nil, err
	}
	content, err := text.Open(file, info.Size(), encoding)
	if err != nil {
		_ = file.Close()
	}
	return file, content, err
}

// readText returns a page with its closing lines. again says how to ask for more.
func (s *server) readText(ctx context.Context, guard *safepath.Guard, args readArgs, budget int, again string) (string, error) {
	lines, err := args.lines(budget)
	if err != nil {
		return "", err
	}
	p, file, size, err := guard.Open(args.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := text.Open(file, size, args.Encoding)
	if err != nil {
		return "", err
	}
	if content.IsBinary() {
		extracted, err := s.converter.Document(ctx, p, content.Head)
		if errors.Is(err, convert.ErrOtherKind) {
			return "", notText(p, content.Head, content.Size())
		} else if err != nil {
			return "", fmt.Errorf("%s: %w", p.Real, err)
		}
		if content, err = text.Open(extracted, extracted.Size(), ""); err != nil {
			return "", err
		}
	}
	page, err := content.Read(ctx, lines)
	if err != nil {
		return "", err
	}
	return args.withNotes(page, lines, again), nil
}

func (a readArgs) withNotes(page text.Page, lines text.Range, again string) string {
	var notes []string
	if page.Damaged {
		notes = append(notes, "[\ufffd stands for bytes that do not fit the encoding; give encoding, such as windows-1252 or gbk]")
	}
	switch next := lines.Skip + page.Lines + 1; {
	case page.PastEnd:
		notes = append(notes, fmt.Sprintf("[offset is past the end: the text has %s]", english.Count(page.Lines, "line")))
	case page.More && page.Lines == 0:
		notes = append(notes, fmt.Sprintf("[more of this line: %s with offset=%d column=%d]", again, next, lines.SkipBytes+page.Bytes+1))
	case page.More:
		notes = append(notes, fmt.Sprintf("[more: %s with offset=%d%s]", again, next, a.rest(page)))
	case lines.Lines > 0 || lines.Tail > 0:
		if trimmed, ok := strings.CutSuffix(page.Text, "\n"); ok {
			page.Text = strings.TrimSuffix(trimmed, "\r")
		}
	}
	if len(notes) > 0 && page.Text != "" && !strings.HasSuffix(page.Text, "\n") {
		page.Text += "\n"
	}
	return page.Text + strings.Join(notes, "\n")
}

// rest returns the arguments, other than offset, that the next page needs.
func (a readArgs) rest(page text.Page) (changed string) {
	if a.Column > 1 {
		changed += " column=1"
	}
	if a.Limit > 0 {
		changed += fmt.Sprintf(" limit=%d", a.Limit-page.Lines)
	}
	if a.Tail > 0 {
		changed += fmt.Sprintf(" tail=%d", a.Tail)
	}
	return changed
}

func notText(p safepath.Path, head []byte, size int64) error {
	kind := mimetype.Detect(head).String()
	err := fault.InvalidArgument.Errorf("%s is not text but %s (%s)", p.Real, kind, common.Size(size))
	if kind == "application/octet-stream" {
		return err.Hint("Use read_media_file for its bytes, or give encoding if it is UTF-16")
	}
	return err.Hint("Use read_media_file")
}
