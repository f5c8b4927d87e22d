package convert

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/image/draw"

	"github.com/mcpkit/mcpkit/servers/filesystem/internal/convert/sample"
)

const (
	body = `<w:document><w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>One &amp; </w:t><w:delText>gone</w:delText><w:t>two</w:t><w:tab/><w:t>three</w:t>
<w:footnoteReference w:id="2"/></w:r></w:p><w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr><w:t>item</w:t><mc:Fallback><w:t>twice</w:t></mc:Fallback></w:p>
<w:tbl><w:tr><w:tc><w:p><w:t>a</w:t></w:p><w:p><w:t>b</w:t></w:p></w:tc><w:tc><w:p/></w:tc><w:tc><w:p><w:t>c</w:t></w:p></w:tc></w:tr></w:tbl></w:document>`
	sheet = `<sheetData><row><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c><c t="inlineStr"><is><t>007</t></is></c></row><row/>
<row><c r="B3" s="1"><v>45296</v></c><c s="2"><v>45296.5</v></c><c s="3"><v>0.07</v></c><c s="4"><v>0.10000000000000001</v></c><c t="b"><v>1</v></c><c><f>A1+1</f></c><c t="e"><v>#N/A</v></c></row></sheetData>`
	page = `BT /F 10 Tf 50 700 Td [(Wo) 20 (rds) -400 (apart)] TJ 0 -12 Td (next) Tj 60 0 Td (\001rst) Tj
BI /W 1 ID (EI\ EI % comment
14 TL <020304 05> ' (\((a)\
\051) Tj ET (never closed`
)

func workbookOf(sheet string) []byte {
	return sample.Zip(map[string]string{
		"xl/workbook.xml":            `<sheets><sheet name="Sales" r:id="r1"/></sheets>`,
		"xl/_rels/workbook.xml.rels": `<Relationship Id="r1" Target="worksheets/s.xml"/>`,
		"xl/sharedStrings.xml":       "<si><r><t>na</t></r><r><t>me</t></r><rPh><t>guide</t></rPh></si><si><t>two\nlines</t></si>",
		"xl/styles.xml": `<numFmt numFmtId="164" formatCode="d/m/yy h:mm"/><numFmt numFmtId="165" formatCode="[Red]0.0&quot; days&quot;"/><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="165"/></cellXfs>`,
		"xl/worksheets/s.xml": sheet,
	})
}

func documentOf(body string) []byte {
	return sample.Zip(map[string]string{"word/document.xml": body, "word/footnotes.xml": `<w:footnote w:id="2"><w:p><w:t> Note</w:t></w:p></w:footnote>`})
}

func textOf(file []byte) (string, error) {
	var out strings.Builder
	err := writeText(&out, io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	return out.String(), err
}

func TestDocuments(t *testing.T) {
	for want, file := range map[string][]byte{
		"One & two\tthree[2]\n- item\na b\t\tc\n[2] Note\n":                                                            documentOf(body),
		"[sheet Sales]\nname\t\t\"two\\nlines\"\t007\n\t2024-01-05\t2024-01-05 12:00:00\t7%\t0.1\tTRUE\t=A1+1\t#N/A\n": workbookOf(sheet),
		"[page 1]\nWords apart\nnext first\nЖ中αβ((a))\n[page 2]\n[no text; the page may be a scan]\n":                  sample.PDF(page, "0 0 m"),
	} {
		if got, err := textOf(file); got != want || err != nil {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestTextPastTheLimitIsAnnounced(t *testing.T) {
	got, err := textOf(workbookOf(strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 2000)))
	if err != nil || len(got) > maxText+100 || !strings.HasSuffix(got, "past the limit of 16 MiB of text]\n") {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

// FuzzDocuments reaches our own readers; a whole file would seldom get past its checksums.
func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{body, sheet, page} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, part string) {
		formatOfCode(part)
		orientation(strings.NewReader("Exif\x00\x00" + part))
		for _, file := range [][]byte{documentOf(part), workbookOf(part), sample.PDF(part)} {
			got, err := textOf(file)
			if err != nil && strings.Contains(err.Error(), "runtime error") || len(got) < maxText && !utf8.ValidString(got) {
				t.Errorf("got %q, %v", got, err)
			}
		}
	})
}

func TestAPhotoOnItsSideIsSetUpright(t *testing.T) {
	exif := "\xff\xd8\xff\xe1..Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"
	picture, red := image.NewRGBA(image.Rect(0, 0, 3, 2)), color.RGBA{R: 255, A: 255}
	picture.SetRGBA(0, 0, red)
	if got := turn(picture, orientation(strings.NewReader(exif))); got.Rect.Size() != image.Pt(2, 3) || got.RGBAAt(1, 0) != red {
		t.Errorf("got %v", got)
	}
}

func TestAPictureIsScaledWithoutSeams(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 301, 703))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	got := shrink(noise, 400)
	want := image.NewRGBA(image.Rect(0, 0, 171, 400))
	if draw.ApproxBiLinear.Scale(want, want.Rect, noise, noise.Rect, draw.Src, nil); !bytes.Equal(got.Pix, want.Pix) {
		t.Errorf("the bands of %v differ from the whole", got.Rect)
	}
}

func TestCellsKeepTheirDigitsAndEscapedCharacters(t *testing.T) {
	got, err := textOf(workbookOf(`<row><c><v>12345678901234567</v></c><c t="str"><v>a_x000D_b</v></c><c t="str"><v>_x005F_x0041_ max_x</v></c></row>`))
	if want := "[sheet Sales]\n12345678901234567\t\"a\\rb\"\t_x0041_ max_x\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
