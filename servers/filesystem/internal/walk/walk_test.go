package walk

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

func TestAStalledFolderIsSkipped(t *testing.T) {
	root := servertest.Tree(t, map[string]string{"a/1": "", "b/2": "", "c/3": "", "z": ""})
	guard, err := safepath.New(safepath.Config{ReadOnly: []string{root}})
	if err != nil {
		t.Fatal(err)
	}
	start, _ := guard.Resolve(".", safepath.Read)
	var got []string
	skipped, err := Walker[string]{
		Workers: 1, Patience: 500 * time.Millisecond,
		BeforeListing: func(dir string) {
			if strings.HasSuffix(dir, "b") {
				<-t.Context().Done()
			}
		},
		OnEntry: func(f *Folder, e safepath.Entry) (string, bool, error) { return f.Rel + e.Name, true, nil },
	}.Run(t.Context(), start, func(name string) bool { got = append(got, name); return true })
	if want := []string{"a", "b", "c", "z", "a/1", "c/3"}; err != nil || !slices.Equal(got, want) || skipped.Failed != 1 {
		t.Fatalf("got %q, %+v, %v", got, skipped, err)
	}
	servertest.Contains(t, skipped.Examples[0].Error(), "b does not answer")
}

func TestGlobs(t *testing.T) {
	for pattern, want := range map[string]bool{
		"*.py": true, "**/*.py": true, "caf\u00e9.*": true, "src/*/*.py": true, "./src/**": true, "/top/src/**/*.{py,go}": true,
		"!*.go": true, "!src/**": false, "*.go": false, "lib/*.py": false, "/*.py": false, "./*.py": false, "*.PY": false,
	} {
		g, err := NewGlob(pattern, "/top")
		if err != nil || g.Matches(&Folder{Rel: "src/lib/"}, "cafe\u0301.py") != want {
			t.Errorf("%s: want %v; %v", pattern, want, err)
		}
	}
	for _, pattern := range []string{"[a", strings.Repeat("{a,b}", 40)} {
		if _, err := NewGlob(pattern, "/top"); err == nil {
			t.Errorf("%s was taken", pattern)
		}
	}
}
