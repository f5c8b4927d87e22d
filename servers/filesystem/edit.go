package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/edit"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/journal"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
)

type editArgs struct {
	Path      string     `json:"path" desc:"The file"`
	Edits     []textEdit `json:"edits" min:"1" max:"1000" desc:"Applied in order, all or none"`
	DryRun    bool       `json:"dryRun,omitempty" desc:"Only show the diff"`
	Encoding  string     `json:"encoding,omitempty" desc:"If not UTF-8"`
	Permanent bool       `json:"permanent,omitempty" desc:"Only if too large to undo"`
}

type textEdit struct {
	OldText    string `json:"oldText" desc:"Text that occurs once"`
	NewText    string `json:"newText" desc:"Its replacement"`
	ReplaceAll bool   `json:"replaceAll,omitempty" desc:"Replace every occurrence"`
}

func (s *server) editFile() common.Tool {
	const name = "edit_file"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Replace text in a file, keeping its line endings and indentation.",
		Returns:     "A unified diff, then the change's id.",
		Effect:      common.Destroys,
	}, func(ctx context.Context, args editArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		var file *editedFile
		id, err := s.change(ctx, name, args.Permanent, func(guard *safepath.Guard, c *journal.Change) error {
			p, err := guard.Resolve(args.Path, safepath.Write)
			if err != nil {
				return err
			}
			if file, err = openForEdit(p, args.Encoding); err != nil {
				return err
			}
			for i, e := range args.Edits {
				collectBefore(int64(len(file.Text)))
				if err := cmp.Or(ctx.Err(), file.Replace(e.OldText, e.NewText, e.ReplaceAll)); err != nil && len(args.Edits) > 1 {
					return fmt.Errorf("no edit was made, because in edit %d: %w", i+1, err)
				} else if err != nil {
					return err
				}
			}
			return file.save(c, args.DryRun)
		})
		if err != nil {
			return common.Result{}, err
		}
		if !file.Changed() {
			return common.Text("Nothing changed: the new text is the same as the old"), nil
		}
		diffs := diffPage{room: common.Budget(ctx) - closingBytes}
		diffs.add(file)
		if args.DryRun {
			return diffs.result("Dry run: nothing was written"), nil
		}
		return diffs.result("Edited" + id), nil
	})
}

// An editedFile is a file's text with the edits made to it in memory.
type editedFile struct {
	*edit.Draft
	path  safepath.Path
	codec text.Codec
}

func openForEdit(p safepath.Path, encoding string) (*editedFile, error) {
	file, content, err := openToRewrite(p, encoding)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if content.Size() > edit.MaxBytes {
		return nil, fault.TooLarge.Errorf("%s is over the limit of %s for an edit", p.Real, common.Size(edit.MaxBytes))
	}
	collectBefore(content.Size())
	decoded, err := content.Decode()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Real, err)
	}
	return &editedFile{edit.New(decoded), p, content.Codec}, nil
}

// collectBefore frees the last copies of a large text before the next is made.
// Left to itself, the collector would first let the heap double.
func collectBefore(size int64) {
	if size > 8<<20 {
		runtime.GC()
	}
}

// save plans the write, or in a dry run only checks that it could be made.
func (f *editedFile) save(c *journal.Change, dryRun bool) error {
	if !f.Changed() {
		return nil
	}
	content, err := f.codec.Encode(f.Text)
	if err != nil || dryRun {
		return cmp.Or(err, f.path.CheckChangeable())
	}
	return c.Write(f.path, f.codec.Mark+content)
}

// A diffPage holds as much of some files' diffs as fits.
type diffPage struct {
	text  strings.Builder
	room  int
	isCut bool
}

func (p *diffPage) add(f *editedFile) {
	if !p.isCut {
		diff, whole := f.Diff(printable(f.path.Real), p.room-p.text.Len())
		p.text.WriteString(diff)
		p.isCut = !whole
	}
}

func (p *diffPage) result(outcome string) common.Result {
	if p.isCut {
		p.text.WriteString("[the rest of the diff does not fit]\n")
	}
	return common.Text(p.text.String() + outcome)
}
