package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/convert"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
)

// maxMediaBytes is the largest file, other than a picture, that is sent as media.
const maxMediaBytes = 3 << 20

// firstAudioRevision is the oldest protocol revision that has audio blocks.
const firstAudioRevision = "2025-03-26"

type mediaArgs struct {
	Path string `json:"path" desc:"The file"`
}

func (s *server) readMediaFile() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "read_media_file",
		Description: "Read an image, audio or other binary file. A large image is scaled down.",
		Returns:     "An image or audio block, or else an embedded resource; and a line if an image was converted.",
		Effect:      common.Reads,
		Parallel:    2,
	}, func(ctx context.Context, args mediaArgs) (common.Result, error) {
		p, err := s.resolve(ctx, args.Path, safepath.Read)
		if err != nil {
			return common.Result{}, err
		}
		file, content, err := openText(p, "")
		if err != nil {
			return common.Result{}, err
		}
		defer file.Close()
		picture, err := s.converter.Image(ctx, file, content.Size())
		if err == nil {
			return common.Result{Text: picture.Note, Blocks: []common.Block{common.Image(picture.Data, picture.MIMEType)}}, nil
		} else if !errors.Is(err, convert.ErrOtherKind) {
			return common.Result{}, fmt.Errorf("%s: %w", p.Real, err)
		}
		whole, err := readBlob(p, content, maxMediaBytes)
		if err != nil {
			return common.Result{}, err
		}
		block := common.Embed(uriOfPath(p.Real), whole)
		if strings.HasPrefix(whole.MIMEType, "audio/") && common.Client(ctx).Revision >= firstAudioRevision {
			block = common.Audio(whole.Blob, whole.MIMEType)
		}
		return common.Result{Blocks: []common.Block{block}}, nil
	})
}

func readBlob(p safepath.Path, content *text.File, limit int64) (common.Contents, error) {
	if content.Size() > limit {
		return common.Contents{}, fault.TooLarge.Errorf("%s is over the limit of %s for a whole file", p.Real, common.Size(limit)).
			Hint("If it is text or a document, read_text_file pages through it")
	}
	blob := make([]byte, content.Size())
	err := content.Fill(blob, 0)
	return common.Contents{Blob: blob, MIMEType: mimetype.Detect(blob).String()}, err
}
