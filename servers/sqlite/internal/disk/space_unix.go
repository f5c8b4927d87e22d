//go:build unix && !linux

package disk

import "syscall"

// SpaceOf describes the disk that holds a folder.
func SpaceOf(dir string) Space {
	var fs syscall.Statfs_t
	if syscall.Statfs(dir, &fs) != nil {
		return Space{}
	}
	return Space{Free: fs.Bavail * uint64(fs.Bsize), Size: fs.Blocks * uint64(fs.Bsize)}
}
