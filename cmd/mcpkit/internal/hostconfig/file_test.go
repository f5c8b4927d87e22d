package hostconfig

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

const usual = `{
  "mcpServers": {
    "files": {"command": "/bin/x", "args": ["a", "é"], "env": {"K": "v"}, "cwd": "/w", "big": 9007199254740993},
    "web": {"type": "http", "url": "http://127.0.0.1/mcp", "headers": {"H": "h"}, "disabled": true}
  }
}`

func load(t *testing.T, content string) ([]Entry, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoadReadsAFileAsPeopleSaveIt(t *testing.T) {
	want := []Entry{{
		Name: "files", Line: 3, Command: "/bin/x", Args: []string{"a", "é"}, Env: map[string]string{"K": "v"}, Cwd: "/w",
		Raw:  []byte(`{"command":"/bin/x","args":["a","é"],"env":{"K":"v"},"cwd":"/w","big":9007199254740993}`),
		Keys: []string{"command", "args", "env", "cwd", "big"},
	}, {
		Name: "web", Line: 4, Type: "http", URL: "http://127.0.0.1/mcp", Headers: map[string]string{"H": "h"}, Disabled: true,
		Raw:  []byte(`{"type":"http","url":"http://127.0.0.1/mcp","headers":{"H":"h"},"disabled":true}`),
		Keys: []string{"type", "url", "headers", "disabled"},
	}}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(usual)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"clean":           usual,
		"byte-order mark": "\uFEFF" + usual,
		"UTF-16":          wide,
		"CRLF":            strings.ReplaceAll(usual, "\n", "\r\n"),
		"comments":        strings.ReplaceAll(usual, "\n", " // {\"\n") + "/* a */ // no line break",
		"trailing commas": strings.NewReplacer(`"]`, `",]`, "}\n", "},\n").Replace(usual),
	} {
		got, err := load(t, content)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	for _, empty := range []string{"", " \n", "\uFEFF", "// nothing", "{}", `{"mcpServers": null}`} {
		if got, err := load(t, empty); err != nil || len(got) > 0 {
			t.Errorf("%q gave %v, %v", empty, got, err)
		}
	}
}

func TestLoadNamesThePlaceAndCauseButNotTheText(t *testing.T) {
	for content, want := range map[string]string{
		"{}\n{\"mcpServers\": {}}":               "line 2, column 1: a second JSON object",
		"{}}":                                    "line 1, column 3: there is more after",
		`{"é": "C:\Users\hunter2"}`:              "line 1, column 7: the single backslashes",
		"{\"a\": \"hunter2,\n\"b\": 1}":          "line 1, column 7: this string is not closed",
		`{"a": hunter2}`:                         "line 1, column 7: this is not a JSON key or value",
		"{\"a\": 1\r\n \"b\": 2}":                "line 2, column 2: a comma",
		`{“a”: 1}`:                               "line 1, column 2: this is not a plain double quote",
		"{\u00a0}":                               "line 1, column 2: there is an invisible character (U+00A0)",
		"```json\n{}\n```":                       "line 1, column 1: this is a Markdown code fence",
		`{"a": {`:                                "the file ends before",
		`[]`:                                     "not a JSON object",
		`{"mcpservers": {}}`:                     `Rename it to "mcpServers"`,
		`{"mcpServers": []}`:                     `"mcpServers" is not an object`,
		`{"mcpServers": {"command": "hunter2"}}`: `column 17: the server "command" is not an object`,
		`{"mcpServers": {"a": {"args": "hunter2"}}}`:           `column 23: "args" of the server "a" is not a list`,
		`{"mcpServers": {"a": {"env": ["hunter2"]}}}`:          `"env" of the server "a" is not an object`,
		`{"a":` + strings.Repeat("[", 5_000_000) + "}":         "nested over 200 deep",
		`{"a":[` + strings.Repeat("0,", maxJSONValues) + "0]}": "over 500000 values",
	} {
		_, err := load(t, content)
		if _, ok := errors.AsType[*Error](err); !ok {
			t.Fatalf("%.40q gave %v", content, err)
		}
		servertest.Contains(t, err.Error(), want)
		servertest.Lacks(t, err.Error(), "hunter2")
	}
}

func TestExpand(t *testing.T) {
	t.Setenv("MCPKIT_SET", "${MCPKIT_UNSET}")
	if got, err := Expand("$A ${MCPKIT_SET:-no} ${MCPKIT_UNSET:-yes} ${"); got != "$A ${MCPKIT_UNSET} yes ${" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Expand("${MCPKIT_UNSET}"); err == nil {
		t.Error("a variable that is not set was accepted")
	}
}

func TestAProjectsHistoryIsPassedOverAndKept(t *testing.T) {
	const projects = `{"projects": {"/a": {"history": [{"x": "}"},` + "\n" + `{}], "none": [], "mcpServers": {"s": {"args": ["y"]}}}}`
	f, err := Parse("a.json", []byte(projects+"}"))
	if err != nil {
		t.Fatal(err)
	}
	if entries, err := f.Entries("projects", "/a", UsualKey); err != nil || len(entries) != 1 || entries[0].Line != 2 || len(entries[0].Args) != 1 {
		t.Errorf("got %+v: %v", entries, err)
	}
	if f, err = f.Set(UsualKey, "new", Definition{Command: "c"}); err != nil || !strings.HasPrefix(string(f.Text()), projects) {
		t.Errorf("the edit changed the projects: %v", err)
	}
	if _, err := Parse("a.json", []byte(strings.Replace(projects, `"x":`, `"x"`, 1)+"}")); err == nil {
		t.Error("a broken history passed")
	}
}
