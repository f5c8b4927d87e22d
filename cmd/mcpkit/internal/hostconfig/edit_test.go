package hostconfig

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const key = "k"

var added = Definition{Command: `C:\x`, Args: []string{}}

// edits have the text before and after the server n is added under the key k.
// Removing it gives the text back, unless that had no place for it.
var edits = []struct {
	name, path, before, after string
	oneWay                    bool
}{
	{"an empty file", "c.json", "", "{\n  \"k\": {\n    \"n\": {\n      \"command\": \"C:\\\\x\",\n      \"args\": []\n    }\n  }\n}\n", true},
	{"only a comment", "c.json", "// hi", "// hi\n{\n  \"k\": {\n    \"n\": {\n      \"command\": \"C:\\\\x\",\n      \"args\": []\n    }\n  }\n}\n", true},
	{
		"no key, with tabs", "c.json", "{\n\t\"a\": 1 // one\n}",
		"{\n\t\"a\": 1, // one\n\t\"k\": {\n\t\t\"n\": {\n\t\t\t\"command\": \"C:\\\\x\",\n\t\t\t\"args\": []\n\t\t}\n\t}\n}", true,
	},
	{"null", "c.json", `{"k":null}`, `{"k":{"n":{"command":"C:\\x","args":[]}}}`, true},
	{"no servers", "c.json", "{\n \"k\": {}\n}", "{\n \"k\": {\n  \"n\": {\n   \"command\": \"C:\\\\x\",\n   \"args\": []\n  }\n }\n}", false},
	{"one line", "c.json", `{"k":{"a":1e400},"z":9007199254740993}`, `{"k":{"a":1e400,"n":{"command":"C:\\x","args":[]}},"z":9007199254740993}`, false},
	{
		"CRLF, comments and a trailing comma", "c.json", "{\r\n \"k\": {\r\n  \"a\": {}, // a  \r\n  // \"b\": {}\r\n },\r\n}\r\n",
		"{\r\n \"k\": {\r\n  \"a\": {}, // a  \r\n  // \"b\": {}\r\n  \"n\": {\r\n   \"command\": \"C:\\\\x\",\r\n   \"args\": []\r\n  },\r\n },\r\n}\r\n", false,
	},
	{"empty TOML", "c.toml", "", "[k.n]\ncommand = 'C:\\x'\nargs = []\n", false},
	{
		"TOML", "c.toml", "# top\r\nx = inf # why\r\n\r\n[k.a]\r\nargs = [\r\n  \"[k.n]\", # one\r\n]\r\n",
		"# top\r\nx = inf # why\r\n\r\n[k.a]\r\nargs = [\r\n  \"[k.n]\", # one\r\n]\r\n\r\n[k.n]\r\ncommand = 'C:\\x'\r\nargs = []\r\n", false,
	},
}

func parsed(t *testing.T, path, text string) *File {
	t.Helper()
	f, err := Parse(path, []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f
}

func same(t *testing.T, want string) func(*File, error) {
	return func(got *File, err error) {
		t.Helper()
		if err != nil {
			t.Error(err)
		} else if string(got.Text()) != want {
			t.Errorf("got  %q\nwant %q", got.Text(), want)
		}
	}
}

func TestAddingAndRemovingKeepTheLayout(t *testing.T) {
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			same(t, e.after)(parsed(t, e.path, e.before).Set(key, "n", added))
			same(t, e.after)(parsed(t, e.path, e.after).Set(key, "n", added))
			if !e.oneWay {
				same(t, e.before)(parsed(t, e.path, e.after).Remove(key, "n"))
			}
		})
	}
}

func TestRemovingKeepsOthersComments(t *testing.T) {
	for before, after := range map[string]string{
		"{\"k\": {\n // first\n \"n\": 1,\n \"a\": 2 // a\n}}": "{\"k\": {\n // first\n \"a\": 2 // a\n}}",
		"{\"k\": { // c\n \"n\": 1}}":                          "{\"k\": { // c\n }}",
		`{"k": {"n": 1, "a": 2, "n": 3, "n": 4}}`:              `{"k": { "a": 2  }}`,
		`{"k": {"a": 2, "n": 1 /* c */,}}`:                     `{"k": {"a": 2,  /* c */}}`,
	} {
		same(t, after)(parsed(t, "c.json", before).Remove(key, "n"))
	}
}

func TestTOMLEntryInSeveralPlaces(t *testing.T) {
	const before = "[k.\"n\"]\ncommand = \"\"\"\n# not a comment\n\"\"\"\n\n# about a\n[k.a]\nx = 1\n\n[k.n.env]\nK = 'v'\n[z]\n"
	same(t, "\n# about a\n[k.a]\nx = 1\n[z]\n")(parsed(t, "c.toml", before).Remove(key, "n"))
	same(t, "[k.n]\ncommand = 'C:\\x'\nargs = []\n\n# about a\n[k.a]\nx = 1\n[z]\n")(parsed(t, "c.toml", before).Set(key, "n", added))
	same(t, "[k]\na.x = 1\n\n[k.n]\ncommand = 'C:\\x'\nargs = []\n")(parsed(t, "c.toml", "[k]\nn = {command = 'y'}\na.x = 1").Set(key, "n", added))
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	inline := parsed(t, "c.toml", "x = 1\nk = {n = {}, a = {}}\n")
	_, setErr := inline.Set(key, "b", added)
	_, removeErr := inline.Remove(key, "n")
	_, listErr := parsed(t, "c.json", "{\n\"k\": []}").Set(key, "n", added)
	for _, err := range []error{setErr, removeErr, listErr} {
		if located, ok := errors.AsType[*Error](err); !ok || located.Line != 2 {
			t.Errorf("got %v", err)
		}
	}
}

func TestTOMLErrorsNameTheCauseButNotTheText(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\nb = \"C:\\Users\\hunter2\"":         "line 2, column",
		"b = \"C:\\dir\\hunter2\"":                  "single backslashes",
		"b = \"C:\\Users\\hunter2\"":                "single backslashes",
		"a =\u00a01":                                "invisible character",
		"a = hunter2":                               "line 1, column 5: this is not TOML",
		"a = 1hunter2":                              "this is not TOML",
		"a = \"hunter2":                             "this is not TOML",
		"[k.a]\n[k.a]":                              "line 2, column 2: table a already exists",
		`{"mcpServers": {}}`:                        "line 1, column 1: this is JSON, in a TOML file",
		"a = " + strings.Repeat("[", maxTOMLKeys-1): "line 1",
		"a = 1\rb = 2":                              "end in CR alone",
		strings.Repeat("[[a]]\n", maxTOMLKeys):      "over 10000 keys",
		strings.Repeat("#", maxTOMLBytes+1):         "over 1 MiB",
		strings.Repeat("a.", 50_000) + "a = 1":      "nested over 200 deep",
	} {
		_, err := Parse("c.toml", []byte(text))
		if err == nil {
			t.Fatalf("%.40q was accepted", text)
		}
		servertest.Contains(t, err.Error(), want)
		servertest.Lacks(t, err.Error(), "hunter2")
	}
}

// FuzzEdit checks, without the editor's own verification, that an edit changes
// nothing but its entry.
func FuzzEdit(f *testing.F) {
	for _, e := range edits {
		f.Add(e.before, "n", "a\"b\\", IsTOML(e.path))
		f.Add(e.after, "n", "", IsTOML(e.path))
		f.Add("\uFEFF"+e.after, "other one", "é\n", IsTOML(e.path))
	}
	f.Add(`{"k":{"n":1,"a":2,"n":3},"k":{/**/"n":[{}],}}`, "n", "", false)
	f.Fuzz(func(t *testing.T, text, name, arg string, isTOML bool) {
		path := map[bool]string{false: "c.json", true: "c.toml"}[isTOML]
		before, err := Parse(path, []byte(text))
		if err != nil {
			return
		}
		before.Extensions()
		others, shapeErr := before.Entries(key)
		definition := Definition{Command: "c", Args: []string{arg}, Env: map[string]string{name: arg}}
		edited, err := before.Set(key, name, definition)
		if err != nil {
			if _, refused := errors.AsType[*Error](err); refused && !isTOML && shapeErr == nil {
				t.Fatalf("JSON can always be edited: %v", err)
			}
			return
		}
		if isSubsequence := func(rest []byte) bool {
			for _, b := range before.text {
				at := bytes.IndexByte(rest, b)
				if rest = rest[at+1:]; at < 0 {
					return false
				}
			}
			return true
		}; !before.Has(key, name) && (!before.Has(key) || len(others) > 0) && !isSubsequence(edited.Text()) {
			t.Fatalf("adding an entry removed bytes:\n%s", edited.Text())
		}
		isOwn := func(e Entry) bool { return e.Name == name }
		check := func(after *File) (own []Entry) {
			entries, err := after.Entries(key)
			if diff := cmp.Diff(slices.DeleteFunc(slices.Clone(others), isOwn), slices.DeleteFunc(slices.Clone(entries), isOwn), cmpopts.EquateEmpty(),
				cmpopts.IgnoreFields(Entry{}, "Line", "Malformed"), cmpopts.SortSlices(func(a, b Entry) bool { return a.Name < b.Name })); err != nil || diff != "" {
				t.Fatalf("other entries changed: %v\n%s", err, diff)
			}
			for _, top := range before.Keys() {
				if top != key && !bytes.Equal(plain(*before.value([]string{top})), plain(*after.value([]string{top}))) {
					t.Fatalf("the key %q changed", top)
				}
			}
			return slices.DeleteFunc(entries, func(e Entry) bool { return !isOwn(e) })
		}
		after := parsed(t, path, string(edited.Text()))
		if own := check(after); len(own) != 1 || !slices.Equal(own[0].Args, definition.Args) || !cmp.Equal(own[0].Env, definition.Env) {
			t.Fatalf("the entry reads back as %+v", own)
		}
		removed, err := after.Remove(key, name)
		if err != nil || len(check(parsed(t, path, string(removed.Text())))) > 0 {
			t.Fatalf("the entry was not removed: %v", err)
		}
	})
}
