//go:build linux

package cmdline

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

func TestWordsMatchBash(t *testing.T) {
	root := servertest.Tree(t, map[string]string{"a": "", "ab": "", "a b": "", "B": "", ".a": "", "é": "", "*": "", "d/a": "", "d/.b": "", "d/e/ab": ""})
	guard, err := safepath.New(safepath.Config{ReadOnly: []string{root}})
	if err != nil {
		t.Fatal(err)
	}
	pieces := []string{
		"a", "b", "d/", ".a", "é", "*", "?", "[ab]", "[!a]", "[A-Z]", "{a,b}", "{1..3}", "{,e/}", " ", " ", " **/", `\ `, `\*`, `\\`, `\"`, `''`, `""`,
		`'*'`, `"?"`, `'a b'`, `"\d+"`, `"\\"`, `"\$"`, `'\'`, `"'"`, `'|'`, `";"`, `$'\t'`, `"$"`, "=", "!", "%", ",", "$?", `"$PWD/"`,
	}
	random := rand.New(rand.NewPCG(3, 4))
	var lines []string
	for range 3000 {
		line := []string{"show "}
		for range 1 + random.IntN(6) {
			line = append(line, pieces[random.IntN(len(pieces))])
		}
		lines = append(lines, strings.Join(line, ""))
	}
	bash := exec.Command(servertest.Program(t, "bash"), "-O", "globstar")
	bash.Dir, bash.Env = root, []string{"LC_ALL=C.UTF-8"}
	bash.Stdin = strings.NewReader(`show() { local IFS=$'\1'; printf '%s\n' "$*"; }` + "\n" + strings.Join(lines, "\n"))
	out, err := bash.Output()
	if err != nil {
		t.Fatal(err)
	}
	wants := strings.Split(string(out), "\n")
	for i, line := range lines {
		steps, err := Parse(line)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		got, err := Scope{Dir: workdir.Dir{Guard: guard, Path: root}}.Expand(t.Context(), steps[0].Commands[0])
		if err != nil || strings.Join(got.Argv[1:], "\x01") != wants[i] {
			t.Errorf("%s\n got %q, %v\nwant %q", line, got.Argv, err, strings.Split(wants[i], "\x01"))
		}
	}
}
