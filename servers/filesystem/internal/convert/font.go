package convert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

const (
	// glyphUnits is how many units of a glyph's width make the font's size.
	glyphUnits = 1000
	// usualWidth stands in for the widths of the standard fonts, which a PDF leaves out.
	usualWidth = 500
	maxCode    = 1<<16 - 1
)

// A font turns a PDF's character codes into text and widths.
type font struct {
	codeBytes int
	// texts come from the font's own table, and encoding serves codes that it lacks.
	texts        map[int]string
	encoding     pdf.TextEncoding
	widths       map[int]float64
	defaultWidth float64
	glyphs       map[string]glyph
}

type glyph struct {
	text  string
	width float64
}

func (r *pdfReader) font(dictionary pdf.Value) *font {
	key := dictionary.String() // it names the objects that it refers to
	if r.fonts[key] == nil {
		r.fonts[key] = newFont(dictionary)
	}
	return r.fonts[key]
}

func newFont(v pdf.Value) *font {
	f := &font{codeBytes: 1, defaultWidth: usualWidth, texts: map[int]string{}, widths: map[int]float64{}, glyphs: map[string]glyph{}}
	if table := v.Key("ToUnicode"); table.Kind() == pdf.Stream {
		f.readTexts(table)
	}
	if v.Key("Subtype").Name() == "Type0" {
		f.codeBytes = 2
		f.readWideWidths(v.Key("DescendantFonts").Index(0))
		if name := v.Key("Encoding").Name(); strings.Contains(name, "UCS2") || strings.Contains(name, "UTF16") {
			f.encoding = utf16Encoding{}
		}
		return f
	}
	scale := 1.0
	if m := v.Key("FontMatrix"); !m.IsNull() {
		scale = m.Index(0).Float64() * glyphUnits
	}
	first, widths := int(v.Key("FirstChar").Int64()), v.Key("Widths")
	for i := range widths.Len() {
		f.widths[first+i] = widths.Index(i).Float64() * scale
	}
	if v.Key("Encoding").IsNull() {
		v = builtInEncoding(v.Key("FontDescriptor").Key("FontFile"))
	}
	f.encoding = (&pdf.Font{V: v}).Encoder()
	return f
}

// builtInEncoding returns a font dictionary with the glyph names that a Type 1
// program lists, as TeX's do: in its formulas, the code of ":" draws a ".".
// Only the library knows what the names mean, and it reads them only from a PDF.
func builtInEncoding(program pdf.Value) pdf.Value {
	var names strings.Builder
	source, _ := readStreams(program) // what was read still serves
	clearPart, _, _ := strings.Cut(source, "eexec")
	interpret(clearPart, func(operator string, args operands) {
		if operator == "put" && len(args) == 2 && !args[1].isString && indexOrEnd(args[1].text, delimiters+"#") == len(args[1].text) {
			fmt.Fprintf(&names, " %d/%s", byte(args[0].number), args[1].text)
		}
	})
	if names.Len() == 0 {
		return pdf.Value{}
	}
	file := "%PDF-1.4\nxref\n0 1\n0000000000 65535 f \ntrailer\n<</Size 1/Encoding<</Differences[" + names.String() + "]>>>>\nstartxref\n9\n%%EOF\n"
	document, err := pdf.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		return pdf.Value{}
	}
	return document.Trailer()
}

// readWideWidths reads entries of the forms "first [w w ...]" and "first last w".
func (f *font) readWideWidths(v pdf.Value) {
	if f.defaultWidth = glyphUnits; !v.Key("DW").IsNull() {
		f.defaultWidth = v.Key("DW").Float64()
	}
	for list, i := v.Key("W"), 0; i+1 < list.Len(); i += 2 {
		first, second := int(list.Index(i).Int64()), list.Index(i+1)
		if second.Kind() == pdf.Array {
			for j := range second.Len() {
				f.widths[first+j] = second.Index(j).Float64()
			}
			continue
		}
		i++
		for code := max(first, 0); code <= min(int(second.Int64()), maxCode); code++ {
			f.widths[code] = list.Index(i + 1).Float64()
		}
	}
}

// readTexts reads a ToUnicode table. The library passes over that of a font that
// also has an encoding, which is how ligatures and most scripts are written.
func (f *font) readTexts(table pdf.Value) {
	source, _ := readStreams(table) // what was read still serves
	interpret(source, func(operator string, args operands) {
		for ; operator == "endbfchar" && len(args) >= 2; args = args[2:] {
			f.addRange(number(args[0].text), number(args[0].text), args[1].text)
		}
		for operator == "endbfrange" && len(args) >= 3 {
			first, last, text := number(args[0].text), number(args[1].text), args[2]
			args = args[3:]
			f.addRange(first, last, text.text)
			for code := first; text.isOpen && code <= last && len(args) > 0; code, args = code+1, args[1:] {
				f.addRange(code, code, args[0].text)
			}
		}
	})
}

// addRange gives the first code a text, and counts up its last character for the others.
func (f *font) addRange(first, last int, text string) {
	runes := []rune(utf16Encoding{}.Decode(text))
	for code := first; code <= min(last, maxCode) && len(runes) > 0; code++ {
		f.texts[code] = string(runes)
		runes[len(runes)-1]++
	}
}

func number(code string) (n int) {
	for i := range min(len(code), 3) {
		n = n<<8 | int(code[i])
	}
	return n
}

type utf16Encoding struct{}

func (utf16Encoding) Decode(raw string) string {
	var units []uint16
	for ; raw != ""; raw = raw[min(2, len(raw)):] {
		units = append(units, uint16(number(raw[:min(2, len(raw))])))
	}
	return string(utf16.Decode(units))
}

func (f *font) glyph(code string) glyph {
	g, isKnown := f.glyphs[code]
	if isKnown {
		return g
	}
	if g.width, isKnown = f.widths[number(code)]; !isKnown {
		g.width = f.defaultWidth
	}
	if g.text, isKnown = f.texts[number(code)]; !isKnown {
		if g.text = "?"; f.encoding != nil {
			g.text = f.encoding.Decode(code)
		}
	}
	g.width, g.text = g.width/glyphUnits, plain(g.text)
	f.glyphs[code] = g
	return g
}

// plain spells ligatures out, and puts "?" for a glyph that the font does not explain.
func plain(text string) string {
	if strings.ContainsAny(text, "ﬀﬁﬂﬃﬄﬅﬆ") {
		return norm.NFKC.String(text)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || r == unicode.ReplacementChar:
			return '?'
		}
		return r
	}, text)
}
