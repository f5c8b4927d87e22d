package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// The systems with rules of their own. Any other has those of Linux.
const (
	Windows = "windows"
	MacOS   = "darwin"
)

// A System is a machine as the user's shell sees it.
type System struct {
	// OS is a value of GOOS.
	OS  string
	Env []string
	// Dir is the working directory.
	Dir string
	// Quarantined reports whether macOS refuses to run a downloaded file.
	Quarantined func(path string) bool
}

// ThisSystem returns the machine that the process runs on.
func ThisSystem() (System, error) {
	dir, err := os.Getwd()
	return System{OS: runtime.GOOS, Env: os.Environ(), Dir: dir, Quarantined: quarantined}, err
}

// Getenv returns the last value of a variable in Env, or "".
func (s System) Getenv(name string) string {
	for _, variable := range slices.Backward(s.Env) {
		if have, value, _ := strings.Cut(variable, "="); name != "" && (have == name || s.OS == Windows && strings.EqualFold(have, name)) {
			return value
		}
	}
	return ""
}

// Home returns the user's home folder, or "".
func (s System) Home() string {
	if s.OS == Windows {
		return s.Getenv("USERPROFILE")
	}
	return s.Getenv("HOME")
}

// ExpandHome replaces a leading ~ as a shell does.
func (s System) ExpandHome(path string) string {
	if s.Home() != "" && (path == "~" || strings.HasPrefix(path, "~/") || s.OS == Windows && strings.HasPrefix(path, `~\`)) {
		return s.Home() + path[1:]
	}
	return path
}

func (s System) appData() string {
	switch s.OS {
	case Windows:
		return s.dirOr("APPDATA", "AppData/Roaming")
	case MacOS:
		return filepath.Join(s.Home(), "Library", "Application Support")
	}
	return s.dirOr("XDG_CONFIG_HOME", ".config")
}

func (s System) dirOr(variable, underHome string) string {
	if dir := s.Getenv(variable); s.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.Home(), underHome)
}

// IsAbs reports whether a path starts at a root.
func (s System) IsAbs(path string) bool {
	if s.OS == Windows {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return strings.HasPrefix(path, "/") || s.OS == Windows && len(path) > 2 && path[1:3] == ":/"
}

// Resolve returns what a path means in Dir.
func (s System) Resolve(path string) string {
	if s.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// IsBare reports whether a command is a name to look up in PATH.
func (s System) IsBare(command string) bool {
	return !strings.Contains(command, "/") && (s.OS != Windows || !strings.Contains(command, `\`))
}

// Locate returns the file that a command stands for, or "". On PATH it skips
// what may not be run; a path may name anything.
func (s System) Locate(command string) string {
	candidates := []string{s.Resolve(command)}
	if s.IsBare(command) {
		separator := ":"
		if s.OS == Windows {
			separator = ";"
		}
		candidates = nil
		for dir := range strings.SplitSeq(s.Getenv("PATH"), separator) {
			if s.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, command))
			}
		}
	}
	for _, candidate := range candidates {
		for _, extension := range s.extensions(command) {
			if info, err := os.Stat(candidate + extension); err == nil && (!s.IsBare(command) || s.CanRun(info)) {
				return candidate + extension
			}
		}
	}
	return ""
}

// extensions returns what may follow a command in its file's name.
func (s System) extensions(command string) []string {
	if s.OS != Windows {
		return []string{""}
	}
	known := strings.Split(strings.ToLower(cmp.Or(s.Getenv("PATHEXT"), ".com;.exe;.bat;.cmd")), ";")
	if filepath.Ext(command) != "" {
		return append([]string{""}, known...)
	}
	return known // npx is a shell script, beside the npx.cmd that runs
}

// CanRun reports whether a file is one that may be run.
func (s System) CanRun(info os.FileInfo) bool {
	return !info.IsDir() && (s.OS == Windows || info.Mode()&0o111 != 0)
}
