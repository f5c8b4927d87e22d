package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/pkg/textenc"
	"github.com/mcpkit/mcpkit/servers/shell/internal/jobs"
	"github.com/mcpkit/mcpkit/servers/shell/internal/policy"
	"github.com/mcpkit/mcpkit/servers/shell/internal/programs"
	"github.com/mcpkit/mcpkit/servers/shell/internal/runner"
	"github.com/mcpkit/mcpkit/servers/shell/internal/sandbox"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// A shell is the running server.
type shell struct {
	settings settings
	config   policy.Config
	summary  policy.Summary
	confine  sandbox.Config
	runner   runner.Runner
	jobs     *jobs.Table
}

func (s *shell) start(ctx context.Context, rt *common.Runtime) error {
	if err := s.loadPolicy(rt); err != nil {
		return err
	}
	enc, err := textenc.Lookup(s.config.Encoding)
	if err != nil {
		return fmt.Errorf("--encoding: %w", err)
	}
	if err := s.addNamedTools(rt); err != nil {
		return err
	}
	if s.settings.Check != "" {
		return s.check(ctx, rt.Stdout)
	}
	if len(s.summary.RunsCode) > 0 {
		rt.Log.Warn(runsCodeWarning(s.summary.RunsCode))
	}
	s.jobs, s.runner.Sandbox = jobs.NewTable(enc), sandbox.New(s.confine)
	if s.config.Sandbox != "require" {
		return nil
	}
	report, err := s.runner.Sandbox.Report()
	if err == nil && !report.Enforced {
		err = fmt.Errorf("--sandbox require: %s; use --sandbox auto to rely on the policy alone", report.Mechanism)
	}
	return err
}

func (s *shell) stop() {
	s.jobs.Close()
	s.runner.Sandbox.Close()
}

func (s *shell) loadPolicy(rt *common.Runtime) error {
	if len(s.settings.Roots) == 0 {
		return errors.New("no folder is allowed; name one, as in: mcp-shell ~/project")
	}
	first, err := filepath.Abs(s.settings.Roots[0])
	if err != nil {
		return err
	}
	if s.config, err = policy.Load(s.settings.Policy, s.settings.Options, first); err != nil {
		return err
	}
	names := safepath.Names{
		DenyPaths:  slices.Concat(s.config.DenyPaths, s.settings.DenyPaths),
		AllowPaths: slices.Concat(s.config.AllowPaths, s.settings.AllowPaths),
	}
	paths := safepath.Config{Names: names, OwnFiles: rt.OwnFiles(), Private: rt.PrivateFiles(), ReadOnly: s.config.ReadOnlyDirs}
	if s.config.Write {
		paths.Writable = s.settings.Roots
	} else {
		paths.ReadOnly = slices.Concat(s.settings.Roots, paths.ReadOnly)
	}
	guard, err := safepath.New(paths)
	if err != nil {
		return err
	}
	var roots []string
	for _, root := range guard.Roots() {
		roots = append(roots, root.Real)
	}
	finder := programs.NewFinder(runtime.GOOS, os.Getenv, s.config.Path, roots)
	home, _ := os.UserHomeDir() // without one, ~ stays as it is
	s.runner = runner.Runner{Root: workdir.Dir{Guard: guard, Path: roots[0]}, Home: home, Write: s.config.Write, Env: s.environments(finder)}
	if s.runner.Policy, err = policy.New(s.config, finder, s.runner.Root); err != nil {
		return err
	}
	s.summary = s.runner.Policy.Summarize()
	s.confine = s.confinement(roots)
	return nil
}

// environments returns all that children get. Only allowed programs see --env.
func (s *shell) environments(finder *programs.Finder) [2][]string {
	base := []string{"PATH=" + strings.Join(finder.Folders, string(os.PathListSeparator)), "TERM=dumb", "NO_COLOR=1", "GIT_TERMINAL_PROMPT=0"}
	inherited := policy.Options{Env: []string{"TZ"}}
	if runtime.GOOS == "windows" {
		base = append(base, "NoDefaultCurrentDirectoryInExePath=1")
		inherited.Env = append(inherited.Env, "SYSTEMROOT", "PATHEXT", "COMSPEC")
	}
	switch {
	case s.config.Encoding != "":
	case runtime.GOOS == "darwin":
		base = append(base, "LC_CTYPE=UTF-8")
	default:
		base = append(base, "LC_CTYPE=C.UTF-8")
	}
	base = append(base, inherited.Variables(os.LookupEnv)...)
	return [2][]string{sandbox.Strict: base, sandbox.Wide: slices.Concat(base, s.config.Variables(os.LookupEnv))}
}

func (s *shell) confinement(roots []string) sandbox.Config {
	wide := sandbox.Grants{
		Read:    withPrograms(roots, s.config.Path, slices.Concat(s.summary.PresetFiles, s.summary.RuleFiles)),
		Network: s.config.Network, Metadata: s.config.Write, AnyCode: true,
	}
	for _, root := range s.runner.Root.Guard.Roots() {
		if root.Writable {
			wide.Write = append(wide.Write, root.Real)
		}
	}
	strict := sandbox.Grants{Read: withPrograms(roots, nil, s.summary.PresetFiles)}
	config := sandbox.Config{Off: s.config.Sandbox == "off", Grants: [2]sandbox.Grants{sandbox.Strict: strict, sandbox.Wide: wide}}
	// A server must not fill the cache of one that is granted more.
	if cache, err := os.UserCacheDir(); err == nil && s.hasRules() {
		key := sha256.Sum256(fmt.Append(nil, roots, s.config.Write, s.config.Network, config.Off, s.config.Env))
		config.Home = filepath.Join(cache, "mcpkit", "shell-v1", fmt.Sprintf("%x", key[:8]))
	}
	return config
}

// withPrograms returns roots, and what the programs in folders and files need.
func withPrograms(roots, folders, files []string) []string {
	folders = slices.Clone(folders)
	for _, file := range files {
		folders = append(folders, filepath.Dir(file))
		if real, err := filepath.EvalSymlinks(file); err == nil {
			folders = append(folders, filepath.Dir(real))
		}
	}
	slices.Sort(folders)
	read := slices.Clone(roots)
	for _, folder := range slices.Compact(folders) {
		read = append(read, programs.Needs(folder)...)
	}
	slices.Sort(read)
	return slices.Compact(read)
}

func (s *shell) hasRules() bool { return len(s.summary.Allow)+len(s.config.Tools) > 0 }

// fitEffect says what commands can do. Only a required sandbox is known in
// advance to hold the operator's programs.
func (s *shell) fitEffect(spec *common.Spec) {
	unconfined := s.hasRules() && s.config.Sandbox != "require"
	if spec.Effect = common.Reads; s.config.Write || unconfined {
		spec.Effect = common.Destroys
	}
	if s.hasRules() && s.config.Network || unconfined {
		spec.Effect |= common.ReachesOutside
	}
}
