package preset

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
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

	// names are those of the header that is being read.
	names []string
	// inWorkingTree says that the header is not of a commit, so has one name throughout.
	inWorkingTree bool
	// why is the reason that lines are now dropped, or "". Their hunks start at column.
	why             string
	column, dropped int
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
			f.dropped++
		}
		if starts = err == nil; len(line) == 0 || in.Buffered() == 0 && out.Flush() != nil {
			return f.survey.names()
		}
	}
}

func (f *patchFilter) inHunk(line []byte) bool {
	return len(line) > f.column && strings.IndexByte(`@+- \`, line[f.column]) >= 0 && len(bytes.Trim(line[:f.column], graphColumns)) == 0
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
		return
	case starts("index "):
		f.inWorkingTree = bytes.HasSuffix(bytes.TrimRight(text, "0\n"), []byte(".."))
	case starts("@@") && len(f.names) > 1:
		f.column = len(line) - len(text)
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
