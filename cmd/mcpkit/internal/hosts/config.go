package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
)

// A Config is a file of a host on a system. It may not exist.
type Config struct {
	Host   Host
	System System
	Path   string
	// Project is the folder that the servers are for, or "" if they are the user's.
	Project string
	// Instead is set for a file that the host does not read, and is the one that it does.
	Instead string
}

// UserConfig returns the file that holds the user's servers.
func (s System) UserConfig(host Host) (Config, error) {
	if host.userDir == nil {
		return Config{}, fmt.Errorf("the config of %s has no usual place", host.Title)
	}
	c := Config{Host: host, System: s, Path: filepath.Join(host.userDir(s), host.userFile)}
	if !filepath.IsAbs(c.Path) {
		return c, fmt.Errorf("cannot find the config of %s: the home folder is not set, or a variable names a relative folder", host.Title)
	}
	packaged := s.packagedConfigs(host)
	existing := slices.DeleteFunc(slices.Clone(packaged), func(path string) bool { return !exists(path) })
	// A packaged app sees the ordinary file until it has a copy of its own. Making
	// that copy now would hide the servers in the ordinary one.
	if len(existing) > 0 || exists(c.Path) {
		packaged = existing
	}
	if len(packaged) > 1 {
		return c, fmt.Errorf("%s is installed as more than one package, and reads %s", host.Title, strings.Join(packaged, " or "))
	} else if len(packaged) == 1 {
		c.Path = packaged[0]
	}
	return c, nil
}

// packagedConfigs returns where each MSIX install of the host keeps its config.
func (s System) packagedConfigs(host Host) (paths []string) {
	if s.OS != Windows || host.Name != ClaudeDesktop {
		return nil
	}
	packages := filepath.Join(s.dirOr("LOCALAPPDATA", "AppData/Local"), "Packages")
	installed, _ := os.ReadDir(packages) // then there are none
	for _, entry := range installed {
		if strings.HasPrefix(entry.Name(), "Claude_") {
			paths = append(paths, filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", "Claude", host.userFile))
		}
	}
	return paths
}

// ProjectConfig returns the file that holds the servers of the working directory.
func (s System) ProjectConfig(host Host) (Config, error) {
	if host.projectFile == "" {
		return Config{}, fmt.Errorf("%s has no config for a project; leave out --project", host.Title)
	}
	return Config{Host: host, System: s, Path: filepath.Join(s.Dir, host.projectFile), Project: s.Dir}, nil
}

// Existing returns the host's files that are there: the user's, the project's,
// and those that only look like its config.
func (s System) Existing(host Host) (found []Config, err error) {
	all, err := s.possible(host)
	for _, c := range all {
		if exists(c.Path) && !slices.ContainsFunc(found, func(earlier Config) bool { return SameFile(earlier.Path, c.Path) }) {
			found = append(found, c)
		}
	}
	return found, err
}

func (s System) possible(host Host) ([]Config, error) {
	user, err := s.UserConfig(host)
	if err != nil {
		return nil, err
	}
	all := []Config{user}
	unread := func(path string, instead Config) {
		instead.Path, instead.Instead = path, instead.Path
		all = append(all, instead)
	}
	unread(filepath.Join(host.userDir(s), host.userFile), user)
	unread(user.Path+".txt", user) // as Notepad and TextEdit save it
	for _, name := range host.lookalikes {
		unread(filepath.Join(s.Home(), name), user)
	}
	if project, err := s.ProjectConfig(host); err == nil {
		all = append(all, project)
		for _, name := range host.lookalikes {
			unread(filepath.Join(s.Dir, name), project)
		}
	}
	return all, nil
}

// ConfigAt returns the config in a file that the user named. It is that of the
// first of candidates that its path fits, or else its content.
func (s System) ConfigAt(path string, candidates []Host) Config {
	if path = s.ExpandHome(path); !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	c := Config{System: s, Path: filepath.Clean(path)}
	for _, c.Host = range candidates {
		usual, _ := s.possible(c.Host) // then only its name can tell
		if i := slices.IndexFunc(usual, func(k Config) bool { return SameFile(k.Path, c.Path) }); i >= 0 {
			return usual[i]
		}
		if dir, ok := cutPath(c.Path, c.Host.projectFile); ok {
			c.Project = dir
			return c
		}
		if _, ok := cutPath(c.Path, c.Host.userFile); ok && c.Host.userFile != "mcp.json" && c.Host.userFile != "settings.json" {
			return c
		}
	}
	if len(candidates) == 1 {
		return c
	}
	file, err := hostconfig.Read(c.Path)
	for _, c.Host = range candidates {
		isTOML := hostconfig.IsTOML(c.Host.userFile)
		if isTOML == hostconfig.IsTOML(c.Path) && (isTOML || err == nil && file.Has(c.Host.Key) && !file.Has(hostconfig.UsualKey)) {
			return c
		}
	}
	c.Host = unknown()
	return c
}

// cutPath returns the folder that path is in, if it ends in the slash-separated tail.
func cutPath(path, tail string) (dir string, ok bool) {
	dir, ok = strings.CutSuffix(path, filepath.FromSlash("/"+tail))
	return filepath.Clean(dir + string(filepath.Separator)), ok && tail != ""
}

// exists counts a broken link, and a file that cannot be reached, as there.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil || os.IsPermission(err)
}

// SameFile reports whether two paths name one file.
func SameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}
