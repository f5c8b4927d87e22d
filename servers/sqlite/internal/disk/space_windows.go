package disk

import "golang.org/x/sys/windows"

// SpaceOf describes the disk that holds a folder.
func SpaceOf(dir string) (s Space) {
	name, err := windows.UTF16PtrFromString(dir + `\`) // a share's name needs it
	if err != nil || windows.GetDiskFreeSpaceEx(name, &s.Free, &s.Size, nil) != nil {
		return Space{}
	}
	return s
}
