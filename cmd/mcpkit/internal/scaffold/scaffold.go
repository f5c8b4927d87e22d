// Package scaffold starts a new server as a copy of the one in the folder
// starter, which is built, tested and linted like any other. Start at [Make].
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
)

const (
	// model is the starter's folder here, and its name as a server.
	model       = "starter"
	modelModule = "github.com/mcpkit/mcpkit"
	modelPath   = "cmd/mcpkit/internal/scaffold/" + model
	// maxName leaves room for tools' names within hosts' limits.
	maxName = 24
)

//go:embed starter
var starter embed.FS

// CheckName refuses a name that Go, Windows or a host would not take.
func CheckName(name string) error {
	switch {
	case len(name) > maxName || !regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`).MatchString(name):
		return fmt.Errorf("a server's name is up to %d lower-case letters, digits and hyphens, such as team-wiki", maxName)
	case strings.HasPrefix(name, "mcp-"):
		return errors.New("leave out mcp-, which the binary's name gets anyway")
	case name == hosts.Gateway:
		return errors.New("mcpkit's own gateway has that name")
	case slices.Contains([]string{"internal", "testdata", "vendor"}, name), regexp.MustCompile(`^(con|prn|aux|nul|(com|lpt)\d)$`).MatchString(name):
		return fmt.Errorf("a folder named %s means something else to Go or to Windows", name)
	}
	return nil
}

// Make writes servers/NAME in the checkout that holds here, and returns its path.
func Make(here, name string) (dir string, err error) {
	root, module, err := findCheckout(here)
	if err != nil {
		return "", err
	}
	dir = filepath.Join(root, "servers", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", err
	}
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s is already there; choose another name", dir)
	} else if err != nil {
		return "", err
	}
	rename := strings.NewReplacer(modelModule, module, modelPath, "servers/"+name, model, name)
	err = fs.WalkDir(starter, model, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := starter.ReadFile(file)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path.Base(file)), []byte(rename.Replace(string(content))), 0o666)
	})
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// findCheckout returns the module at or above dir that holds pkg/common. A
// team's fork may have a path of its own.
func findCheckout(dir string) (root, module string, err error) {
	for ; ; dir = filepath.Dir(dir) {
		goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // most folders have none
		named := regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`).FindSubmatch(goMod)
		if _, err := os.Stat(filepath.Join(dir, "pkg", "common")); err == nil && named != nil {
			return dir, string(named[1]), nil
		}
		if dir == filepath.Dir(dir) {
			return "", "", errors.New("this folder is not in a checkout of mcpkit; run the command in one")
		}
	}
}
