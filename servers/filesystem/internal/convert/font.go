package convert

import (
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

const (
	// glyphUnits is how many units of a glyph's width make the font's size.
	glyphUnits = 1000
	// usualWidth stands in for the widths of the standard fonts, which a PDF leaves out.
	usualWidth    = 500
	maxCode       = 1<<16 - 1
	maxTableBytes = 4 << 20
)

var tableTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[[:xdigit:]\s]*>|[\[\]]|(?:begin|end)bf(?:char|range)`)
})

var encodingEntries = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`dup (\d+) ?(/\w+) put`) })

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
	for _, entry := range encodingEntries().FindAllStringSubmatch(readTable(program), -1) {
		fmt.Fprintf(&names, " %s %s", entry[1], entry[2])
	}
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

func readTable(stream pdf.Value) string {
	content, _ := io.ReadAll(io.LimitReader(stream.Reader(), maxTableBytes)) // what was read still serves
	return string(content)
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
	var items []string
	// listAt is where in items a bracketed list began, or 0.
	section, listAt := "", 0
	for _, token := range tableTokens().FindAllString(readTable(table), -1) {
		switch token[0] {
		case '<':
			raw, _ := hex.DecodeString(strings.Join(strings.Fields(token[1:len(token)-1]), "")) // a damaged entry spoils only itself
			items = append(items, string(raw))
		case '[':
			listAt = len(items)
		case ']':
			for i := 2; listAt == 2 && i < len(items); i++ {
				f.texts[number(items[0])+i-2] = utf16Encoding{}.Decode(items[i])
			}
			items, listAt = nil, 0
		default:
			section, items = token, nil
		}
		switch {
		case section == "beginbfchar" && len(items) == 2:
			f.addRange(items[0], items[0], items[1])
			items = nil
		case section == "beginbfrange" && len(items) == 3 && listAt == 0:
			f.addRange(items[0], items[1], items[2])
			items = nil
		}
	}
}

// addRange gives the first code a text, and counts up its last character for the others.
func (f *font) addRange(first, last, text string) {
	runes := []rune(utf16Encoding{}.Decode(text))
	for code := number(first); code <= min(number(last), maxCode) && len(runes) > 0; code++ {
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
