package safepath_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// On macOS /tmp and /var are links into /private, and a name in another case or
// normalisation opens the same file.
func TestALayoutLikeMacOS(t *testing.T) {
	top := servertest.Tree(t, map[string]string{"private/tmp/work/a.txt": "", "private/tmp/other": "", "private/tmp/work/tokens": ""})
	if err := os.Symlink(filepath.Join("private", "tmp"), filepath.Join(top, "tmp")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	guard, err := safepath.New(safepath.Config{
		Writable:  []string{top + "/tmp/work"},
		Private:   []string{top + "/tmp/work/tokens"},
		DenyPaths: []string{"r\u00e9sum\u00e9*", "cafe\u0301", top + "/tmp/work/vault/**"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, root := range []string{top + "/tmp/work/", top + "/private/tmp/work/"} {
		if _, err := guard.Resolve(root+"a.txt", safepath.Write); err != nil {
			t.Error(err)
		}
		for _, name := range []string{"../other", "TOKENS", "Vault/x", ".Env", ".GIT/config", "RE\u0301SUME\u0301.pdf", "CAF\u00c9/menu"} {
			if _, err := guard.Resolve(root+name, safepath.Write); !errors.Is(err, fault.Denied) {
				t.Errorf("%s%s: %v", root, name, err)
			}
		}
	}
}
