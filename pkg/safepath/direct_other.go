//go:build !linux

package safepath

import (
	"errors"
	"io/fs"
	"os"
)

// opensDirectly is false here, so every path is opened one folder at a time.
const opensDirectly = false

func isDirect(string) bool                               { return false }
func openFileDirect(string, int) (*os.File, fs.FileInfo) { return nil, nil }
func readDirect(string) (File, Stamp, error)             { return nil, Stamp{}, errors.ErrUnsupported }
func enterDirect(string) (h handle, ok bool)             { return h, false }
