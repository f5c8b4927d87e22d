package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/journal"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
)

type writeArgs struct {
	Path      string `json:"path" desc:"The file"`
	Content   string `json:"content" desc:"The text"`
	Append    bool   `json:"append,omitempty" desc:"Add to the end"`
	Encoding  string `json:"encoding,omitempty" desc:"If not UTF-8"`
	Permanent bool   `json:"permanent,omitempty" desc:"Only if too large to undo"`
}

func (s *server) writeFile() common.Tool {
	const name = "write_file"
	return common.NewTool(common.Spec{
		Name:        name,
		Description: "Create or replace a text file, making its folders. To change a part, use edit_file.",
		Returns:     "A confirmation with the change's id.",
		Effect:      common.Destroys,
	}, func(ctx context.Context, args writeArgs) (common.Result, error) {
		common.Audit(ctx, args.Path)
		var done string
		id, err := s.change(ctx, name, args.Permanent, func(guard *safepath.Guard, c *journal.Change) error {
			p, err := guard.Resolve(args.Path, safepath.Write)
			if err := cmp.Or(err, checkFileName(args.Path)); err != nil {
				return err
			}
			codec, err := args.codec(p)
			if err != nil {
				return err
			}
			content, err := codec.Encode(args.Content)
			if err != nil {
				return err
			}
			if isStart := !args.Append || p.Info == nil || p.Info.Size() == 0; isStart && !strings.HasPrefix(content, codec.Mark) {
				content = codec.Mark + content
			}
			if args.Append {
				done = fmt.Sprintf("Appended %s to %s", english.Count(len(content), "byte"), printable(p.Real))
				return c.Append(p, content)
			}
			done = fmt.Sprintf("Wrote %s to %s", english.Count(len(content), "byte"), printable(p.Real))
			return c.Write(p, content)
		})
		return common.Text(done + id), err
	})
}

// codec keeps the byte-order mark of an existing file unless another encoding is
// named, and mixes no encodings in one file.
func (a writeArgs) codec(p safepath.Path) (text.Codec, error) {
	named, err := text.Named(a.Encoding)
	if err != nil || p.Info == nil {
		return named, err
	}
	file, content, err := openToRewrite(p, a.Encoding)
	if err != nil {
		return text.Codec{}, err
	}
	defer file.Close()
	isOther := a.Encoding != "" && !named.Agrees(content.Codec)
	switch {
	case content.Size() == 0, !a.Append && (isOther || content.Mark == ""):
		return named, nil
	case isOther:
		return text.Codec{}, fault.InvalidArgument.Errorf("the byte-order mark of %s says that it is not %s", p.Real, a.Encoding).Hint("Leave encoding out")
	case a.Append && content.IsMisread() && utf8.RuneCountInString(a.Content) < len(a.Content):
		return text.Codec{}, fault.InvalidArgument.Errorf("%s is not UTF-8", p.Real).Hint("Give its encoding, such as windows-1252 or gbk")
	}
	return content.Codec, nil
}

// openToRewrite opens a file that must be text.
func openToRewrite(p safepath.Path, encoding string) (*os.File, *text.File, error) {
	file, content, err := openText(p, encoding)
	if err == nil && content.IsBinary() {
		_ = file.Close()
		err = fault.InvalidArgument.Errorf("%s is a %w (%s), and writing text would ruin it", p.Real, text.ErrBinary, mimetype.Detect(content.Head)).
			Hint("Write another file, or delete this one first")
	}
	return file, content, err
}

// checkFileName refuses to give a file a name that was meant for its folder.
func checkFileName(name string) error {
	if name != "" && os.IsPathSeparator(name[len(name)-1]) {
		return fault.InvalidArgument.Errorf("%s names a folder", name).Hint("Add the file's own name")
	}
	return nil
}
