package search

import (
	"golang.org/x/sys/unix"

	"github.com/mcpkit/mcpkit/pkg/safepath"
)

const zfsMagic = 0x2fc12fc1

// hasTrueStamps reports whether a file's ctime is known to move with each change.
// On network and FUSE file systems it may be cached, and FAT has none.
func hasTrueStamps(file safepath.File) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}
