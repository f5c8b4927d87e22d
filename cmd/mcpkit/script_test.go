package main_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

// TestScripts runs each archive in testdata/script with the built binaries on
// PATH, in $BIN, and with a home of its own in $WORK/home.
func TestScripts(t *testing.T) {
	servertest.Binary(t, "servers/echo")
	servertest.Binary(t, "servers/filesystem")
	bin := filepath.Dir(servertest.Binary(t, "cmd/mcpkit"))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			for _, variable := range servertest.Env(home) {
				name, value, _ := strings.Cut(variable, "=")
				env.Setenv(name, value)
			}
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("BIN", bin)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N COMMAND [ARG]... runs a command that must exit with N.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
			// mode OCTAL GLOB checks the permissions of files, of which there must be some.
			"mode": func(ts *testscript.TestScript, _ bool, args []string) {
				paths, _ := filepath.Glob(ts.MkAbs(args[1]))
				if len(paths) == 0 {
					ts.Fatalf("nothing matches %s", args[1])
				}
				for _, path := range paths {
					info, err := os.Stat(path)
					ts.Check(err)
					if got := strconv.FormatUint(uint64(info.Mode().Perm()), 8); got != args[0] {
						ts.Fatalf("%s has mode %s", path, got)
					}
				}
			},
			// expand FILE... puts variables' values into files, with forward slashes.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				values := strings.NewReplacer("$BIN", filepath.ToSlash(bin), "$WORK", filepath.ToSlash(ts.Getenv("WORK")))
				for _, name := range args {
					ts.Check(os.WriteFile(ts.MkAbs(name), []byte(values.Replace(ts.ReadFile(name))), 0o600))
				}
			},
			// windows FILE saves a file again with a byte-order mark and CRLF.
			"windows": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("\uFEFF"+strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")), 0o600))
			},
		},
	})
}
