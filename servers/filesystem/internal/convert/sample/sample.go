// Package sample makes small documents for tests.
package sample

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
)

// Zip returns an archive of these parts. Nothing that writes to memory fails.
func Zip(parts map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		part, _ := archive.Create(name)
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return out.Bytes()
}

// PDF returns a document with a page for each set of drawing instructions. Its
// font is named F, and has the ligature "fi" and then Ж, 中, α and β from code 1.
func PDF(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", stream("1 beginbfchar <01> <FB01> endbfchar 2 beginbfrange <02> <03> [<0416> <4E2D>] <04> <05> <03B1> endbfrange")}
	var kids []byte
	for _, page := range pages {
		kids = fmt.Appendf(kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R>>", len(objects)+2), stream(page))
	}
	const font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding/ToUnicode 3 0 R>>"
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/Resources<</Font<</F %s>>>>>>", len(pages), kids, font)
	file, table := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(file))
}

func stream(content string) string {
	var out bytes.Buffer
	deflater, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	_, _ = io.WriteString(deflater, content)
	_ = deflater.Close()
	return fmt.Sprintf("<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", out.Len(), &out)
}
