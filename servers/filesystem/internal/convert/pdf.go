package convert

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ledongthuc/pdf"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	pdfMagic = "%PDF-"
	// maxNesting bounds the page tree and forms within forms.
	maxNesting = 32
	// A gap of wordGap times the font's size is a space, and a drop of lineGap a new line.
	wordGap, lineGap = 0.15, 0.5
)

// writePDF writes each page's text in the order that it is drawn. A PDF has
// positions and often no spaces, so gaps become spaces and line breaks.
func writePDF(w *textWriter, file *io.SectionReader) error {
	document, err := pdf.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	r := &pdfReader{text: w, fonts: map[string]*font{}}
	return r.writePages(document.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0)
}

type pdfReader struct {
	text  *textWriter
	fonts map[string]*font
	pages int
	// endX and endY are where the last text ended, if hasText.
	endX, endY float64
	hasText    bool
}

func (r *pdfReader) writePages(node, resources pdf.Value, depth int) error {
	if own := node.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if depth > maxNesting {
		return fmt.Errorf("its pages are nested over %d deep", maxNesting)
	}
	if kids := node.Key("Kids"); !kids.IsNull() {
		for i := 0; i < kids.Len() && !r.text.isFull(); i++ {
			if err := r.writePages(kids.Index(i), resources, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	r.pages, r.hasText = r.pages+1, false
	r.text.write(fmt.Sprintf("[page %d]\n", r.pages))
	err := r.draw(node.Key("Contents"), resources, graphics{transform: identity, stretch: 1}, 0)
	r.text.endLine()
	switch {
	case errors.Is(err, fault.TooLarge):
		return err
	case err != nil:
		r.text.write("[part of this page cannot be read]\n")
	case !r.hasText:
		r.text.write("[no text; the page may be a scan]\n")
	}
	return nil
}

// A matrix is a PDF's transformation [a b c d e f].
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) shifted(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y}.then(m) }

func matrixOf(number func(int) float64) (m matrix) {
	for i := range m {
		m[i] = number(i)
	}
	return m
}

type graphics struct {
	transform                                          matrix
	font                                               *font
	size, letterSpacing, wordSpacing, stretch, leading float64
	// pen is where the next glyph goes, and line where its line began.
	pen, line matrix
}

func (g *graphics) newLine(x, y float64) {
	g.line = g.line.shifted(x, y)
	g.pen = g.line
}

// draw follows the instructions of a page or a form.
func (r *pdfReader) draw(content, resources pdf.Value, g graphics, depth int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if depth > maxNesting {
		return nil
	}
	instructions, err := readStreams(content)
	var saved []graphics
	fonts := map[string]*font{}
	interpret(instructions, func(operator string, args operands) {
		switch operator {
		case "q":
			saved = append(saved, g)
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				g, saved = saved[last], saved[:last]
			}
		case "Tf":
			name := args.at(0).text
			if fonts[name] == nil {
				fonts[name] = r.font(resources.Key("Font").Key(name))
			}
			g.font, g.size = fonts[name], args.number(1)
		case "Do":
			err = cmp.Or(err, r.drawForm(resources.Key("XObject").Key(args.at(0).text), resources, g, depth))
		default:
			r.follow(&g, operator, args)
		}
	})
	return err
}

func (r *pdfReader) drawForm(form, resources pdf.Value, g graphics, depth int) error {
	if form.Key("Subtype").Name() != "Form" {
		return nil
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if m := form.Key("Matrix"); !m.IsNull() {
		g.transform = matrixOf(func(i int) float64 { return m.Index(i).Float64() }).then(g.transform)
	}
	return r.draw(form, resources, g, depth+1)
}

// follow carries out an operator that places or shows text.
func (r *pdfReader) follow(g *graphics, operator string, args operands) {
	switch operator {
	case "cm":
		g.transform = matrixOf(args.number).then(g.transform)
	case "BT":
		g.pen, g.line = identity, identity
	case "Tm":
		g.line = matrixOf(args.number)
		g.pen = g.line
	case "TD":
		g.leading = -args.number(1)
		fallthrough
	case "Td":
		g.newLine(args.number(0), args.number(1))
	case "T*":
		g.newLine(0, -g.leading)
	case "TL":
		g.leading = args.number(0)
	case "Tc":
		g.letterSpacing = args.number(0)
	case "Tw":
		g.wordSpacing = args.number(0)
	case "Tz":
		g.stretch = args.number(0) / 100
	case "Tj":
		r.show(g, args.at(0).text)
	case "'":
		g.newLine(0, -g.leading)
		r.show(g, args.at(0).text)
	case `"`:
		g.wordSpacing, g.letterSpacing = args.number(0), args.number(1)
		g.newLine(0, -g.leading)
		r.show(g, args.at(2).text)
	case "TJ":
		for _, item := range args {
			if item.isString {
				r.show(g, item.text)
			} else {
				g.pen = g.pen.shifted(-item.number/glyphUnits*g.size*g.stretch, 0)
			}
		}
	}
}

func (r *pdfReader) show(g *graphics, codes string) {
	if g.font == nil || codes == "" {
		return
	}
	var text strings.Builder
	advance := 0.0
	for ; len(codes) >= g.font.codeBytes; codes = codes[g.font.codeBytes:] {
		code := codes[:g.font.codeBytes]
		glyph := g.font.glyph(code)
		text.WriteString(glyph.text)
		if advance += glyph.width*g.size + g.letterSpacing; code == " " {
			advance += g.wordSpacing
		}
	}
	start := g.pen.then(g.transform)
	g.pen = g.pen.shifted(advance*g.stretch, 0)
	if r.hasText {
		// The gap from the last text, along and across the writing, in font sizes.
		dx, dy, unit := start[4]-r.endX, start[5]-r.endY, (start[0]*start[0]+start[1]*start[1])*math.Abs(g.size)
		along, across := (dx*start[0]+dy*start[1])/unit, (dy*start[0]-dx*start[1])/unit
		switch {
		case math.Abs(across) > lineGap:
			r.text.endLine()
		case (along > wordGap || along < -2) && r.text.last != ' ' && !strings.HasPrefix(text.String(), " "):
			r.text.write(" ")
		}
	}
	r.text.write(text.String())
	end := g.pen.then(g.transform)
	r.endX, r.endY, r.hasText = end[4], end[5], true
}
