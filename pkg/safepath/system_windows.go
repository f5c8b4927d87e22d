package safepath

import (
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const openWithoutWaiting = 0

// notInNames are the characters that no entry's name holds.
const notInNames = "/\\:\x00"

// makeAbsolute cleans the path as Windows does, and refuses the spellings that
// name a device, a stream or, once trimmed, another file.
func makeAbsolute(dir, name string) (string, error) {
	path := filepath.FromSlash(name)
	switch {
	case filepath.IsAbs(path):
	case filepath.VolumeName(path) != "":
		return "", fault.InvalidArgument.Errorf("%s is relative to a drive's current folder", name).Hint("Give an absolute path")
	case strings.HasPrefix(path, `\`):
		path = filepath.VolumeName(dir) + path
	default:
		path = dir + `\` + path
	}
	path = filepath.Clean(path)
	for _, part := range split(path) {
		if !filepath.IsLocal(part) || strings.ContainsAny(part, `:<>"|?*`) || strings.TrimRight(part, ". ") != part {
			return "", fault.InvalidArgument.Errorf("%q is not a plain file name on Windows", part).
				Hint(`Avoid device names, a final dot or space, and : < > " | ? *`)
		}
	}
	return path, nil
}

// longName expands a short name such as ENV~1, which would hide a protected one.
func longName(path string) string {
	short, err := windows.UTF16PtrFromString(path)
	if err != nil || !strings.Contains(filepath.Base(path), "~") {
		return path
	}
	long := make([]uint16, maxPathBytes)
	n, err := windows.GetLongPathName(short, &long[0], maxPathBytes)
	if err != nil || n > maxPathBytes {
		return path
	}
	return windows.UTF16ToString(long[:n])
}

// Times returns when an existing path was made and last read, or zero if unknown.
func (p Path) Times() (created, accessed time.Time) {
	data := p.Info.Sys().(*syscall.Win32FileAttributeData)
	return time.Unix(0, data.CreationTime.Nanoseconds()), time.Unix(0, data.LastAccessTime.Nanoseconds())
}
