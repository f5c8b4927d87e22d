package hostconfig

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

// A statement is a table's header or a key with its value, in whole lines.
type statement struct {
	// keys is the full path, from the top of the file.
	keys       []string
	start, end int
}

func (f *File) parseTOML() error {
	document := map[string]any{}
	if err := toml.Unmarshal(f.text, &document); err != nil {
		at := 0
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			at = f.offset(located.Position())
		}
		problem, fix := explainTOML(err)
		return f.errorAt(f.position(at), problem, fix)
	}
	// JSON has no inf or nan, so those become text.
	special := json.MarshalFunc(func(n float64) ([]byte, error) {
		if math.IsInf(n, 0) || math.IsNaN(n) {
			return fmt.Appendf(nil, `"%v"`, n), nil
		}
		return json.Marshal(n)
	})
	copied, err := json.Marshal(document, json.Deterministic(true), json.WithMarshalers(special), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		f.root, err = hujson.Parse(copied)
	}
	if err != nil {
		return f.errorAt(f.position(0), "the file holds a value that no host config has", "Check that this is the right file")
	}
	f.statements = statementsOf(f.text)
	return nil
}

func explainTOML(err error) (problem, fix string) {
	complaint := strings.TrimPrefix(err.Error(), "toml: ")
	switch {
	case strings.Contains(complaint, "escape"), strings.Contains(complaint, "hex"), strings.Contains(complaint, "unicode"):
		return "the single backslashes in this string were read as escapes", BackslashFix
	case strings.Contains(complaint, "already"):
		return complaint, "Keep one of the two"
	}
	// What follows a colon or a quote is the file's own text.
	complaint = complaint[:strings.IndexAny(complaint+":", `:"`)]
	return "this is not TOML (" + strings.TrimSpace(complaint) + ")", `Write tables as [name], and values as key = "text"`
}

// statementsOf lists the statements of valid TOML.
func statementsOf(text []byte) (all []statement) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	var table []string
	open := false
	// A statement runs up to the next one or to a comment on its own line,
	// short of the blank lines between.
	closeAt := func(next int) {
		if open {
			s := &all[len(all)-1]
			s.end = lineEnd(text, len(bytes.TrimRight(text[:next], " \t\r\n")))
		}
		open = false
	}
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			closeAt(int(node.Raw.Offset))
			continue
		}
		var s statement
		for key := node.Key(); key.Next(); {
			if s.keys == nil {
				s.start = lineStart(text, int(key.Node().Raw.Offset))
			}
			s.keys = append(s.keys, string(key.Node().Data))
		}
		closeAt(s.start)
		if node.Kind == unstable.KeyValue {
			s.keys = slices.Concat(table, s.keys)
		} else {
			table = s.keys
		}
		all, open = append(all, s), true
	}
	closeAt(len(text))
	return all
}

// findStatement returns the offset of the first statement that shares the most keys.
func (f *File) findStatement(keys []string) (offset int) {
	most := 0
	for _, s := range f.statements {
		if shared := sharedKeys(s.keys, keys); shared > most {
			most, offset = shared, s.start
		}
	}
	return offset
}

func sharedKeys(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset just past the line break that follows at.
func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}
