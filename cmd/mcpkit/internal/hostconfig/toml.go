package hostconfig

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

// A statement is a table's header or a key with its value, in whole lines.
type statement struct {
	// keys is the full path, from the top of the file.
	keys       []string
	isHeader   bool
	start, end int
}

func (f *File) parseTOML() error {
	if len(f.text) > maxTOMLBytes || bytes.Count(f.text, []byte("="))+bytes.Count(f.text, []byte("[")) > maxTOMLKeys {
		return f.errorAt(f.position(0), fmt.Sprintf("the file is over %d MiB, or has over %d keys, tables and lists", maxTOMLBytes>>20, maxTOMLKeys), wrongFile)
	}
	f.statements = statementsOf(f.text)
	if i := slices.IndexFunc(f.statements, func(s statement) bool { return len(s.keys) > maxDepth }); i >= 0 {
		return f.tooDeep(f.statements[i].start)
	}
	document := map[string]any{}
	if err := toml.Unmarshal(f.text, &document); err != nil {
		at := 0
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			at = f.offset(located.Position())
		}
		problem, fix := explainTOML(err)
		return f.syntaxError(at, problem, fix)
	}
	// JSON has no inf or nan, so those become text.
	special := json.MarshalFunc(func(n float64) ([]byte, error) {
		if math.IsInf(n, 0) || math.IsNaN(n) {
			return fmt.Appendf(nil, `"%v"`, n), nil
		}
		return json.Marshal(n)
	})
	var err error
	f.source, err = json.Marshal(document, json.Deterministic(true), json.WithMarshalers(special), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		f.root, err = hujson.Parse(f.source)
	}
	if err != nil {
		return f.errorAt(f.position(0), "the file holds a value that no host config has", wrongFile)
	}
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

// statementsOf lists the statements of TOML, up to any error or key that is too deep.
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
			table, s.isHeader = s.keys, true
		}
		if all, open = append(all, s), true; len(s.keys) > maxDepth {
			break
		}
	}
	closeAt(len(text))
	return all
}

// findStatement returns the first statement that shares the most keys.
func (f *File) findStatement(keys []string) (found statement) {
	most := 0
	for _, s := range f.statements {
		if shared := sharedKeys(s.keys, keys); shared > most {
			most, found = shared, s
		}
	}
	return found
}

func sharedKeys(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// setTOML puts the server's table where it stood, or else at the end.
func (f *File) setTOML(key, name string, definition Definition) ([]byte, error) {
	encoded, err := toml.Marshal(map[string]map[string]Definition{key: {name: definition}})
	if err != nil {
		return nil, err
	}
	_, table, _ := strings.Cut(string(encoded), "\n") // without the parent's header
	cuts := f.cutTOML(key, name)
	if first := f.findStatement([]string{key, name}); len(cuts) > 0 && first.isHeader {
		cuts[0].start, cuts[0].with = first.start, f.inStyle(table)
		return apply(f.text, cuts...), nil
	}
	if !isBlank(f.text) {
		table = f.ended() + "\n" + table
	}
	return append(apply(f.text, cuts...), f.inStyle(table)...), nil
}

// cutTOML removes a server's statements, each header with the blank line above it.
func (f *File) cutTOML(key, name string) (cuts []splice) {
	for _, s := range f.statements {
		if sharedKeys(s.keys, []string{key, name}) < 2 {
			continue
		}
		if above := lineStart(f.text, max(s.start-1, 0)); s.isHeader && isBlank(f.text[above:s.start]) {
			s.start = above
		}
		cuts = append(cuts, splice{start: s.start, end: s.end})
	}
	return cuts
}
