package rewrite

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// lockOf has one lock for all of the user's folders, as Windows cannot lock one.
func lockOf(string) *flock.Flock { return flock.New(filepath.Join(os.TempDir(), "mcpkit.lock")) }

func hasHardLinks(file *os.File, _ fs.FileInfo) bool {
	var details syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &details) != nil || details.NumberOfLinks > 1
}
