package safepath

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestWindowsSpellings(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"a.txt": "a", ".env": "x"})
	guard, err := New(Config{Writable: []string{top}})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{strings.ToLower(top) + `\a.txt`, strings.ToUpper(top) + `\A.TXT`, filepath.ToSlash(top) + "/a.txt"} {
		if p, err := guard.Resolve(name, Write); err != nil || p.Info == nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{".env.", ".env ", ".env::$DATA", "a.txt:stream", "NUL", "C:a.txt"} {
		if _, err := guard.Resolve(name, Read); !errors.Is(err, fault.InvalidArgument) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The share is only a name here: nothing in this test touches it.
func TestAChildOfAShare(t *testing.T) {
	for _, root := range []string{`\\server\share`, `\\server\share\`} {
		if steps, ok := (Root{Real: root}).stepsTo(`\\server\share\a\b`); !ok || !slices.Equal(steps, []string{"a", "b"}) {
			t.Errorf("%s: got %q, %v", root, steps, ok)
		}
		if _, ok := (Root{Real: root}).stepsTo(`\\server\share2\a`); ok {
			t.Errorf("%s holds another share", root)
		}
	}
}
