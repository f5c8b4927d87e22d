package preset

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

const maxGitFileBytes = 4 << 20

// gitDataFiles must not be links to what may not be read: git shows their
// contents, if only in a complaint about them.
const gitDataFiles = "config packed-refs shallow info/attributes info/exclude info/grafts objects/pack objects/info/alternates"

// A repository is found here and not by git, which would climb out of the
// roots, obey core.worktree, and take any folder that looks like a bare one.
type repository struct {
	// A linked worktree's common folder is not its git folder.
	top, git, common workdir.Dir
}

func findRepository(from workdir.Dir) (repo repository, err error) {
	for repo.top = from; ; {
		dotGit, err := repo.top.Resolve(".git", safepath.Read)
		if err != nil {
			return repo, err
		}
		if dotGit.Info != nil {
			break
		}
		parent, _, err := repo.top.Enter("..")
		if err != nil || parent == repo.top {
			return repo, fault.NotFound.Errorf("%s is not in a git repository inside the allowed folders", from.Path).
				Hint("If the repository starts further up, the operator can add it with --read-only-dir")
		}
		repo.top = parent
	}
	name := ".git"
	if pointer, ok := strings.CutPrefix(readSmall(repo.top, name), "gitdir:"); ok {
		name = strings.TrimSpace(pointer)
	}
	if repo.git, _, err = repo.top.Enter(name); err == nil {
		repo.common, _, err = repo.git.Enter(strings.TrimSpace(readSmall(repo.git, "commondir")))
	}
	if err == nil {
		err = repo.checkStorage()
	}
	if errors.Is(err, fault.Denied) {
		err = fault.Denied.Errorf("the repository at %s keeps its data elsewhere: %w", repo.top.Path, err).
			Hint("The operator can add that folder with --read-only-dir")
	}
	return repo, err
}

func (r repository) checkStorage() error {
	objects, _, err := r.common.Enter("objects")
	if err != nil {
		return err
	}
	errs := []error{r.git.CheckRead("commondir"), r.git.CheckRead("index")}
	for name := range strings.FieldsSeq(gitDataFiles) {
		errs = append(errs, r.common.CheckRead(name))
	}
	for alternate := range strings.Lines(readSmall(objects, "info/alternates")) {
		errs = append(errs, objects.CheckRead(strings.Trim(alternate, "\"\r\n")))
	}
	return errors.Join(errs...)
}

// readSmall returns a file's text, or "" if it cannot be read whole.
func readSmall(dir workdir.Dir, name string) string {
	path, err := dir.Resolve(name, safepath.Read)
	if err != nil || path.Info == nil || path.Info.Size() > maxGitFileBytes {
		return ""
	}
	file, _, err := path.Open()
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxGitFileBytes))
	return string(text)
}

// gitSettings hold for every repository. The command line outranks its config.
var gitSettings = []string{
	"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "log.showSignature=false", "log.follow=false", "log.diffMerges=separate",
	"gpg.program=", "gpg.ssh.program=", "gpg.x509.program=", "diff.relative=false", "diff.submodule=short",
	"status.submoduleSummary=false", "submodule.recurse=false", "core.quotePath=false",
}

// A gitConfig is what a repository's config was found to need.
type gitConfig struct {
	text string
	// overrides turn its helper programs off, and files are those it has git read.
	overrides, files []string
	// patternFiles maps keys to files that git can do without.
	patternFiles map[string]string
}

// disarm returns the start of a git command that runs none of the repository's helpers.
func (p *Preset) disarm(repo repository, dir string, probe Probe) (Run, error) {
	run := Run{Dir: dir, Args: []string{"--no-pager"}, Env: []string{
		"GIT_DIR=" + repo.git.Path, "GIT_WORK_TREE=" + repo.top.Path,
		"GIT_CONFIG_GLOBAL=" + workdir.Null, "GIT_OPTIONAL_LOCKS=0",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", // a partial clone would fetch through a helper
	}}
	if pointer, _ := repo.git.Resolve("commondir", safepath.Read); pointer.Info != nil {
		run.Env = append(run.Env, "GIT_COMMON_DIR="+repo.common.Path)
	}
	config, err := p.gitConfig(repo, run, probe)
	if err != nil {
		return run, err
	}
	forbidden := func(file string) bool {
		return strings.HasPrefix(file, "~") || strings.HasPrefix(file, "%(prefix)") || repo.top.Forbids(file) != nil
	}
	for key, file := range config.patternFiles {
		if forbidden(file) {
			run.Args = append(run.Args, "-c", key+"="+workdir.Null)
		}
	}
	for _, file := range config.files {
		if forbidden(file) {
			return run, fault.Denied.Errorf("the repository's config has git read %s, which is protected or outside the allowed folders", file)
		}
	}
	for _, setting := range slices.Concat(gitSettings, config.overrides) {
		run.Args = append(run.Args, "-c", setting)
	}
	return run, nil
}

// gitConfig has git itself read the config, again whenever that may have changed.
func (p *Preset) gitConfig(repo repository, run Run, probe Probe) (*gitConfig, error) {
	config := &gitConfig{text: readSmall(repo.common, "config"), patternFiles: map[string]string{}}
	lower := strings.ToLower(config.text)
	selfContained := lower != "" && !strings.Contains(lower, "include") && !strings.Contains(lower, "worktreeconfig")
	if known, ok := p.gitConfigs.Load(repo.common.Path); ok && selfContained && known.(*gitConfig).text == config.text {
		return known.(*gitConfig), nil
	}
	var unsafe error
	run.Args = []string{"config", "--list", "--null", "--show-scope", "--show-origin"}
	var entry []string
	err := probe(run, "", func(record string) {
		if entry = append(entry, record); len(entry) < 3 {
			return
		}
		scope, origin := entry[0], strings.TrimPrefix(entry[1], "file:")
		if entry = nil; flags.Listed("local worktree", scope) && !slices.Contains(config.files, origin) {
			config.files = append(config.files, origin)
		}
		key, value, _ := strings.Cut(record, "\n")
		file := strings.TrimPrefix(value, ":(optional)")
		section, _, _ := strings.Cut(key, ".")
		name := key[strings.LastIndexByte(key, '.')+1:]
		switch {
		case flags.Listed("blame.ignorerevsfile mailmap.file", key):
			config.files = append(config.files, file)
		case flags.Listed("core.attributesfile core.excludesfile diff.orderfile", key):
			config.patternFiles[key] = file
		case !flags.Listed("filter diff merge hook", section):
		case strings.Contains(key, "="):
			unsafe = fault.Denied.Errorf("the repository's config has the key %q, which cannot be turned off", key)
		case flags.Listed("clean smudge process required command textconv driver external", name):
			config.overrides = append(config.overrides, key+"=")
		}
	})
	if err = errors.Join(err, unsafe); err != nil {
		return nil, err
	}
	p.gitConfigs.Store(repo.common.Path, config)
	return config, nil
}
