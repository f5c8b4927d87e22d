// Package sandbox starts child processes, confines them as far as the system
// can, and ends their descendants. Start at [Sandbox.Start]. Each system has a
// jail, which confines, and a tracker, which ends process trees.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// Grants are what a child may reach beyond the system's folders and its temp folder.
type Grants struct {
	Read, Write []string
	Network     bool
	// Metadata allows chmod and its kind, which Landlock cannot limit to a folder.
	Metadata bool
	// AnyCode says that the programs are not known. They may read /proc, which
	// some runtimes need, and each is confined apart from the others.
	AnyCode bool
}

// A Profile is one of a sandbox's two sets of grants.
type Profile int

// Strict is for the preset, and Wide for the programs that the operator allows.
const (
	Strict Profile = iota
	Wide
)

// Config says how to confine.
type Config struct {
	// Off turns confinement off. Process trees are still ended.
	Off    bool
	Grants [2]Grants
	// Home is the Wide profile's home folder, which keeps its caches between
	// runs. If empty, the temp folder stands in.
	Home string
}

// A Report says what is really enforced.
type Report struct {
	Enforced bool
	// Mechanism names it, or says why there is none.
	Mechanism string
	Gaps      []string
}

// A Command is one program to start.
type Command struct {
	Profile Profile
	Path    string
	// Args do not include the program's name.
	Args, Env []string
	Dir       string
	Files     [3]*os.File
}

// A jail starts commands under one set of grants.
type jail interface{ start(*exec.Cmd) error }

type unconfined struct{}

func (unconfined) start(cmd *exec.Cmd) error { return cmd.Start() }

// A Sandbox sets itself up on first use.
type Sandbox struct {
	config Config
	open   func() error

	temp    string
	report  Report
	jails   [2]jail
	tracker *tracker
}

// New does nothing slow.
func New(config Config) *Sandbox {
	s := &Sandbox{config: config, jails: [2]jail{unconfined{}, unconfined{}}, report: Report{Mechanism: "turned off by --sandbox off"}}
	s.open = sync.OnceValue(s.setUp)
	return s
}

func (s *Sandbox) setUp() (err error) {
	if s.temp, err = os.MkdirTemp("", "mcp-shell-"); err != nil {
		return err
	}
	grants := s.config.Grants
	for i := range grants {
		grants[i].Write = append(slices.Clip(grants[i].Write), s.temp)
	}
	if s.config.Home == "" || os.MkdirAll(s.config.Home, 0o700) != nil {
		s.config.Home = s.temp
	}
	grants[Wide].Write = append(grants[Wide].Write, s.config.Home)
	if s.tracker, err = newTracker(s.temp); err != nil || s.config.Off {
		return err
	}
	var newJail func(Grants) jail
	if newJail, s.report = detect(grants); s.report.Enforced {
		s.jails = [2]jail{newJail(grants[Strict]), newJail(grants[Wide])}
	}
	return nil
}

// Report says what is enforced on this machine.
func (s *Sandbox) Report() (Report, error) {
	if err := s.open(); err != nil {
		return Report{}, fault.Unavailable.Errorf("cannot prepare to run commands: %w", err)
	}
	return s.report, nil
}

// Start runs a program with a private home and temp folder. Wait must follow.
func (s *Sandbox) Start(c Command) (*Process, error) {
	if _, err := s.Report(); err != nil {
		return nil, err
	}
	// A program starts its messages with its name. Some interpreters need their path there.
	home, name := s.temp, filepath.Base(c.Path)
	if c.Profile == Wide {
		home, name = s.config.Home, c.Path
	}
	env := []string{"HOME=" + home, "TMPDIR=" + s.temp}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+home, "APPDATA="+home, "LOCALAPPDATA="+home, "TEMP="+s.temp, "TMP="+s.temp)
	}
	for _, dir := range slices.Compact([]string{s.temp, home}) {
		_ = os.MkdirAll(dir, 0o700) // a cleaner of old files may have removed it
	}
	cmd := &exec.Cmd{
		Path: c.Path, Args: append([]string{name}, c.Args...), Env: append(env, c.Env...), Dir: c.Dir,
		Stdin: c.Files[0], Stdout: c.Files[1], Stderr: c.Files[2],
	}
	tree, err := s.tracker.start(cmd, s.jails[c.Profile])
	if errors.Is(err, syscall.E2BIG) {
		return nil, fault.TooLarge.Errorf("its arguments are more than the system takes").Hint("Name a deeper folder, or pass the files through xargs")
	} else if err != nil {
		return nil, fmt.Errorf("cannot start it: %w", err)
	}
	if c.Profile == Strict {
		limitMemory(cmd.Process.Pid)
	}
	return &Process{cmd, tree}, nil
}

// Close removes the temp folder. Every process must have been waited for.
func (s *Sandbox) Close() {
	if s.temp != "" {
		_ = os.RemoveAll(s.temp)
	}
}

// A Process is a running program with its descendants.
type Process struct {
	cmd  *exec.Cmd
	tree tree
}

// Wait returns the exit status as a shell would. It stops the program when ctx
// ends, and in any case leaves none of its descendants.
func (p *Process) Wait(ctx context.Context) int {
	exited := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { p.tree.interrupt(exited) })
	err := p.cmd.Wait()
	close(exited)
	stop()
	p.tree.end()
	if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed {
		return 1
	}
	return exitStatus(p.cmd.ProcessState)
}
