package bench

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func shellPeer(b *testing.B, dir string) *exec.Cmd {
	cmd := peer(b, "mcp-server-commands", "build/index.js")
	cmd.Dir = dir
	return cmd
}

func shellProject(b *testing.B) string {
	files := map[string]string{"README.md": "# Demo\n", "policy.yaml": `tools:
  - {name: first_line, description: Show a line, run: "head -n 1 {file}", parameters: [{name: file, type: string, description: A file}]}`}
	for i := range 5000 {
		files[fmt.Sprintf("src/p%d/f%d.go", i%100, i)] = strings.Repeat("// some filler text\n", 200) + fmt.Sprintf("func F%d() {}\n", i)
	}
	dir := servertest.Tree(b, files)
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm first && echo more >> README.md")
	git.Dir = dir
	if out, err := git.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return dir
}

func BenchmarkShell(b *testing.B) {
	dir := shellProject(b)
	command := func() *exec.Cmd { return ours(b, "shell", "--sandbox=require", "--policy", dir+"/policy.yaml", dir) }
	compare(b, "shell, launch to tools/list", 20, 2, launching(b, "mcp-shell", command, "run_command"),
		launching(b, "mcp-server-commands", func() *exec.Cmd { return shellPeer(b, dir) }, "run_command"))
	us, them := start(b, "mcp-shell", command()), start(b, "mcp-server-commands", shellPeer(b, dir))
	for _, c := range []struct {
		command, want string
		n             int
		target        float64
	}{
		{"ls", "README.md", 1000, 2},
		{"cat README.md | head -1", "# Demo", 400, 0},
		{"wc -l src/*/*.go | tail -1", "total", 20, 0},
		{"grep -rn F4242 src", "f4242.go", 20, 0},
		{"rg -n F4242 src", "f4242.go", 20, 0},
		{"git log --oneline", "first", 200, 0},
		{"git diff", "+more", 40, 0},
	} {
		args := servertest.Args{"command": c.command}
		call := us.calling("run_command", args, c.want)
		compare(b, "run_command, "+c.command, c.n, c.target, call, them.calling("run_command", args, c.want))
		compare(b, "run_command, "+c.command+", beside its floor", c.n, 0, call, shellBare(b, dir, c.command, c.want))
	}
	compare(b, "a named command", 400, 0, us.calling("first_line", servertest.Args{"file": "README.md"}, "# Demo"),
		them.calling("run_command", servertest.Args{"command": "head -n 1 README.md"}, "# Demo"))
	compare(b, "show_policy", 1000, 0, us.calling("show_policy", servertest.Args{}, "enforced"))
	compare(b, "job_output, waiting for ls", 200, 0, shellJob(b, us, "ls", "job_output", `,"wait_seconds":10`, "README.md"))
	compare(b, "job_kill", 200, 0, shellJob(b, us, "tail -f README.md", "job_kill", "", "[killed]"))
}

// shellBare returns the side that starts a pipeline's programs directly, with its
// globs already expanded. No server can do it in less.
func shellBare(b *testing.B, dir, line, want string) side {
	var stages [][]string
	for stage := range strings.SplitSeq(line, "|") {
		var argv []string
		for word := range strings.FieldsSeq(stage) {
			matches, _ := fs.Glob(os.DirFS(dir), word)
			if matches == nil {
				matches = []string{word}
			}
			argv = append(argv, matches...)
		}
		argv[0] = servertest.Program(b, argv[0])
		stages = append(stages, argv)
	}
	run := func() ([]byte, time.Duration) {
		started := time.Now()
		var commands []*exec.Cmd
		var output io.Reader
		for _, argv := range stages {
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{"LC_CTYPE=C.UTF-8"}, output
			output, _ = cmd.StdoutPipe() // Start then fails too
			if err := cmd.Start(); err != nil {
				b.Fatal(err)
			}
			commands = append(commands, cmd)
		}
		text, _ := io.ReadAll(output) // the text is checked
		for _, cmd := range commands {
			_ = cmd.Wait()
		}
		return text, time.Since(started)
	}
	return side{name: "the bare programs", run: run, check: func(text []byte) { servertest.Contains(b, string(text), want) }}
}

// shellJob returns the side that starts a job, untimed, and then calls a tool on it.
func shellJob(b *testing.B, s *server, command, tool, more, want string) side {
	begin := s.calling("run_command", servertest.Args{"command": command, "background": true})
	timed := s.calling(tool, nil, want)
	timed.run = func() ([]byte, time.Duration) {
		reply, _ := begin.run()
		id := strings.TrimSuffix(strings.Fields(textOf(b, reply))[1], ";")
		return s.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":{"job_id":%q%s}}`, tool, id, more))
	}
	return timed
}

func BenchmarkShellFlood(b *testing.B) {
	us := start(b, "mcp-shell", ours(b, "shell", "--allow", "sh", b.TempDir()))
	flood := servertest.Args{"command": "sh -c 'yes | head -c 1000000000'"}
	measures := compare(b, "run_command, 1 GB of output", 2, 0, us.calling("run_command", flood, "bytes left out", "[exit code 0]"))
	atMost("MiB at the peak", float64(measures[0].peak)/(1<<20), 32)
}
