package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/catalog"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// maxBytes is twice the largest message that the official clients accept.
const maxBytes = 32 << 20

// bytesTool is raw, since its purpose is to pass the result budget.
func bytesTool() common.Tool {
	return common.Must(common.NewRawTool(common.Spec{
		Name:        "return_bytes",
		Description: "Return text of an exact size, to find where the host cuts results. Each line starts with its offset, and the text ends with END.",
		Returns:     "The text, whatever the result budget.",
		Effect:      common.Reads,
		Parallel:    2,
	}, []common.Param{{Name: "size", Type: catalog.Integer, Description: "Bytes of text", Required: true, Min: new(0.0), Max: new(float64(maxBytes))}}, sized))
}

func sized(_ context.Context, raw jsontext.Value) (common.Result, error) {
	var args struct {
		Size jsontext.Value `json:"size"`
	}
	_ = json.Unmarshal(raw, &args) // then there is no size
	size, err := strconv.ParseFloat(strings.Trim(string(args.Size), `"`), 64)
	if err != nil || size < 0 || size > maxBytes || size != math.Trunc(size) {
		return common.Result{}, fault.InvalidArgument.Errorf("size must be a whole number from 0 to %d", maxBytes)
	}
	const line, end = " abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 abcdefghijklmnopqrstuvwxyz ABCDEF\n", "END"
	text := make([]byte, 0, int(size)+len(line))
	for len(text) < int(size) {
		start := len(text)
		text = strconv.AppendInt(text, int64(start), 10)
		text = append(append(text, line[:len(line)-1-(len(text)-start)]...), '\n')
	}
	text = text[:int(size)]
	copy(text[max(len(text)-len(end), 0):], end)
	return common.Text(string(text)), nil
}

type contentArgs struct {
	Type string `json:"type" default:"all" enum:"all|text|image|audio|resource|link|structured" desc:"Which to return"`
}

// contentRecord differs from the text on purpose, to tell which one the model gets.
type contentRecord struct {
	Form string `json:"form"`
}

func contentTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "return_content",
		Description: "Return a sample of a content type, to see which types reach the model.",
		Returns:     "Text that names the samples, then the samples.",
		Effect:      common.Reads,
	}, content)
}

func content(ctx context.Context, args contentArgs) (common.Result, error) {
	var result common.Result
	add := func(block common.Block) { result.Blocks = append(result.Blocks, block) }
	lines := []string{"This is the text."}
	revision := common.Client(ctx).Revision
	for _, sample := range []struct {
		kind, since, what string
		add               func()
	}{
		{"image", "", "a square of one colour", func() { add(common.Image(square(), "image/png")) }},
		{"audio", mcp.ProtocolVersion20250326, "a beep", func() { add(common.Audio(beep(), "audio/wav")) }},
		{"resource", "", "one word", func() { add(common.Embed(helloURI, common.Contents{Text: "hello", MIMEType: "text/plain"})) }},
		{"link", mcp.ProtocolVersion20250618, "to that resource", func() { add(common.Link(helloURI, "hello")) }},
		{"structured", mcp.ProtocolVersion20250618, "a record with one field", func() {
			result.Record = contentRecord{Form: "This is the structured content. If there is no text beside it, the host drops text."}
		}},
	} {
		switch {
		case args.Type != "all" && args.Type != sample.kind:
		case revision != "" && revision < sample.since:
			lines = append(lines, sample.kind+": not sent, as revision "+revision+" has none")
		default:
			sample.add()
			lines = append(lines, sample.kind+": "+sample.what)
		}
	}
	result.Text = strings.Join(lines, "\n")
	return result, nil
}

// square returns a green PNG. Setting up the compressor takes ten times as long as a call.
var square = sync.OnceValue(func() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewPaletted(image.Rect(0, 0, 64, 64), color.Palette{color.RGBA{G: 160, A: 255}})) // into memory
	return encoded.Bytes()
})

// beep returns a fifth of a second of 440 Hz as 8-bit mono WAV.
func beep() []byte {
	const rate, samples = 8000, 1600
	wav := []byte("RIFF")
	wav = append(binary.LittleEndian.AppendUint32(wav, 36+samples), "WAVEfmt "...)
	// The header's length, PCM and one channel, samples and bytes a second, bytes and bits a sample.
	for _, field := range []uint32{16, 1 | 1<<16, rate, rate, 1 | 8<<16} {
		wav = binary.LittleEndian.AppendUint32(wav, field)
	}
	wav = binary.LittleEndian.AppendUint32(append(wav, "data"...), samples)
	for i := range samples {
		wav = append(wav, byte(128+40*math.Sin(2*math.Pi*440*float64(i)/rate)))
	}
	return wav
}
