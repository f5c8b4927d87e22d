//go:build !windows

package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/policy"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/programs"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

func newRunner(t testing.TB) *Runner {
	root := filepath.Join(servertest.Tree(t, map[string]string{"root/a": "", "root/d/b": "", "root/.env": "SECRET", "outside": "SECRET"}), "root")
	guard, err := safepath.New(safepath.Config{ReadOnly: []string{root}})
	if err == nil {
		err = os.Symlink("../outside", filepath.Join(root, "link"))
	}
	r := &Runner{Root: workdir.Dir{Guard: guard, Path: root}}
	if err == nil {
		r.Policy, err = policy.New(policy.Config{Deny: []string{"wc"}}, programs.NewFinder("linux", os.Getenv, nil, []string{root}), r.Root)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// BSD's programs take all that follows an operand for a file.
func TestArgumentsFitBSD(t *testing.T) {
	r := newRunner(t)
	for text, want := range map[string]string{
		"uniq a -c":            "-c -- a",
		"cut a -d ../x -f1":    "-d ../x -f 1 -- a",
		"stat -f %z a -c ../x": "-c ../x -f %z -- a",
		"ls -I x -G@ d":        "-G -@ -I x -- d",
		"date -v-1d +%F":       "-v-1d -- +%F",
	} {
		if line, err := r.Check(t.Context(), text, ".", ""); err != nil || strings.Join(line.Decisions[0].Args, " ") != want {
			t.Errorf("%s gave %+v, %v", text, line, err)
		}
	}
}

func TestBatchArgumentRefusesTheWholeLine(t *testing.T) {
	r, bin := newRunner(t), servertest.Tree(t, map[string]string{"npm.cmd": ""})
	windows := programs.NewFinder("windows", func(name string) string { return map[string]string{"PATHEXT": ".CMD"}[name] }, []string{bin}, nil)
	r.Policy, _ = policy.New(policy.Config{Allow: []string{"npm"}}, windows, r.Root)
	if _, err := r.Check(t.Context(), "echo first; npm run 'a&b'", ".", ""); err == nil || !strings.Contains(err.Error(), "batch file") {
		t.Errorf("got %v", err)
	}
}

// FuzzPolicy only checks lines; it runs none.
func FuzzPolicy(f *testing.F) {
	for _, seed := range []string{
		"cat a d/* | sort -rk1 2>&1", "cd d && head -3 ../link", "cat .e* l?nk {a,../outside}", "find . -name a -exec x ;", "git -C d log -p -- a:b",
		"cat <<E\n$(x)\nE", "! wc a || echo ${x:-y} $? ~", "sed -n '/[a]/p;s/a/b/w x' a", "sort a -o x > y", "! { a; } | b |& c",
	} {
		f.Add(seed)
	}
	r := newRunner(f)
	f.Fuzz(func(t *testing.T, text string) {
		line, err := r.Check(t.Context(), text, ".", "")
		if err != nil {
			if fault.CodeOf(err) == fault.Internal {
				t.Errorf("an error without a code: %v", err)
			}
			return
		}
		for _, d := range line.Decisions {
			if d.Name == "wc" || d.Path != "" && !preset.Has(d.Name) || !safepath.Holds(r.Root.Path, d.Dir) {
				t.Errorf("allowed %+v", d)
			}
			end := slices.Index(d.Args, "--")
			if end < 0 || !slices.Contains([]string{"cat", "head", "tail", "sort", "cut", "diff"}, d.Name) {
				continue
			}
			for _, name := range d.Args[end+1:] {
				real, _ := filepath.EvalSymlinks(workdir.Dir{Path: d.Dir}.Join(name))
				if real == filepath.Join(r.Root.Path, ".env") || real == filepath.Join(r.Root.Path, "../outside") {
					t.Errorf("%s may read %s", d.Name, real)
				}
			}
		}
	})
}
