package preset

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

const (
	// maxLineBytes is how much of a line a filter looks at, and is above any quoted path.
	maxLineBytes = 32 << 10
	// maxParents bounds the names kept for a header. A merge of more is not shown.
	maxParents = 100
	// graphColumns start each line of a patch under --graph.
	graphColumns = `|/\_ `
)

// A patchFilter drops the hunks of protected files from what git prints. It
// rests on two facts, whichever flags chose the files: the "---" and "+++" lines
// right above a file's first hunk give all its names, and each line of a hunk
// starts with one of "@+- \".
type patchFilter struct {
	survey *survey
	// graph, noPrefix and words say that --graph, --no-prefix or --word-diff is used.
	graph, noPrefix, words bool
	// counted says that the counts above a hunk with two sides are exact.
	counted bool
	// unquoted says that a name is printed as it is, so may break its line.
	unquoted bool

	// names are those of the header that is being read, and named says that the last came after "+++".
	names []string
	named bool
	// inHeader says that a file's first hunk is yet to come.
	inHeader bool
	// inWorkingTree says that the header is not of a commit, so has one name throughout.
	inWorkingTree bool
	// why is the reason that lines are now dropped, or "". Their hunks start at column.
	why             string
	column, dropped int
	// before and after are how many lines each side of the hunk may still have.
	before, after int
}

func (f *patchFilter) run(to io.Writer, from io.Reader) (leftOut []string) {
	in, out := bufio.NewReaderSize(from, maxLineBytes), bufio.NewWriter(to)
	defer out.Flush() //nolint:errcheck // the reader may have gone
	for starts := true; ; {
		line, err := in.ReadSlice('\n')
		if starts && f.why != "" && !f.inHunk(line) {
			fmt.Fprintf(out, "[%d lines left out: %s]\n", f.dropped, f.why)
			f.why, f.dropped = "", 0
		}
		if starts && f.why == "" {
			f.watch(line)
		}
		switch {
		case f.why == "":
			if _, err := out.Write(line); err != nil {
				return f.survey.names()
			}
		case f.words: // nothing marks the end of such a hunk
			fmt.Fprintf(out, "[the rest is left out: %s. Name other paths, or drop --word-diff]\n", f.why)
			return f.survey.names()
		case starts:
			f.count(line[f.column:])
		}
		if starts = err == nil; len(line) == 0 || in.Buffered() == 0 && out.Flush() != nil {
			return f.survey.names()
		}
	}
}

// inHunk reports whether a line continues the hunks that are being dropped.
func (f *patchFilter) inHunk(line []byte) bool {
	if len(line) <= f.column || len(bytes.Trim(line[:f.column], graphColumns)) > 0 {
		return false
	}
	text := line[f.column:]
	if f.before <= 0 && f.after <= 0 { // a commit's line may start like a hunk's, as with --format='- %s'
		return text[0] == '\\' || bytes.HasPrefix(text, []byte("@@ -"))
	}
	return strings.IndexByte(`@+- \`, text[0]) >= 0
}

// count notes a line that is dropped.
func (f *patchFilter) count(text []byte) {
	f.dropped++
	switch text[0] {
	case '@':
		f.before, f.after = math.MaxInt, math.MaxInt
		if words := strings.SplitN(string(text), " ", 4); f.counted && len(words) == 4 && words[0] == "@@" {
			f.before, f.after = sideLength(words[1]), sideLength(words[2])
		}
	case '-':
		f.before--
	case '+':
		f.after--
	case ' ':
		f.before, f.after = f.before-1, f.after-1
	}
}

// sideLength reads a side such as "-7,3", or "-7" for one line.
func sideLength(side string) int {
	_, length, _ := strings.Cut(side, ",")
	if n, err := strconv.Atoi(cmp.Or(length, "1")); err == nil {
		return n
	}
	return math.MaxInt
}

// watch reads a line that would be shown, and starts dropping at a protected hunk.
func (f *patchFilter) watch(line []byte) {
	text := line
	if f.graph {
		text = bytes.TrimLeft(line, graphColumns)
	}
	switch starts := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }; {
	case starts("--- "), starts("+++ "):
		f.names = append(f.names[max(0, len(f.names)-maxParents):], string(text[len("--- "):]))
		f.named = starts("+++ ")
		return
	case starts("index "):
		f.inWorkingTree = bytes.HasSuffix(bytes.TrimRight(text, "0\n"), []byte(".."))
	case starts("diff --git "):
		f.inHeader = true
	case starts("@@") && (len(f.names) < 2 || !f.named):
		if f.unquoted && f.inHeader {
			f.column, f.inHeader, f.why = len(line)-len(text), false, "the file's name has a line break"
		}
	case starts("@@"):
		f.column, f.inHeader = len(line)-len(text), false
		if sides := len(text) - len(bytes.TrimLeft(text, "@")); sides > len(f.names) && !f.inWorkingTree {
			f.why = "git does not name the file in each parent. Compare two revisions, or use git show"
		}
		for _, name := range f.names {
			if path := f.path(name); path != workdir.Null && f.survey.check(path) {
				f.why = strconv.Quote(path) + " is protected"
			}
		}
	}
	f.names = f.names[:0]
}

// path returns the file that a header's line names.
func (f *patchFilter) path(name string) string {
	name = strings.TrimRight(name, "\t\n")
	if strings.HasPrefix(name, `"`) {
		name = unquote(name)
	}
	if f.noPrefix || name == workdir.Null {
		return name
	}
	_, name, _ = strings.Cut(name, "/")
	return name
}

// unquote undoes git's quoting, and keeps bytes that are not UTF-8.
func unquote(quoted string) string {
	var name []byte
	for rest := strings.TrimSuffix(quoted[1:], `"`); rest != ""; {
		if value, _, tail, err := strconv.UnquoteChar(rest, '"'); rest[0] == '\\' && err == nil {
			name, rest = append(name, byte(value)), tail
		} else {
			name, rest = append(name, rest[0]), rest[1:]
		}
	}
	return string(name)
}
