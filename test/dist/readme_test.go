//go:build slow && linux

package dist

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func TestREADMECommandsWorkInAFreshClone(t *testing.T) {
	clone := t.TempDir()
	run(t, "", nil, "git", "clone", "--quiet", "file://"+servertest.Root(t), clone)
	readme, err := os.ReadFile(filepath.Join(clone, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	// The home is new, but Go keeps its settings and caches. One platform stands for the six.
	env := append(servertest.Env(t.TempDir()), "MAKEFLAGS=", "XDG_CONFIG_HOME=", "XDG_STATE_HOME=", "PLATFORMS=linux/amd64")
	for _, name := range []string{"GOENV", "GOCACHE", "GOMODCACHE"} {
		env = append(env, name+"="+strings.TrimSpace(run(t, clone, nil, "go", "env", name)))
	}
	var out strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(readme, -1) {
		for line := range strings.Lines(string(block[1])) {
			if strings.TrimSpace(line) == "make test" {
				line = "make test TESTFLAGS=-run=^Example" // CI has just run the rest
			}
			out.WriteString(run(t, clone, env, "sh", "-c", line))
		}
	}
	servertest.Contains(t, out.String(), "[FILE] Makefile", "claude_desktop_config.json", "ok  ", "linux_amd64.mcpb")
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	root := servertest.Root(t)
	for page := range strings.Lines(run(t, root, nil, "git", "ls-files", "*.md")) {
		page = filepath.Join(root, strings.TrimSpace(page))
		text, _ := os.ReadFile(page)
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			content, _ := os.ReadFile(target)
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", `\W+`) + `$`)
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.Match(content) {
				t.Errorf("%s links to %s", page, link[0])
			}
		}
	}
}
