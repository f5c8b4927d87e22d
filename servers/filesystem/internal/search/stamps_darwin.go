package search

import (
	"golang.org/x/sys/unix"

	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// hasTrueStamps reports whether a file's ctime is known to move with each change.
func hasTrueStamps(file safepath.File) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &fs) == nil && unix.ByteSliceToString(fs.Fstypename[:]) == "apfs"
}
