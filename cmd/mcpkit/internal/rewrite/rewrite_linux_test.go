package rewrite

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestOwnerModeAndAttributesSurvive(t *testing.T) {
	f := fileIn(t, servertest.Tree(t, map[string]string{"a": "old"}), "a")
	// Each where it is allowed. An access list is such an attribute.
	_, _, _ = os.Chmod(f.Path, 0o640), os.Chown(f.Path, 4321, 4321), unix.Setxattr(f.Path, "user.note", []byte("mine"), 0)
	type identity struct {
		owner, group, mode uint32
		note               [4]byte
	}
	look := func() (id identity) {
		var stat unix.Stat_t
		if err := unix.Stat(f.Path, &stat); err != nil {
			t.Fatal(err)
		}
		_, _ = unix.Getxattr(f.Path, "user.note", id.note[:])
		return identity{stat.Uid, stat.Gid, stat.Mode, id.note}
	}
	before := look()
	if _, err := f.Update(t.Context(), becomes("new")); err != nil || look() != before {
		t.Errorf("%+v became %+v: %v", before, look(), err)
	}
	holds(t, f.Path, "new")
}
