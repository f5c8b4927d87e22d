package bench

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const fsOfficial = "@modelcontextprotocol/server-filesystem"

func fsOurs(b *testing.B, args ...string) *server {
	return start(b, "mcp-filesystem", ours(b, "filesystem", args...))
}

func fsPair(b *testing.B, root string) (us, them *server) {
	return fsOurs(b, root), start(b, "server-filesystem", peer(b, fsOfficial, "dist/index.js", root))
}

func fsLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "line %09d of a log, with \"quotes\" and words to fill it up.\n", i+1) // 64 bytes
	}
	return text.String()
}

func fsCheck(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// fsAround returns a side that does untimed work before and after each run.
func fsAround(s side, before, after func()) side {
	timed := s.run
	s.run = func() ([]byte, time.Duration) {
		if before != nil {
			before()
		}
		if after != nil {
			defer after()
		}
		return timed()
	}
	return s
}

func BenchmarkFilesystemLaunch(b *testing.B) {
	root := b.TempDir()
	m := compare(b, "filesystem, launch to tools/list", 20, 25,
		launching(b, "mcp-filesystem", func() *exec.Cmd { return ours(b, "filesystem", root) }, "read_text_file"),
		launching(b, "server-filesystem", func() *exec.Cmd { return peer(b, fsOfficial, "dist/index.js", root) }, "read_text_file"))
	atMost("of its memory", float64(m[0].peak)/float64(m[1].peak), 0.25)
	atMost("KB of tools", float64(m[0].replyBytes)/1000, 12)
}

// fsRow is a call that both servers take.
type fsRow struct {
	title, tool string
	args        servertest.Args
	want        string
	n           int
	target      float64
}

func fsCompare(b *testing.B, us, them *server, rows ...fsRow) {
	for _, r := range rows {
		sides := []side{us.calling(r.tool, r.args, r.want)}
		if them != nil {
			sides = append(sides, them.calling(r.tool, r.args, r.want))
		}
		compare(b, r.tool+", "+r.title, r.n, r.target, sides...)
	}
}

func BenchmarkFilesystemRead(b *testing.B) {
	files := map[string]string{"4k.txt": fsLines(64), "24k.txt": fsLines(384), "16m.txt": fsLines(1 << 18)}
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprintf("small/%03d.txt", i))
		files[names[i]] = fsLines(3)
	}
	files["icon.jpg"], files["photo.jpg"] = fsPhoto(b, 128, 96), fsPhoto(b, 4000, 3000)
	files["small.docx"], files["large.docx"] = fsDocx(b, 50), fsDocx(b, 100_000)
	root := servertest.Tree(b, files)
	log, err := os.Create(filepath.Join(root, "1g.log"))
	fsCheck(b, err)
	for range 64 {
		_, err = log.WriteString(files["16m.txt"])
		fsCheck(b, err)
	}
	fsCheck(b, log.Close())
	at := func(name string) string { return filepath.Join(root, name) }
	us, them := fsPair(b, root)
	fsCompare(b, us, them,
		fsRow{"4 KiB", "read_text_file", servertest.Args{"path": at("4k.txt")}, files["4k.txt"], 4000, 3},
		fsRow{"24 KiB", "read_text_file", servertest.Args{"path": at("24k.txt")}, files["24k.txt"], 2000, 4},
		fsRow{"tail of 4 KiB", "read_text_file", servertest.Args{"path": at("4k.txt"), "tail": 10}, "line 000000064", 2000, 2},
		fsRow{"tail of 1 GiB", "read_text_file", servertest.Args{"path": at("1g.log"), "tail": 10}, "line 000262144", 2000, 2},
		fsRow{"3 files", "read_multiple_files", servertest.Args{"paths": names[:3]}, names[2], 1000, 2},
		fsRow{"100 files", "read_multiple_files", servertest.Args{"paths": names}, names[99] + ":\nline", 200, 2},
		fsRow{"a small picture", "read_media_file", servertest.Args{"path": at("icon.jpg")}, "", 1000, 2},
		fsRow{"12 million pixels, which only we scale", "read_media_file", servertest.Args{"path": at("photo.jpg")}, "", 3, 0},
		fsRow{"a small file", "get_file_info", servertest.Args{"path": at("4k.txt")}, "size: 4096", 2000, 2},
		fsRow{"1 GiB", "get_file_info", servertest.Args{"path": at("1g.log")}, "size: 1073741824", 2000, 2},
		fsRow{"one root", "list_allowed_directories", servertest.Args{}, root, 2000, 2})
	fsCompare(b, us, nil, fsRow{"line 16,000,000 of 1 GiB", "read_text_file", servertest.Args{"path": at("1g.log"), "offset": 16_000_000, "limit": 10}, "line 000009216", 3, 0})
	for name, n := range map[string]int{"small.docx": 40, "large.docx": 3} {
		unsettle := func() { fsCheck(b, os.Chtimes(at(name), time.Now(), time.Now())) }
		compare(b, "read_text_file, first page of "+name, n, 0, fsAround(us.calling("read_text_file", servertest.Args{"path": name}, "Paragraph 7\n"), unsettle, nil))
	}
	atMost("MiB after all reads", float64(us.peak())/(1<<20), 64)
}

func fsPhoto(b *testing.B, width, height int) string {
	picture, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i/4%width/20 + random.IntN(24))
	}
	var out bytes.Buffer
	fsCheck(b, jpeg.Encode(&out, picture, &jpeg.Options{Quality: 90}))
	return out.String()
}

func fsDocx(b *testing.B, paragraphs int) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	part, err := archive.Create("word/document.xml")
	fsCheck(b, err)
	for i := range paragraphs {
		fmt.Fprintf(part, "<w:p><w:r><w:t>Paragraph %d</w:t></w:r></w:p>", i)
	}
	fsCheck(b, archive.Close())
	return out.String()
}

func BenchmarkFilesystemList(b *testing.B) {
	files := map[string]string{}
	for dir, n := range map[string]int{"small": 50, "large": 200_000} {
		for i := range n {
			files[fmt.Sprintf("%s/file-%06d.txt", dir, i)] = ""
		}
	}
	root := servertest.Tree(b, files)
	us, them := fsPair(b, root)
	small, large := servertest.Args{"path": filepath.Join(root, "small")}, servertest.Args{"path": filepath.Join(root, "large")}
	for _, tool := range []string{"list_directory", "list_directory_with_sizes", "directory_tree"} {
		fsCompare(b, us, them, fsRow{"50 files", tool, small, "file-000049.txt", 1000, 2}, fsRow{"200,000 files", tool, large, "file-000049.txt", 3, 2})
	}
	atMost("MiB after all listings", float64(us.peak())/(1<<20), 64)
	source := fsGoSource(b)
	us, them = fsPair(b, source)
	fsCompare(b, us, them, fsRow{"Go's source", "directory_tree", servertest.Args{"path": source}, "bufio", 5, 2})
}

// The official server neither flushes what it writes nor keeps a way back.
func BenchmarkFilesystemChange(b *testing.B) {
	files := map[string]string{"small.txt": fsLines(64), "large.txt": fsLines(800_000), "few/a.txt": fsLines(64)}
	for i := range 2000 {
		files[fmt.Sprintf("many/%02d/%04d.txt", i/100, i)] = fsLines(64)
	}
	root := servertest.Tree(b, files)
	at := func(name string) string { return filepath.Join(root, name) }
	us, them := fsPair(b, root)
	both := func(title, tool string, args servertest.Args, n int, before, after func()) {
		compare(b, tool+", "+title, n, 2, fsAround(us.calling(tool, args), before, after), fsAround(them.calling(tool, args), before, after))
	}
	remove := func() { fsCheck(b, os.RemoveAll(at("new"))) }
	both("4 KiB, new", "write_file", servertest.Args{"path": at("new"), "content": fsLines(64)}, 200, nil, remove)
	both("4 KiB, replacing", "write_file", servertest.Args{"path": at("written"), "content": fsLines(64)}, 200, nil, nil)
	both("8 MiB", "write_file", servertest.Args{"path": at("written"), "content": fsLines(1 << 17)}, 5, nil, nil)
	for name, n := range map[string]int{"small.txt": 200, "large.txt": 3} {
		restore := func() { fsCheck(b, os.WriteFile(at(name), []byte(files[name]), 0o600)) }
		edits := []servertest.Args{{"oldText": "line 000000033", "newText": "LINE"}}
		both(fmt.Sprintf("%d KiB", len(files[name])>>10), "edit_file", servertest.Args{"path": at(name), "edits": edits}, n, nil, restore)
	}
	both("one folder", "create_directory", servertest.Args{"path": at("new")}, 200, nil, remove)
	compare(b, "create_directory, 20 deep", 100, 0, fsAround(us.calling("create_directory", servertest.Args{"path": strings.Repeat("new/", 20)}), nil, remove))
	undo := us.calling("undo_change", servertest.Args{}, "Undid")
	for _, c := range []struct {
		title, dir string
		n          int
	}{{"1 file", "few", 200}, {"2,000 files", "many", 3}} {
		both(c.title, "move_file", servertest.Args{"source": at(c.dir), "destination": at("new")}, c.n, nil, func() { fsCheck(b, os.Rename(at("new"), at(c.dir))) })
		for tool, args := range map[string]servertest.Args{
			"copy_file":        {"source": c.dir, "destination": "new"},
			"delete_file":      {"path": c.dir, "recursive": true},
			"replace_in_files": {"path": c.dir, "pattern": "line 000000033", "replacement": "LINE"},
		} {
			change := us.calling(tool, args, "(change ")
			compare(b, tool+", "+c.title, c.n, 0, fsAround(change, nil, func() { reply, _ := undo.run(); undo.check(reply) }))
			compare(b, "undo_change of "+tool+", "+c.title, c.n, 0, fsAround(undo, func() { change.run() }, nil))
		}
		// The time includes the 100 ms of quiet that end a burst.
		touch := func() {
			time.AfterFunc(20*time.Millisecond, func() { _ = os.WriteFile(filepath.Join(at(c.dir), "touched"), nil, 0o600) })
		}
		compare(b, "wait_for_change, "+c.title+", a change after 20 ms", 5, 0,
			fsAround(us.calling("wait_for_change", servertest.Args{"path": c.dir, "timeout_seconds": 1}), touch, nil))
	}
	fsCompare(b, us, nil,
		fsRow{"the first page", "list_changes", servertest.Args{}, "(undone)", 100, 0},
		fsRow{"past 2,000 changes", "list_changes", servertest.Args{"offset": 2000}, "_file", 20, 0})
}
