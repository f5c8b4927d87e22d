package convert

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

const zipMagic = "PK\x03\x04"

// A part over plainPartBytes may be at most maxExpansion times its stored size.
// Spreadsheets, which compress best, reach about 30.
const plainPartBytes, maxExpansion = 8 << 20, 200

// An archive is a docx or xlsx file: XML parts in a zip.
type archive struct {
	parts map[string]*zip.File
	text  *textWriter
}

func writeOffice(w *textWriter, file *io.SectionReader) error {
	zipped, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	a := archive{parts: map[string]*zip.File{}, text: w}
	for _, part := range zipped.File {
		a.parts[strings.ToLower(part.Name)] = part
	}
	switch {
	case a.parts["xl/workbook.xml"] != nil:
		return a.writeWorkbook()
	case a.parts["word/document.xml"] != nil:
		return a.writeDocument("word/document.xml")
	case a.parts["word/document2.xml"] != nil: // as Word for the web names it
		return a.writeDocument("word/document2.xml")
	}
	return ErrOtherKind
}

// A visitor gets a part's tokens, by names without a namespace. Any may be nil.
type visitor struct {
	start func(name string, attr func(string) string)
	end   func(name string)
	// text gets what is directly inside the element with this name.
	text func(name string, text []byte)
}

// unseen are elements whose content a reader of the document does not see:
// a second form of a drawing, text that was moved away, and phonetic guides.
var unseen = []string{"Fallback", "moveFrom", "rPh"}

// read visits a part until the text is full. One that is missing is fs.ErrNotExist.
func (a archive) read(name string, v visitor) error {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	// Package zip fails a part that outgrows its stated size.
	if size := part.UncompressedSize64; size > plainPartBytes && size/maxExpansion > part.CompressedSize64 {
		return expandsTooFar()
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	decoder := xml.NewDecoder(content)
	var open xml.StartElement
	attr := func(name string) string {
		for _, a := range open.Attr {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	for hidden := 0; !a.text.isFull(); {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if open = token; hidden > 0 || slices.Contains(unseen, open.Name.Local) {
				hidden++
			} else if v.start != nil {
				v.start(open.Name.Local, attr)
			}
		case xml.EndElement:
			if open = (xml.StartElement{}); hidden > 0 {
				hidden--
			} else if v.end != nil {
				v.end(token.Name.Local)
			}
		case xml.CharData:
			if hidden == 0 && v.text != nil {
				v.text(open.Name.Local, token)
			}
		}
	}
	return nil
}

// readIfPresent is read for a part that a document may lack.
func (a archive) readIfPresent(name string, v visitor) error {
	if a.parts[strings.ToLower(name)] == nil {
		return nil
	}
	return a.read(name, v)
}

// writeDocument writes a line for each paragraph or table row, with tabs between
// cells, and then the notes.
func (a archive) writeDocument(body string) error {
	w := a.text
	cellDepth, inProperties := 0, false
	// pending separates cells and their paragraphs, once more text shows that it is needed.
	pending := ""
	write := func(text string) { w.write(pending); w.write(text); pending = "" }
	lineBreak := func() {
		if cellDepth == 0 {
			write("\n")
		} else if pending == "" {
			pending = " "
		}
	}
	v := visitor{
		start: func(name string, attr func(string) string) {
			switch name {
			case "pPr":
				inProperties = true
			case "tc":
				cellDepth++
			case "tab":
				if !inProperties { // there it defines a tab stop
					write("\t")
				}
			case "br", "cr":
				lineBreak()
			case "noBreakHyphen":
				write("-")
			case "numId":
				if attr("val") != "0" {
					write("- ")
				}
			case "footnoteReference", "endnoteReference":
				write("[" + attr("id") + "]")
			case "footnote", "endnote":
				if attr("type") == "" {
					write("[" + attr("id") + "]")
				}
			}
		},
		text: func(name string, text []byte) {
			if name == "t" {
				write(string(text))
			}
		},
		end: func(name string) {
			switch name {
			case "pPr":
				inProperties = false
			case "p":
				lineBreak()
			case "tc":
				cellDepth, pending = cellDepth-1, strings.TrimSuffix(pending, " ")+"\t"
			case "tr":
				pending = ""
				lineBreak()
			}
		},
	}
	return cmp.Or(a.read(body, v), a.readIfPresent("word/footnotes.xml", v), a.readIfPresent("word/endnotes.xml", v))
}
