package programs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

func windowsMachine(t *testing.T) string {
	files := map[string]string{}
	for name := range strings.FieldsSeq(`System32/find.exe System32/sort.exe node/npm node/npm.cmd node/npm.js node/rg.exe root/git.exe
		Programs/Git/cmd/git.exe Programs/Git/usr/bin/find.exe Programs/Git/usr/bin/msys-2.0.dll`) {
		files[name] = ""
	}
	return servertest.Tree(t, files)
}

func TestWindowsLookUp(t *testing.T) {
	dir := windowsMachine(t)
	at := func(name string) string { return filepath.Join(dir, name) }
	env := map[string]string{"PATHEXT": ".COM;.EXE;.JS;.CMD", "PATH": strings.Join([]string{at("root"), at("System32"), at("node")}, string(os.PathListSeparator))}
	finder := func() *Finder {
		return NewFinder("windows", func(name string) string { return env[name] }, nil, []string{at("root")})
	}
	without := finder()
	env["ProgramFiles"] = at("Programs")
	with := finder()
	npm, _ := without.Find("npm")
	for _, c := range [][2]string{
		{npm, at("node/npm.cmd")},
		{without.FindPreset("rg"), at("node/rg.exe")},
		{without.FindPreset("find"), ""},
		{without.FindPreset("git"), ""},
		{with.FindPreset("find"), at("Programs/Git/usr/bin/find.exe")},
		{with.FindPreset("git"), at("Programs/Git/cmd/git.exe")},
		{with.FindPreset("sort"), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWindowsLine(t *testing.T) {
	line, batch, err := WindowsLine("npm.CMD", []string{"run", `a b\`, ""})
	if want := `cmd.exe /d /v:off /s /c ""npm.CMD" run "a b\\" """`; line != want || !batch || err != nil {
		t.Errorf("got %s, %v", line, err)
	}
	for _, arg := range []string{"a&b", `"`, "%PATH%", "a\nb", "a|b", "^", ">x"} {
		if _, _, err := WindowsLine("x.bat", []string{arg}); !errors.Is(err, fault.Denied) {
			t.Errorf("%q was passed to a batch file", arg)
		}
	}
	line, _, _ = WindowsLine(filepath.Join(windowsMachine(t), "Programs/Git/usr/bin/find.exe"), []string{"*", "@x", `\d"`})
	if !strings.HasSuffix(line, `find.exe" "*" "@x" "\\d\""`) {
		t.Errorf("got %s", line)
	}
}
