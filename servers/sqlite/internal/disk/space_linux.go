package disk

import "syscall"

// SpaceOf describes the disk that holds a folder.
func SpaceOf(dir string) Space {
	var fs syscall.Statfs_t
	if syscall.Statfs(dir, &fs) != nil {
		return Space{}
	}
	// Blocks are counted in Frsize. Bsize is only the best size for a write.
	return Space{Free: fs.Bavail * uint64(fs.Frsize), Size: fs.Blocks * uint64(fs.Frsize)}
}
