package rewrite

import (
	"io/fs"
	"os"
	"syscall"
)

// systemIdentity has no owner: a new file gets its rights from its folder.
func systemIdentity(file *os.File, info fs.FileInfo) (identity, error) {
	var details syscall.ByHandleFileInformation
	err := syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &details)
	return identity{mode: info.Mode(), linked: details.NumberOfLinks > 1, owner: -1}, err
}
