package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strings"

	"github.com/go-analyze/charts/chartdraw/drawing"
)

// A canvas draws in pixels, from the top left.
type canvas struct {
	pixels *image.RGBA
	pen    *drawing.RasterGraphicContext
}

// An anchor says what share of a text lies left of its x.
type anchor float64

const (
	fromLeft  anchor = 0
	centred   anchor = 0.5
	fromRight anchor = 1
)

func newCanvas(width, height int) *canvas {
	c := &canvas{pixels: image.NewRGBA(image.Rect(0, 0, width, height))}
	c.pen = drawing.NewRasterGraphicContext(c.pixels)
	c.pen.SetFont(drawing.GetFont("notosans"))
	c.box(0, 0, float64(width), float64(height), white)
	return c
}

// box fills a rectangle, which is at least a pixel each way.
func (c *canvas) box(left, top, right, bottom float64, fill color.RGBA) {
	x, y := int(math.Round(left)), int(math.Round(top))
	area := image.Rect(x, y, max(x+1, int(math.Round(right))), max(y+1, int(math.Round(bottom))))
	draw.Draw(c.pixels, area, image.NewUniform(fill), image.Point{}, draw.Src)
}

// curve joins points, with a gap wherever y is NaN.
func (c *canvas) curve(xs, ys []float64, stroke color.RGBA) {
	c.pen.SetStrokeColor(stroke)
	c.pen.SetLineWidth(2.4)
	for i, y := range ys {
		switch {
		case math.IsNaN(y):
		case i == 0 || math.IsNaN(ys[i-1]):
			c.pen.MoveTo(xs[i], y)
		default:
			c.pen.LineTo(xs[i], y)
		}
	}
	c.pen.Stroke()
}

// width returns the room that text takes at a size in points.
func (c *canvas) width(text string, size float64) float64 {
	c.pen.SetFontSize(size)
	_, _, right, _, _ := c.pen.GetStringBounds(text) // fails only without a font
	return right
}

// text writes on the baseline y, and returns where the text ends.
func (c *canvas) text(text string, x, y, size float64, at anchor, ink color.RGBA) float64 {
	c.pen.SetFontSize(size)
	if at != fromLeft {
		x -= c.width(text, size) * float64(at)
	}
	advance, _ := c.pen.CreateStringPath(text, math.Round(x), math.Round(y)) // likewise
	c.pen.SetFillColor(ink)
	c.pen.Fill()
	return x + advance
}

// canWrite reports whether the font has every letter. It has Latin, Greek and Cyrillic.
func (c *canvas) canWrite(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return c.pen.GetFont().Index(r) == 0 })
}

func (c *canvas) png() ([]byte, error) {
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, c.pixels)
	return file.Bytes(), err
}
