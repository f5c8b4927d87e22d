//go:build !windows

package rewrite

import (
	"io/fs"
	"os"
	"syscall"
)

func systemIdentity(_ *os.File, info fs.FileInfo) (identity, error) {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{mode: info.Mode(), linked: stat.Nlink > 1, owner: int(stat.Uid), group: int(stat.Gid)}, nil
}
