package ignore

import (
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

var awkward = []string{
	"[!a]", "[^a]", "[[:digit:]]", "[[:upper:][:digit:]]*", "[[:nope:]]", "[a-c]", "[]a]", "[a-]", "[c-a]", "[a", `[\]]`, "a/**", "a/**/", "**/b", "a/**/b", "**", "/**",
	"a**", "**a", "a/**b", "*", "*/", "/*", "/a", "a/", "a/b", "a/*", "*/b", "?", "??", "*.log", `\#x`, "#x", `\!x`, `x\ `, "x  ", " x", `x\`, "{a,b}", "é", "a//b", "!", "/",
	"a\n!a/b", "a/*\n!a/b", "*\n!*/\n!*.log", "*.log\n!b.log", "/*\n!/a\n/a/*\n!/a/b", "a\r\nb\r\n", "\ufeffa",
}

// ignores asks about each folder on the way, as a walk does.
func ignores(top, inner *Rules, name string) bool {
	path := strings.Split(strings.TrimSuffix(name, "/"), "/")
	for depth := 1; depth <= len(path); depth++ {
		rules := top
		if depth > 1 && path[0] == "a" {
			rules = inner
		}
		if rules.Ignores(path[:depth], depth < len(path) || strings.HasSuffix(name, "/")) {
			return true
		}
	}
	return false
}

func TestAgainstGit(t *testing.T) {
	git := servertest.Program(t, "git")
	files := map[string]string{}
	for _, dir := range []string{"", "a/", "a/b/", "a/a/", "a/a/b/", "d/", "d/a/"} {
		files[dir+"d/"] = ""
		for _, name := range []string{"c", "1", "B", "]", "-", "ab", "ba", "b.log", "c.log", "#x", "!x", "x", " x", "{a,b}", "é"} {
			files[dir+name] = ""
		}
	}
	root := servertest.Tree(t, files)
	names := slices.Sorted(maps.Keys(files))
	run := func(stdin string, args ...string) []string {
		cmd := exec.Command(git, append([]string{"-c", "core.ignoreCase=false", "-c", "core.precomposeUnicode=false"}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdin = root, servertest.Env(root), strings.NewReader(stdin)
		out, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != 1 {
			t.Fatal(err)
		}
		return strings.Split(string(out), "\x00")
	}
	run("", "init", "-q")
	random := rand.New(rand.NewPCG(3, 3))
	several := func() (rules string) {
		for range random.IntN(4) {
			rules += []string{"", "", "!"}[random.IntN(3)] + awkward[random.IntN(len(awkward)-1)] + "\n"
		}
		return rules
	}
	for i := range len(awkward) + 150 {
		outer, nested := several(), several()
		if i < len(awkward) {
			outer, nested = awkward[i], ""
		}
		for dir, content := range map[string]string{"": outer, "a": nested} {
			if err := os.WriteFile(filepath.Join(root, dir, ".gitignore"), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		ignored := run(strings.ReplaceAll(strings.Join(names, "\x00")+"\x00", "/\x00", "\x00"), "check-ignore", "--stdin", "-z")
		top := (*Rules)(nil).With(outer, 0)
		for _, name := range names {
			if got := ignores(top, top.With(nested, 1), name); got != slices.Contains(ignored, strings.TrimSuffix(name, "/")) {
				t.Errorf("rules %q and a/%q: %q is ignored: %v, unlike in git", outer, nested, name, got)
				break
			}
		}
	}
}

func FuzzRules(f *testing.F) {
	for _, rules := range awkward {
		f.Add(rules, "a/b/c.log")
	}
	f.Add(strings.Repeat("*a", 200)+"b\n"+strings.Repeat("**/a/", 200)+"b", strings.Repeat("a/", 300)+strings.Repeat("a", 250))
	f.Fuzz(func(t *testing.T, content, name string) {
		path := strings.Split(name, "/")
		rules := (*Rules)(nil).With(content, 0)
		rules.Ignores(path, true)
		if !slices.Contains(path, "") && (rules.With("!*", 0).Ignores(path, false) || !(*Rules)(nil).With(content+"\n*", 0).Ignores(path, false)) {
			t.Error("the last rule does not win")
		}
	})
}
