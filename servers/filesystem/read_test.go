package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/convert/sample"
)

func utf16LE(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestRead(t *testing.T) {
	f := serve(t, files{
		"lf": "a\nb\n", "crlf": "a\r\nb\r\nc", "empty": "", "blank": "a\n\n", "bom": "\ufeffa\nb", "utf16": utf16LE("é\n\u0a0a\u0100\n😀\n"),
		"gbk": "x\n\xd6\xd0\xce\xc4\n", "mz": "MZ is text", "9.41\u202fAM": "shot",
	})
	for want, a := range map[string]args{
		"a\nb\n": {"path": "lf", "head": 0}, "b": {"path": "lf", "tail": 1}, "a": {"path": "crlf", "head": 1}, "a\nb": {"path": "bom", "tail": 9},
		"b\r\nc": {"path": "crlf", "offset": 2}, "": {"path": "blank", "tail": 1}, "c": {"path": "crlf", "offset": 3, "limit": 5},
		"é\n\u0a0a\u0100\n😀\n": {"path": "utf16"}, "\u0a0a\u0100\n😀": {"path": "utf16", "tail": 2}, "中文": {"path": "gbk", "encoding": "gbk", "tail": 1},
		"MZ is text": {"path": "mz"}, "shot": {"path": "9.41 AM"},
		"[offset is past the end: the text has 3 lines]": {"path": "crlf", "offset": 9}, "[offset is past the end: the text has 2 lines]": {"path": "lf", "offset": 3},
	} {
		equal(t, f.Text("read_text_file", a), want)
	}
	equal(t, f.Text("read_text_file", args{"path": "empty", "tail": 1})+f.Text("read_text_file", args{"path": "empty"}), "")
	servertest.Contains(t, f.Text("read_text_file", args{"path": "gbk"}), "x\n\ufffd", "give encoding")
	f.Fails(fault.InvalidArgument, "read_text_file", args{"path": "lf", "head": 1, "tail": 1})
	f.Fails(fault.InvalidArgument, "read_text_file", args{"path": "lf", "encoding": "klingon"})
	f.Fails(fault.InvalidArgument, "read_text_file", args{"path": "."})
	f.Fails(fault.NotFound, "read_text_file", args{"path": "missing"})
}

func TestPartsOfHugeFiles(t *testing.T) {
	var head strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&head, "line %d\n", i+1)
	}
	f := serve(t, files{"log": head.String(), "line": strings.Repeat("x", 3<<20)})
	log, err := os.OpenFile(f.at("log"), os.O_WRONLY, 0)
	must(t, err)
	_, err = log.WriteAt([]byte("\nthe end\n"), 1<<30) // a hole lies between
	must(t, err)
	must(t, log.Close())
	equal(t, f.Text("read_text_file", args{"path": "log", "offset": 500, "limit": 2}), "line 500\nline 501")
	equal(t, f.Text("read_text_file", args{"path": "log", "tail": 1}), "the end")
	equal(t, f.Text("read_text_file", args{"path": "log", "offset": 2002}), "the end\n")
	got := f.Text("read_text_file", args{"path": "line", "head": 1})
	equal(t, strings.TrimLeft(got, "x"), fmt.Sprintf("\n[more of this line: call again with offset=1 column=%d]", strings.Count(got, "x")+1))
	f.Text("write_file", args{"path": "log", "content": "more\n", "append": true})
	f.Text("undo_change", nil)
	equal(t, f.Text("read_text_file", args{"path": "log", "tail": 1}), "the end")
	f.Fails(fault.TooLarge, "edit_file", edits("log", "the end", ""))
	f.checkMemory()
}

func (f *fixture) checkMemory() {
	f.t.Helper()
	if peak := servertest.PeakMemory(f.t, f.Cmd.Process.Pid); peak > 64<<20 && !servertest.HasRaceDetector() {
		f.t.Errorf("the server has held %d MiB", peak>>20)
	}
}

// pages follows a tool's closing lines, and returns its pages joined without them.
func (f *fixture) pages(tool string, a args) (whole string, count int) {
	more := regexp.MustCompile(`(?:\n\[more of this line: |\[(?:\d+ of \d+ entries; )?more: )call again with ([^\]]*)\]$`)
	for {
		page := f.Text(tool, a)
		count++
		note := more.FindStringSubmatch(page)
		if note == nil {
			return whole + page, count
		}
		whole += strings.TrimSuffix(page, note[0])
		for setting := range strings.FieldsSeq(note[1]) {
			name, value, _ := strings.Cut(setting, "=")
			number, _ := strconv.Atoi(value)
			a = with(a, name, number)
		}
	}
}

func TestPagesOfTextJoinToTheWhole(t *testing.T) {
	f := serve(t, nil, "--max-result-bytes", "1KiB")
	random := rand.New(rand.NewPCG(6, 6))
	for range 40 {
		lines := make([]string, 1+random.IntN(60))
		for i := range lines {
			lines[i] = strings.Repeat([]string{"x", "é", "日", "😀 "}[random.IntN(4)], []int{0, 3, 20, 20, 900}[random.IntN(5)]) + "\n"
		}
		text := strings.Join(lines, "")
		f.put("f", []string{text, "\ufeff" + text, utf16LE(text)}[random.IntN(3)])
		from, n := random.IntN(len(lines)), 1+random.IntN(len(lines))
		part := func(from, to int) string {
			return strings.TrimSuffix(strings.Join(lines[from:min(to, len(lines))], ""), "\n")
		}
		for _, c := range []struct {
			a    args
			want string
		}{{args{}, text}, {args{"head": n}, part(0, n)}, {args{"tail": n}, part(len(lines)-n, len(lines))}, {args{"offset": from + 1, "limit": n}, part(from, from+n)}} {
			got, _ := f.pages("read_text_file", with(c.a, "path", "f"))
			equal(t, got, c.want)
		}
	}
}

func TestReadMultipleFiles(t *testing.T) {
	long := strings.Repeat("a line of text\n", 5000)
	f := serve(t, files{"a": "A", "b": "B\n", "long": long, "fits": long[:30_000]})
	got := f.Text("read_multiple_files", args{"paths": []string{"a", "missing", "b"}})
	servertest.Contains(t, got, "a:\nA\n\n---\nmissing: Error - not_found", "\n---\nb:\nB\n\n")
	got = f.Text("read_multiple_files", args{"paths": []string{"long", "long", "a"}})
	if strings.Count(got, "[more: call read_text_file with offset=") != 2 || !strings.HasSuffix(got, "a:\nA\n") || len(got) < 30_000 {
		t.Errorf("got %d bytes, ending %q", len(got), got[len(got)-200:])
	}
	servertest.Lacks(t, f.Text("read_multiple_files", args{"paths": []string{"fits", "a", "b"}}), "[more")
	f.put("short", long[:600])
	got = f.Text("read_multiple_files", args{"paths": strings.Fields(strings.Repeat("short ", 100))})
	servertest.Contains(t, got, "[more: call again with the last ")
	servertest.Lacks(t, got, "offset=")
}

func TestDocuments(t *testing.T) {
	docx := func(body string) string { return string(sample.Zip(files{"word/document.xml": body})) }
	pdf := string(sample.PDF("BT /F 9 Tf (one) Tj ET", "BT /F 9 Tf (two) Tj ET"))
	f := serve(t, files{
		"a.docx": docx("<p><t>one</t></p><p><t>two</t></p>"), "a.pdf": pdf, "a.zip": string(sample.Zip(files{"x": ""})),
		"cut.pdf": pdf[:200], "loop.pdf": strings.Replace(pdf, "Kids[4 0 R", "Kids[2 0 R", 1),
		"endless.docx": docx(strings.Repeat("<p>", 4<<20)), "endless.pdf": string(sample.PDF(strings.Repeat(" ", 33<<20))),
		"greedy.pdf": string(sample.PDF(strings.Repeat("q ", 8<<20))),
	})
	equal(t, f.Text("read_text_file", args{"path": "a.docx", "tail": 1}), "two")
	equal(t, f.Text("read_text_file", args{"path": "a.pdf"}), "[page 1]\none\n[page 2]\ntwo\n")
	f.put("a.docx", docx("<p><t>one</t></p><p><t>new</t></p>"))
	equal(t, f.Text("read_text_file", args{"path": "a.docx", "offset": 2}), "new\n")
	servertest.Contains(t, f.Fails(fault.InvalidArgument, "read_text_file", args{"path": "a.zip"}), "application/zip", "read_media_file")
	for name, code := range map[string]fault.Code{
		"cut.pdf": fault.InvalidArgument, "loop.pdf": fault.InvalidArgument, "endless.docx": fault.TooLarge, "endless.pdf": fault.TooLarge, "greedy.pdf": fault.TooLarge,
	} {
		f.Fails(code, "read_text_file", args{"path": name})
	}
	for _, name := range []string{"a.docx", "a.pdf", "a.zip"} {
		f.Fails(fault.InvalidArgument, "write_file", args{"path": name, "content": "text"})
		f.Fails(fault.InvalidArgument, "edit_file", edits(name, "P", "Q"))
	}
	f.checkMemory()
}

func TestTheLargestReadsStayWithinMemory(t *testing.T) {
	wide := string(sample.Zip(files{
		"xl/workbook.xml": `<sheet name="s" id="1"/>`, "xl/_rels/workbook.xml.rels": `<Relationship Id="1" Target="s.xml"/>`,
		"xl/s.xml": strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 1100),
	}))
	f := serve(t, files{
		"a.xlsx": wide, "b.xlsx": wide, "media": strings.Repeat("\x00", maxMediaBytes),
		"blob": strings.Repeat("\x00", maxResourceBytes), "text": strings.Repeat("\"\n", maxResourceBytes/2),
	})
	for _, name := range []string{"a.xlsx", "b.xlsx", "b.xlsx", "a.xlsx"} {
		must(t, os.Chtimes(f.at(name), time.Time{}, time.Unix(1e9, 0))) // old enough to be kept
		servertest.Contains(t, f.Text("read_text_file", args{"path": name, "tail": 1}), "past the limit")
	}
	f.checkMemory()
	f = f.another(f.root)
	f.Text("read_media_file", args{"path": "media"})
	f.checkMemory()
	f = f.another(f.root)
	for _, name := range []string{"blob", "text"} {
		_, err := f.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uriOfPath(f.at(name))})
		must(t, err)
	}
	f.checkMemory()
}

func TestMedia(t *testing.T) {
	picture := func(width, height int) string {
		var out bytes.Buffer
		noise := image.NewGray(image.Rect(0, 0, width, height))
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
		must(t, png.Encode(&out, noise))
		return out.String()
	}
	small := picture(8, 8)
	f := serve(t, files{
		"small": small, "large": picture(2400, 400), "a.wav": "RIFF\x24\x00\x00\x00WAVEfmt ", "a.bin": "\x00\x01", "huge.bin": strings.Repeat("\x00", maxMediaBytes+1),
	})
	block := func(name string) (servertest.Reply, mcp.Content) {
		reply := f.Call("read_media_file", args{"path": name})
		return reply, reply.Content[len(reply.Content)-1]
	}
	reply, content := block("small")
	equal(t, reply.Text+content.(*mcp.ImageContent).MIMEType+string(content.(*mcp.ImageContent).Data), "image/png"+small)
	reply, content = block("large")
	servertest.Contains(t, reply.Text, "scaled down", "2400x400")
	data := content.(*mcp.ImageContent).Data
	if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err != nil || config.Width > 2000 || config.Width/config.Height != 6 || len(data)*4/3 > 1e6 {
		t.Errorf("got %+v in %d bytes, %v", config, len(data), err)
	}
	_, content = block("a.wav")
	equal(t, content.(*mcp.AudioContent).MIMEType, "audio/wav")
	_, content = block("a.bin")
	equal(t, content.(*mcp.EmbeddedResource).Resource.Blob, []byte{0, 1})
	f.Fails(fault.TooLarge, "read_media_file", args{"path": "huge.bin"})
	servertest.Contains(t, f.Fails(fault.InvalidArgument, "read_text_file", args{"path": "small"}), "image/png", "read_media_file")
}

func TestAMisspeltPathIsOfferedItsNearest(t *testing.T) {
	f := serve(t, files{"source/deep/count.go": "", "source/.env": ""})
	meant := func(name string) string { return fmt.Sprintf("Did you mean %q?", f.at(name)) }
	for _, path := range []string{"source/deep/cuont.go", "sourse/deep/count.go"} {
		for _, tool := range []string{"read_text_file", "get_file_info", "delete_file"} {
			servertest.Contains(t, f.Fails(fault.NotFound, tool, args{"path": path}), meant("source/deep/count.go"))
		}
	}
	servertest.Contains(t, f.Fails(fault.NotFound, "search_files", args{"path": "sources", "pattern": "*"}), meant("source"))
	for _, path := range []string{"source/deep/other.py", "sourse/absent", "source/.enw"} {
		servertest.Contains(t, f.Fails(fault.NotFound, "read_text_file", args{"path": path}), "List its folder")
	}
}
