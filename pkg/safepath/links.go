package safepath

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// A walker resolves a path as the kernel would, ".." after a link included.
type walker struct {
	followLast bool
	// mayEnter, if set, is asked before a volume is touched: on Windows even a
	// stat of \\host\share sends the user's credentials to that host.
	mayEnter func(volume string) bool
	// mayList, if set, says in which folders a missing name's twin is sought.
	mayList func(dir string) bool
}

type walkEnd struct {
	// path has no link in it, except perhaps as its last name.
	path string
	// info is nil if nothing is at path.
	info fs.FileInfo
	// links are the real paths of the links that were followed.
	links []string
	// aliases are what the whole path was called at each of those links.
	aliases []string
}

var errVolume = errors.New("another volume")

// walk resolves an absolute path. On an error, the end says how far it came.
func (w walker) walk(path string) (end walkEnd, err error) {
	var pending []string
	enter := func(target string) error {
		if volume := filepath.VolumeName(target); filepath.IsAbs(target) {
			end.path = volume + string(filepath.Separator)
			if w.mayEnter != nil && !w.mayEnter(volume) {
				return errVolume
			}
		} else if target != "" && os.IsPathSeparator(target[0]) {
			end.path = filepath.VolumeName(end.path) + string(filepath.Separator)
		}
		pending, end.info = slices.Concat(split(target), pending), nil
		return nil
	}
	for err = enter(path); err == nil && len(pending) > 0; {
		name, dir := pending[0], end.path
		pending = pending[1:]
		end.path, end.info, err = w.step(dir, name)
		if err != nil || end.info == nil || !mayBeLink(end.info) || len(pending) == 0 && !w.followLast {
			continue
		}
		target, readErr := os.Readlink(end.path)
		switch {
		case readErr != nil: // not a link after all, or no longer; opening checks again
		case len(end.links) == maxLinks:
			err = syscall.ELOOP
		default:
			end.aliases = append(end.aliases, filepath.Join(end.path, filepath.Join(pending...)))
			end.links, end.path = append(end.links, end.path), dir
			err = enter(target)
		}
	}
	if err == nil && end.info == nil {
		end.info, _ = os.Lstat(end.path) // a link to "/" ends without a step
	}
	return end, err
}

// step looks at one name in a real folder. A missing name is not an error.
func (w walker) step(dir, name string) (path string, info fs.FileInfo, err error) {
	path = filepath.Join(dir, name)
	info, err = os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) && w.mayList != nil && mayHaveTwin(name) && w.mayList(dir) {
		path = filepath.Join(dir, twin(dir, name))
		info, err = os.Lstat(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil, nil
	case err != nil:
		return path, nil, err
	}
	return longName(path), info, nil
}

// mayBeLink includes Windows' junctions, which Go calls irregular.
func mayBeLink(info fs.FileInfo) bool { return info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

func mayHaveTwin(name string) bool { return !isASCII(name) || strings.Contains(name, " ") }

// twin returns the one entry of dir that a person would read as name, or name.
func twin(dir, name string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return name
	}
	defer folder.Close()
	var twins []string
	for want := asRead(name); err == nil; {
		var entries []string
		entries, err = folder.Readdirnames(1024)
		for _, entry := range entries {
			if asRead(entry) == want {
				twins = append(twins, entry)
			}
		}
	}
	if len(twins) != 1 || !errors.Is(err, io.EOF) {
		return name
	}
	return twins[0]
}

func asRead(name string) string {
	if isASCII(name) {
		return name
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, name))
}
