package configfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/configfile"
)

type config struct {
	Name  string `yaml:"name"`
	Count int    `yaml:"count"`
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: é\ncount: 2\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n# note\n" + clean + "---\n", string(wide), `{"name": "é", "count": 2,}`} {
		var got config
		if err := configfile.Decode("f", []byte(text), &got); err != nil || got != (config{"é", 2}) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, empty := range []string{"", "# nothing\n"} {
		if got := (config{Count: 7}); configfile.Decode("f", []byte(empty), &got) != nil || got.Count != 7 {
			t.Errorf("%q: %v", empty, got)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\ncuont: 1\n":      `f, line 2: unknown key "cuont"`,
		"name: a\ncount: many\n":   "f, line 2: a value of the wrong type",
		"name: a\nname: b\n":       "f, line 2:",
		"name: a\n\tcount: 1\n":    "not tabs",
		"```yaml\nname: a\n```\n":  "remove the ```",
		"name:\u00a0a\ncount: 1\n": "no-break space",
		"name: a\n---\nname: b\n":  "more than one YAML document",
	} {
		got := fmt.Sprint(configfile.Decode("f", []byte(text), new(config)))
		servertest.Contains(t, got, want)
		servertest.Lacks(t, got, "\n", "configfile_test")
	}
}

func TestWatchSeesWritesAndRenames(t *testing.T) {
	path := filepath.Join(servertest.Tree(t, map[string]string{"f.yaml": "count: 0"}), "f.yaml")
	var seen servertest.Output
	if err := configfile.Watch(t.Context(), path, func() {
		text, _ := os.ReadFile(path)
		_, _ = seen.Write(text)
	}); err != nil {
		t.Fatal(err)
	}
	for i, name := range []string{path, path + ".new", path} {
		text := fmt.Sprint("count: ", i+1)
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil || os.Rename(name, path) != nil {
			t.Fatal("cannot save", err)
		}
		servertest.Eventually(t, text+" is seen", func() bool { return strings.Contains(seen.String(), text) })
	}
}
