package convert

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"slices"
	"sync"

	_ "golang.org/x/image/bmp" // for image.Decode
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff" // likewise
	_ "golang.org/x/image/webp" // likewise

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// maxImageBytes stays under the 1 MB that some hosts take, once in base64.
	maxImageBytes = 720 << 10
	// maxSide is the most pixels that models take on a side when given many images.
	maxSide = 2000
	// maxPixels is the largest image that is decoded.
	maxPixels   = 120_000_000
	jpegQuality = 85
)

// hostFormats are those that hosts show.
var hostFormats = []string{"png", "jpeg", "gif", "webp"}

// A Picture is an image that hosts take.
type Picture struct {
	Data     []byte
	MIMEType string
	// Note says how it differs from the file, or is "".
	Note string
}

// Image returns an image file as it is if hosts take it, and else scaled down.
func (c *Converter) Image(ctx context.Context, file *os.File, size int64) (Picture, error) {
	before, format, err := image.DecodeConfig(bufio.NewReader(io.NewSectionReader(file, 0, size)))
	switch {
	case err != nil:
		return Picture{}, ErrOtherKind
	case before.Width*before.Height > maxPixels:
		return Picture{}, fault.TooLarge.Errorf("%dx%d is over the limit of %d million pixels", before.Width, before.Height, maxPixels/1_000_000)
	case size <= maxImageBytes && max(before.Width, before.Height) <= maxSide && slices.Contains(hostFormats, format):
		data := make([]byte, size)
		_, err := file.ReadAt(data, 0)
		return Picture{Data: data, MIMEType: "image/" + format}, err
	}
	fitted, err := c.run(ctx, Image, file)
	if err != nil {
		return Picture{}, err
	}
	data, _ := io.ReadAll(fitted) // it is in memory
	after, newFormat, err := image.DecodeConfig(bytes.NewReader(data))
	done := "scaled down"
	if after.Width*after.Height == before.Width*before.Height {
		done = "converted"
	}
	note := fmt.Sprintf("[%s for the host from a %dx%d %s of %d KiB to a %dx%d %s]",
		done, before.Width, before.Height, format, size>>10, after.Width, after.Height, newFormat)
	return Picture{data, "image/" + newFormat, note}, err
}

// writeFitted writes a PNG if that is small enough, which keeps a screenshot
// sharp, and else a JPEG.
func writeFitted(out io.Writer, file *io.SectionReader) error {
	picture, format, err := image.Decode(bufio.NewReader(file))
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	for side, tryPNG := maxSide, format != "jpeg"; ; side, tryPNG = side*3/4, false {
		small := shrink(picture, side)
		picture = small
		if format == "jpeg" {
			small = turn(small, orientation(file))
		}
		if encoded.Reset(); tryPNG {
			err = png.Encode(&encoded, small)
		}
		if !tryPNG || encoded.Len() > maxImageBytes {
			encoded.Reset()
			err = jpeg.Encode(&encoded, onWhite(small), &jpeg.Options{Quality: jpegQuality})
		}
		if err != nil {
			return err
		}
		if encoded.Len() <= maxImageBytes {
			_, err = encoded.WriteTo(out)
			return err
		}
	}
}

// shrink at most about halves the picture in each step, so that every pixel counts.
func shrink(picture image.Image, side int) *image.RGBA {
	full := picture.Bounds().Size()
	longest := max(full.X, full.Y, 1)
	for step := longest; ; {
		if step = (step + 1) / 2; step <= side+side/10 { // a phone's 4,032 pixels take one step
			step = min(side, longest)
		}
		smaller := image.NewRGBA(image.Rect(0, 0, max(1, full.X*step/longest), max(1, full.Y*step/longest)))
		scale(smaller, picture)
		if picture = smaller; step <= side {
			return smaller
		}
	}
}

// scale fills a picture from another, in bands on all cores.
func scale(to *image.RGBA, from image.Image) {
	const bandRows = 128
	var bands sync.WaitGroup
	for y := 0; y < to.Rect.Dy(); y += bandRows {
		band := to.SubImage(image.Rect(0, y, to.Rect.Dx(), y+bandRows)).(*image.RGBA)
		bands.Go(func() { draw.ApproxBiLinear.Scale(band, to.Rect, from, from.Bounds(), draw.Src, nil) })
	}
	bands.Wait()
}

func onWhite(picture *image.RGBA) image.Image {
	if picture.Opaque() {
		return picture
	}
	flat := image.NewRGBA(picture.Rect)
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, picture, image.Point{}, draw.Over)
	return flat
}
