// Package programs finds the file behind a command's name. Start at [NewFinder].
// The system is a parameter, so Windows' rules are tested everywhere.
package programs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// usualFolders are searched after PATH, which a desktop host keeps short.
var usualFolders = []string{"/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/local/go/bin"}

// nativeOnWindows are the preset's programs that are the same there.
var nativeOnWindows = []string{"git", "rg", "jq"}

// A Finder searches a fixed list of folders.
type Finder struct {
	// Folders are searched in order, and are the children's PATH.
	Folders []string
	roots   []string
	// extensions is empty except on Windows.
	extensions []string
	// presets remembers where each of the preset's programs is, as a shell does.
	presets sync.Map
}

// NewFinder searches granted, then PATH without the folders that are relative
// or inside roots, where a repository could plant a program.
func NewFinder(goos string, getenv func(string) string, granted, roots []string) *Finder {
	f := &Finder{Folders: slices.Clone(granted), roots: roots}
	folders := filepath.SplitList(getenv("PATH"))
	if goos == "windows" {
		// Other kinds of file in PATHEXT need an interpreter.
		listed := strings.Split(strings.ToLower(getenv("PATHEXT"))+";.exe", ";")
		f.extensions = slices.DeleteFunc(listed, func(ext string) bool { return !slices.Contains([]string{".com", ".exe", ".bat", ".cmd"}, ext) })
		if installed := getenv("ProgramFiles"); installed != "" {
			folders = append(folders, filepath.Join(installed, "Git", "cmd"))
		}
	} else {
		folders = append(folders, usualFolders...)
	}
	for _, folder := range folders {
		if filepath.IsAbs(folder) && !slices.Contains(f.Folders, folder) && !f.planted(folder) {
			f.Folders = append(f.Folders, folder)
		}
	}
	return f
}

func (f *Finder) planted(path string) bool {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		real = path
	}
	inside := func(root string) bool { return safepath.Holds(root, real) }
	return slices.ContainsFunc(f.roots, inside) && !slices.Contains(usualFolders, real) && !slices.Contains(usualFolders, filepath.Dir(real))
}

// At returns the program at a path, which on Windows may lack its extension, or "".
func (f *Finder) At(path string) string {
	extensions := f.extensions
	if extensions == nil || slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		extensions = []string{""}
	}
	for _, ext := range extensions {
		if info, err := os.Stat(path + ext); err == nil && !info.IsDir() && (f.extensions != nil || info.Mode()&0o111 != 0) {
			return path + ext
		}
	}
	return ""
}

// Find returns the program that an operator's rule names.
func (f *Finder) Find(name string) (string, error) {
	for _, folder := range f.Folders {
		if path := f.At(filepath.Join(folder, name)); path != "" {
			return path, nil
		}
	}
	return "", f.Missing(name)
}

// Missing returns the error for a program that was not found.
func (f *Finder) Missing(name string) error {
	hint := "The operator can add its folder with --path DIR"
	if f.extensions != nil {
		hint += ", or install Git for Windows for ls, cat, grep and their kind"
	}
	return fault.NotFound.Errorf("%s is not in %s", name, strings.Join(f.Folders, ", ")).Hint("%s", hint)
}

// FindPreset returns one of the preset's programs, never from a root, or "".
// Windows has a find and a sort of its own with other flags, so there the Unix
// tools come only from Git for Windows.
func (f *Finder) FindPreset(name string) string {
	if path, known := f.presets.Load(name); known && exists(path.(string)) {
		return path.(string)
	}
	folders, file := f.Folders, name
	if f.extensions != nil {
		if !slices.Contains(nativeOnWindows, name) {
			folders = f.msysFolders()
		}
		file += ".exe"
	}
	for _, folder := range folders {
		if path := f.At(filepath.Join(folder, file)); path != "" && !f.planted(path) {
			f.presets.Store(name, path)
			return path
		}
	}
	return ""
}

func (f *Finder) msysFolders() []string {
	folders := slices.Clone(f.Folders)
	if git := f.FindPreset("git"); git != "" { // in cmd, bin or mingw64\bin
		folders = append(folders, filepath.Join(git, "..", "..", "usr", "bin"), filepath.Join(git, "..", "..", "..", "usr", "bin"))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !isMSYS(folder) })
}

func isMSYS(folder string) bool { return exists(filepath.Join(folder, "msys-2.0.dll")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Needs returns what the programs in a folder read: the folder and, for a bin
// folder, the libraries beside it. Not its parent, which may be ~/.local.
func Needs(folder string) []string {
	needs, prefix := []string{folder}, filepath.Dir(folder)
	switch {
	case filepath.Base(folder) != "bin":
	case exists(filepath.Join(prefix, "pkg", "tool")): // a Go toolchain
		needs = []string{prefix}
	default:
		// A conda environment's programs do not start without its OpenSSL files, nor git without its config.
		for name := range strings.FieldsSeq("lib lib64 libexec include pyvenv.cfg ssl/openssl.cnf ssl/cacert.pem etc/gitconfig etc/gitattributes") {
			if path := filepath.Join(prefix, name); exists(path) {
				needs = append(needs, path)
			}
		}
	}
	return needs
}
