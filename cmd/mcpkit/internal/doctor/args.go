package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/secret"
)

const separateFix = `Make each its own item in "args"`

// runsElsewhere reports whether the arguments are for a shell or another
// machine, where they mean something else.
func (e *examination) runsElsewhere() bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(strings.ReplaceAll(e.launch.Command, `\`, "/"))), ".exe")
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "fish", "cmd", "powershell", "pwsh", "wsl", "ssh", "docker", "podman", "kubectl"}, name)
}

func (e *examination) checkArgs() {
	if e.runsElsewhere() {
		return
	}
	var paths []string
	var known bool
	if e.doctor.PathsOf != nil {
		paths, known = e.doctor.PathsOf(e.launch.Command, e.launch.Args)
	}
	afterFlag := false
	for _, arg := range e.launch.Args {
		value, isFlag := arg, strings.HasPrefix(arg, "-")
		if isFlag {
			_, value, _ = strings.Cut(arg, "=")
		}
		_, leftovers := e.config.Expand(arg)
		bare := strings.Trim(value, ` "'`)
		switch flag, _, spaced := strings.Cut(arg, " "); {
		case len(leftovers) > 0, strings.ContainsAny(arg, escaped): // reported elsewhere
		case isFlag && spaced && !strings.Contains(flag, "="):
			e.report(Warning, "%s and what follows it are one argument", separateFix, flag)
		case strings.IndexAny(arg, "–—") == 0:
			e.report(Fault, "%s starts with a dash, which a text editor makes of hyphens", "Type -- in its place", strings.Split(flag, "=")[0])
		case bare != value && e.launch.World.IsAbs(bare) && !exists(value):
			e.report(Fault, "the quotes or spaces around %s are taken as part of the path", "Write %q", bare, bare)
		case known && value != "" && slices.Contains(paths, value):
			e.checkPath(e.config.System.ExpandHome(value), afterFlag || isFlag)
		case !known && e.looksLikePath(value):
			e.checkPath(value, afterFlag || isFlag)
		}
		if arg == "--directory" || arg == "--cwd" {
			return // the paths that follow start there
		}
		afterFlag = isFlag
	}
}

// checkPath examines a path. One that follows a flag may be of a file to make.
func (e *examination) checkPath(path string, followsFlag bool) {
	switch world, expanded := e.launch.World, e.config.System.ExpandHome(path); {
	case expanded != path:
		e.report(Fault, "%s does not expand ~, so unless the server does, %s means %s", "Write %q", e.host.Title, path, world.Resolve(path), expanded)
	case world.IsAbs(path):
		if first, _, spaced := strings.Cut(path, " "); spaced && !exists(path) && exists(first) && (strings.Contains(path, " -") || strings.Contains(path, " /")) {
			e.report(Fault, "%s and what follows it are one argument", separateFix, first)
		} else if !exists(path) && (!followsFlag || !exists(filepath.Dir(path))) {
			e.report(Warning, "%s does not exist", "Correct the path, unless the server makes it", path)
		}
	case !e.launch.FixedDir:
		e.reportRelative(path)
	}
}

// looksLikePath tells a path from a word or a glob by its form, or by a file of that name.
func (e *examination) looksLikePath(arg string) bool {
	if strings.ContainsAny(arg, "*?") {
		return false
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(arg, `\`, "/"), "/")
	if first == "." || first == ".." || first == "~" || e.launch.World.IsAbs(arg) {
		return true
	}
	isScript := secret.IsFileName(arg) && !strings.ContainsAny(arg, "@:= ")
	return isScript || strings.ContainsAny(arg, `/\.`) && e.meantBy(arg) != ""
}

// meantBy returns the file that a relative path was probably written for, or "".
func (e *examination) meantBy(path string) string {
	for _, dir := range []string{e.config.System.Dir, filepath.Dir(e.config.Path), e.config.System.Home()} {
		if meant := filepath.Join(dir, path); exists(meant) {
			return meant
		}
	}
	return ""
}

func (e *examination) reportRelative(path string) {
	if !e.host.Desktop {
		e.report(Warning, "%s is relative, so it means something else in each folder where %s is started", "Write the absolute path, unless that is intended", path, e.host.Title)
		return
	}
	fix := "Write the absolute path"
	if meant := e.meantBy(path); meant != "" {
		fix += fmt.Sprintf(", perhaps %q", meant)
	}
	world := e.launch.World
	e.report(Fault, "%s is relative, and %s may start servers in %s, where it means %s", "%s", path, e.host.Title, world.Dir, world.Resolve(path), fix)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
