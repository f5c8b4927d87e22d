package programs

import (
	"path/filepath"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// CheckArguments refuses arguments that cannot be passed safely to the program at path.
func (f *Finder) CheckArguments(path string, args []string) (err error) {
	if f.extensions != nil {
		_, _, err = WindowsLine(path, args)
	}
	return err
}

// WindowsLine returns the command line for a program that does not split it as
// Go expects, or "" for one that does. batch says that cmd.exe must run it.
func WindowsLine(path string, args []string) (line string, batch bool, err error) {
	ext := strings.ToLower(filepath.Ext(path))
	batch = ext == ".cmd" || ext == ".bat"
	if !batch && !isMSYS(filepath.Dir(path)) {
		return "", false, nil
	}
	words := []string{`"` + path + `"`}
	for _, arg := range args {
		switch {
		case !batch: // unquoted, an MSYS program would expand globs and @file
			arg = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg) + `"`
		case strings.ContainsAny(arg, "\"%!^&|<>()\r\n"):
			return "", true, fault.Denied.Errorf("%s is a batch file, and cmd.exe would act on the argument %q", filepath.Base(path), arg).
				Hint(`Leave out " %% ! ^ & | < > ( ) and line breaks`)
		case arg == "" || strings.ContainsAny(arg, " \t,;="):
			arg = `"` + arg + arg[len(strings.TrimRight(arg, `\`)):] + `"`
		}
		words = append(words, arg)
	}
	if line = strings.Join(words, " "); batch {
		line = `cmd.exe /d /v:off /s /c "` + line + `"`
	}
	return line, batch, nil
}
