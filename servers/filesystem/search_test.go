package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestList(t *testing.T) {
	f := serve(t, files{"b": "12345", "B.txt": "1", ".dot": "", "a/": ""})
	equal(t, f.Text("list_directory", args{"path": "."}), "[FILE] .dot\n[FILE] B.txt\n[DIR] a\n[FILE] b")
	equal(t, f.Text("list_directory_with_sizes", args{"path": ".", "sortBy": "size"}),
		"[FILE] b  5 B\n[FILE] B.txt  1 B\n[FILE] .dot  0 B\n[DIR] a\n\nTotal: 3 files, 1 directory\nCombined size: 6 B")
	equal(t, f.Text("list_directory", args{"path": "a"}), "[the folder is empty]")
	servertest.Contains(t, f.Text("get_file_info", args{"path": "b"}), "size: 5\ncreated: ", "\nmodified: 20", "\nisDirectory: false\nisFile: true\npermissions: 6")
	f.Fails(fault.InvalidArgument, "list_directory", args{"path": "b"})
	f.Fails(fault.NotFound, "get_file_info", args{"path": "c"})
}

func TestFiftyThousandFiles(t *testing.T) {
	t.Parallel()
	tree, want := files{}, make([]string, 50_000)
	for i := range want {
		tree[fmt.Sprintf("%05d", i)], want[i] = "", fmt.Sprintf("[FILE] %05d", i)
	}
	f := serve(t, tree)
	servertest.Contains(t, f.Text("list_directory", args{"path": "."}), " of 50000 entries; more: call again with offset=")
	got, _ := f.pages("list_directory", args{"path": "."})
	equal(t, got, strings.Join(want, "\n"))
	servertest.Contains(t, f.Text("directory_tree", args{"path": "."}), "00000\n", "more entries here; list_directory")
	f.checkMemory()
}

func checkout() files {
	return files{
		".git/HEAD": "needle", ".git/info/exclude": "local\n", ".gitignore": "build/\n*.log\n", "build/out.py": "needle", "local": "needle",
		"src/a.py": "needle\n", "src/x.log": "needle", "src/.gitignore": "!keep.log", "src/keep.log": "needle",
		"src/node_modules/m/b.py": "", "vendor/.git/HEAD": "", "vendor/own.log": "needle",
	}
}

func TestWalksFollowGit(t *testing.T) {
	f := serve(t, checkout())
	const note = "[skipped 5 ignored paths (.git, .gitignore); include_ignored=true includes them]"
	equal(t, f.short("search_files", args{"path": ".", "pattern": "*.py", "excludePatterns": []string{"node_modules"}}), "src/a.py\n"+note)
	equal(t, f.short("search_content", args{"path": ".", "pattern": "needle", "files_only": true}), "src/a.py\nsrc/keep.log\nvendor/own.log\n"+note)
	equal(t, f.Text("directory_tree", args{"path": ".", "depth": 2}),
		".gitignore\nsrc/\n  .gitignore\n  a.py\n  keep.log\n  node_modules/ (1 folder)\nvendor/\n  own.log\n"+note)
	equal(t, f.short("search_files", args{"path": ".", "pattern": "*.py", "include_ignored": true}), "build/out.py\nsrc/a.py\nsrc/node_modules/m/b.py")
	servertest.Lacks(t, f.short("search_files", args{"path": "src", "pattern": "*.log"}), "x.log") // the rules above the start hold
	equal(t, f.short("search_files", args{"path": "build", "pattern": "*"}), "build/out.py")
	for _, exclude := range []string{"**/node_modules/**", "node_modules/", "src/node_modules", "m/*.py"} {
		servertest.Lacks(t, f.Text("search_files", args{"path": ".", "pattern": "*.py", "excludePatterns": []string{exclude}}), "b.py")
	}
	servertest.Contains(t, f.Text("search_files", args{"path": ".", "pattern": "keep"}), "No matches found", "*keep*")
	servertest.Contains(t, f.Text("search_files", args{"path": ".", "pattern": "m/*.py"}), "No matches found", "begin it with **/")
}

func TestATreeStaysCompleteAtTheTop(t *testing.T) {
	tree := files{"small/one": "", "z": ""}
	for i := range 300 {
		tree[fmt.Sprintf("big/sub%d/file%d", i%3, i)], tree[fmt.Sprint("wide/file", i)] = "", ""
	}
	f := serve(t, tree, "--max-result-bytes", "1KiB")
	equal(t, f.Text("directory_tree", args{"path": "."}), "big/\n  sub0/ (100 files)\n  sub1/ (100 files)\n  sub2/ (100 files)\nsmall/\n  one\nwide/ (300 files)\nz\n"+
		"[4 folders folded to fit; call again with one as path]")
}

func TestSearchContent(t *testing.T) {
	f := serve(t, files{
		"a.go": "one\na.c\r\nthree\nfour\nfive\nA.C\n", "b.txt": "abc", "binary": "a.c\x00", "utf16": utf16LE("x\na.c é\n"),
		"long": strings.Repeat("x", 5000) + "pin" + strings.Repeat("y", 5000), "large": strings.Repeat("filler line\n", 800_000) + "last",
	})
	for want, a := range map[string]args{
		"a.go:2:a.c\nutf16:2:a.c é": {"pattern": "a.c"},
		"b.txt:1:abc":               {"pattern": "^a.c$", "regex": true, "glob": "*.txt"},
		"large:800001:last":         {"pattern": "last"},
		"large":                     {"pattern": "filler", "files_only": true},
		"a.go-1-one\na.go:2:a.c\na.go-3-three\n--\na.go-5-five\na.go:6:A.C": {"pattern": "a.c", "ignore_case": true, "context": 1, "glob": "*.go"},
	} {
		equal(t, f.short("search_content", with(a, "path", ".")), want)
	}
	servertest.Contains(t, f.short("search_content", args{"path": "long", "pattern": "p.n", "regex": true}), "long:1:[from column 4901] x", "xpiny", "y [4703 more bytes]")
	servertest.Contains(t, f.Text("search_content", args{"path": ".", "pattern": "one|two"}), "No matches found", "regex=true")
	for tool, a := range map[string]args{"search_content": {}, "replace_in_files": {"replacement": ""}} {
		a["path"], a["pattern"] = ".", "absent"
		servertest.Contains(t, f.Text(tool, with(a, "glob", "*.py")), "No file matches the glob")
		servertest.Lacks(t, f.Text(tool, with(a, "glob", "*.go")), "glob")
	}
	f.Fails(fault.InvalidArgument, "search_content", args{"path": ".", "pattern": "(?=a)", "regex": true})
	servertest.Contains(t, f.Fails(fault.InvalidArgument, "search_content", args{"path": ".", "pattern": `three\nf(our)`, "regex": true}), "line break")
	equal(t, f.short("search_content", args{"path": ".", "pattern": `three\n?`, "regex": true}), "a.go:3:three")
	f.Fails(fault.InvalidArgument, "search_content", args{"path": "binary", "pattern": "a"})
}

func TestPatternsPastTheirLimitsAreRefused(t *testing.T) {
	f := serve(t, files{"a": "a"})
	f.Fails(fault.TooLarge, "search_files", args{"path": ".", "pattern": strings.Repeat("{", 3000) + strings.Repeat("}", 3000)})
	f.Fails(fault.InvalidArgument, "directory_tree", args{"path": ".", "excludePatterns": make([]string, 1001)})
	repeats := args{"path": ".", "pattern": strings.Repeat("[ab]{1000}", 21), "regex": true}
	f.Fails(fault.TooLarge, "search_content", repeats)
	f.Fails(fault.TooLarge, "replace_in_files", with(repeats, "replacement", ""))
}

func TestTheIndexCanBeTurnedOff(t *testing.T) {
	f := serve(t, files{"a": "word"}, "--index-size", "0")
	equal(t, f.short("search_content", args{"path": ".", "pattern": "word"}), "a:1:word")
}

func wordTree() files {
	random, tree := rand.New(rand.NewPCG(7, 7)), checkout()
	words := strings.Fields("alpha Beta GAMMA x1 x22 Привет ( ) _")
	for i := range 200 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(words[random.IntN(len(words))] + []string{" ", " ", "", "\n"}[random.IntN(4)])
		}
		tree[fmt.Sprintf("d%d/e%d/f%d.%s", i%3, i%7, i, []string{"txt", "txt", "log"}[random.IntN(3)])] = text.String()
	}
	return tree
}

func TestPagesOfResultsJoinToTheWhole(t *testing.T) {
	f := serve(t, wordTree(), "--max-result-bytes", "1MiB")
	paged := f.another(f.root, "--max-result-bytes", "2KiB")
	for _, c := range []struct {
		tool string
		a    args
	}{
		{"search_files", args{"pattern": "*"}},
		{"search_content", args{"pattern": "x22 ", "context": 1}},
		{"search_content", args{"pattern": "a", "files_only": true}},
	} {
		a := with(with(c.a, "path", "."), "include_ignored", true)
		got, count := paged.pages(c.tool, a)
		if equal(t, got, f.Text(c.tool, a)); count < 3 {
			t.Errorf("%s gave %d pages", c.tool, count)
		}
	}
}

func TestSearchAgreesWithRipgrep(t *testing.T) {
	rg := servertest.Program(t, "rg")
	f := serve(t, wordTree(), "--max-result-bytes", "1MiB")
	matches := func(text string) []string {
		return slices.Sorted(slices.Values(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !filepath.IsAbs(line) })))
	}
	for _, pattern := range []string{"needle", "beta", "привет", `x\d{2}`, `^(alpha|GAMMA) \(`, `[A-Z]{2}\W$`} {
		cmd := exec.Command(rg, "--hidden", "--glob", "!.git", "--line-number", "--no-heading", "--ignore-case", pattern, f.root)
		cmd.Env = servertest.Env(t.TempDir())
		want, err := cmd.Output()
		must(t, err)
		equal(t, matches(f.Text("search_content", args{"path": ".", "pattern": pattern, "regex": true, "ignore_case": true})), matches(string(want)))
	}
}
