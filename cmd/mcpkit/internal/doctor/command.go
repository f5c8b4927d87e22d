package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
)

// checkCommand finds the program, and sets it if the host can run it.
func (e *examination) checkCommand() {
	world, shell, command := e.launch.World, e.config.System, e.launch.Command
	if len(e.launch.Leftovers["command"]) > 0 {
		return
	}
	isRelative := !world.IsAbs(command) && !world.IsBare(command) && !e.launch.FixedDir
	if file := world.Locate(command); file != "" {
		if isRelative {
			e.reportRelative(command)
		}
		if e.checkProgram(file) {
			e.program = file
		}
		return
	}
	program, hasArgs := e.leadingProgram()
	switch unquoted := strings.Trim(command, ` "'`); {
	case unquoted != command && shell.Locate(unquoted) != "":
		e.report(Fault, `the quotes or spaces around "command" are taken as part of its name`, "Write %q", unquoted)
	case hasArgs: // which are not shown, since any may be a secret
		e.report(Fault, `"command" holds arguments, and all of it is taken as the program's name`,
			`Make it %q, and move each argument to "args" as an item of its own`, program)
	case shell.ExpandHome(command) != command:
		e.report(Fault, "%s does not expand ~, so %s means %s", "Write %q", e.host.Title, command, world.Resolve(command), shell.ExpandHome(command))
	case world.IsBare(command) && shell.Locate(command) != "":
		e.report(Fault, "%s is on your shell's PATH, but not on the one that it gets from %s", `Use the absolute path: "command": %q`,
			command, e.host.Title, shell.Locate(command))
	case world.IsBare(command):
		e.report(Fault, "%s is not on PATH", "Install it, and write its absolute path", command)
	case isRelative:
		e.reportRelative(command)
	default:
		e.report(Fault, "%s does not exist", "Correct the path, or install the program", world.Resolve(command))
	}
}

// leadingProgram returns the program in a command that goes on after a space.
// A missing path that merely has spaces in it is not such a command.
func (e *examination) leadingProgram() (program string, hasArgs bool) {
	shell, command := e.config.System, strings.TrimSpace(e.launch.Command)
	for at, r := range command {
		if r != ' ' {
			continue
		}
		program = shell.ExpandHome(strings.Trim(command[:at], `"'`))
		file := shell.Locate(program)
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file, true
		}
		if shell.IsBare(program) || strings.HasPrefix(command[at:], " -") {
			return program, true
		}
	}
	return "", false
}

// checkProgram reports whether a file that exists can be run.
func (e *examination) checkProgram(file string) bool {
	world := e.launch.World
	switch info, err := os.Stat(file); {
	case err != nil || info.IsDir():
		e.report(Fault, "%s is a folder", "Name the program in it", file)
	case !world.CanRun(info):
		e.report(Fault, "%s lacks its execute bit", "Run: chmod +x %s", file, hosts.ShellWord(file))
	case world.Quarantined(file):
		e.report(Fault, "macOS has quarantined %s as a download", "If you trust it, run: xattr -d com.apple.quarantine %s", file, hosts.ShellWord(file))
	default:
		return world.OS == hosts.Windows || !info.Mode().IsRegular() || e.checkInterpreter(file)
	}
	return false
}

// checkInterpreter reports whether the program that a script's first line names is there.
func (e *examination) checkInterpreter(script string) bool {
	head := make([]byte, 256)
	if file, err := os.Open(script); err == nil {
		defer file.Close()
		_, _ = file.Read(head) // what cannot be read may still run
	}
	line, _, _ := strings.Cut(string(head), "\n")
	words := strings.Fields(strings.TrimPrefix(line, "#!"))
	if !strings.HasPrefix(line, "#!") || len(words) == 0 {
		return true
	}
	interpreter := words[0]
	if filepath.Base(interpreter) == "env" && len(words) > 1 && words[1][0] != '-' && !strings.Contains(words[1], "=") {
		interpreter = words[1]
	}
	world, inShell := e.launch.World, e.config.System.Locate(interpreter)
	switch {
	case strings.HasSuffix(line, "\r"):
		e.report(Fault, "%s has Windows line endings, so its #! line names no program", "Save it with LF line endings", script)
	case world.Locate(interpreter) != "":
		return true
	case inShell != "":
		e.report(Fault, "%s needs %s, which is on your shell's PATH but not on the one that it gets from %s", `Add to "env": "PATH": %q`,
			script, interpreter, e.host.Title, filepath.Dir(inShell)+":"+cmp.Or(world.Getenv("PATH"), "/usr/bin:/bin"))
	default:
		e.report(Fault, "%s needs %s, which is not installed", "Install it, or reinstall the server", script, interpreter)
	}
	return false
}
