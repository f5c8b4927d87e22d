package preset

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/flags"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// gitSettings hold for every repository. The command line outranks its config.
var gitSettings = []string{
	"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "log.showSignature=false", "log.follow=false", "log.diffMerges=separate",
	"gpg.program=", "gpg.ssh.program=", "gpg.x509.program=", "diff.relative=false", "diff.submodule=short",
	"status.submoduleSummary=false", "submodule.recurse=false", "core.quotePath=false",
	// A patchFilter expects these.
	"diff.noPrefix=false", "diff.mnemonicPrefix=false", "diff.srcPrefix=a/", "diff.dstPrefix=b/", "diff.suppressBlankEmpty=false",
}

// A gitConfig is what a repository's config was found to need.
type gitConfig struct {
	text string
	// overrides turn its helper programs off or mask a login, and files are those it has git read.
	overrides, files []string
	// patternFiles maps keys to files that git can do without.
	patternFiles map[string]string
	credentials  credentials
	// loginInKey says that a key has a credential too.
	loginInKey bool
}

// disarm returns the start of a git command that runs none of the repository's helpers.
func (p *Preset) disarm(repo repository, dir string, probe Probe) (Run, *gitConfig, error) {
	run := Run{Dir: dir, Args: []string{"--no-pager"}, Env: []string{
		"GIT_DIR=" + repo.git.Path, "GIT_WORK_TREE=" + repo.top.Path,
		"GIT_CONFIG_GLOBAL=" + workdir.Null, "GIT_OPTIONAL_LOCKS=0",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", // a partial clone would fetch through a helper
	}}
	if !isAbsent(repo.git, "commondir") {
		run.Env = append(run.Env, "GIT_COMMON_DIR="+repo.common.Path)
	}
	config, err := p.gitConfig(repo, run, probe)
	if err != nil {
		return run, nil, err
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
			return run, nil, fault.Denied.Errorf("the repository's config has git read %s, which is protected or outside the allowed folders", file)
		}
	}
	for _, setting := range slices.Concat(gitSettings, config.overrides) {
		run.Args = append(run.Args, "-c", setting)
	}
	return run, config, nil
}

// gitConfig has git itself read the config, again whenever that may have changed.
func (p *Preset) gitConfig(repo repository, run Run, probe Probe) (*gitConfig, error) {
	config, own := &gitConfig{patternFiles: map[string]string{}}, repo.configFiles()
	if file, err := os.Open(own[0]); err == nil {
		config.text = readWhole(file)
	}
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
		scope, origin := entry[0], filepath.Clean(strings.TrimPrefix(entry[1], "file:"))
		if entry = nil; flags.Listed("local worktree", scope) && !slices.Contains(own, origin) && !slices.Contains(config.files, origin) {
			config.files = append(config.files, origin)
		}
		key, value, _ := strings.Cut(record, "\n")
		file := strings.TrimPrefix(value, ":(optional)")
		section, _, _ := strings.Cut(key, ".")
		name := key[strings.LastIndexByte(key, '.')+1:]
		login, _, hasLogin := strings.CutLast(value, "@")
		config.loginInKey = config.loginInKey || maskLogins(key) != key
		switch {
		case holdsCredential(name, value):
			config.credentials = append(config.credentials, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' })...)
		case name == "proxy" && hasLogin && login != "" && !strings.Contains(value, "://"):
			config.credentials = append(config.credentials, login)
		case flags.Listed("remote pushremote pushdefault", name) && maskLogins(value) != value: // git would name it in errors
			config.overrides = append(config.overrides, key+"="+maskLogins(value))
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
	slices.SortFunc(config.credentials, func(a, b string) int { return len(b) - len(a) })
	p.gitConfigs.Store(repo.common.Path, config)
	return config, nil
}

// holdsCredential reports whether a setting's whole value is one, by the last part of its key.
func holdsCredential(name, value string) bool {
	if flags.Listed("true false yes no on off 1 0", strings.ToLower(value)) { // such as http.sslCertPasswordProtected
		return false
	}
	return flags.Listed("extraheader apikey", name) || name == "helper" && strings.HasPrefix(value, "!") ||
		slices.ContainsFunc([]string{"pass", "token", "secret"}, func(word string) bool { return strings.Contains(name, word) })
}

// login matches the start of a URL with a password, or with a name that may be a token; or a token in its query.
var login = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(https?://)[^/\s]+(@)|(://)[^/\s:]*:[^/\s]*(@)|([?&]\w*(?:pass|token|secret)\w*=)[^&\s]+`)
})

func maskLogins(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return login().ReplaceAllString(text, "$1$3$5***$2$4")
}

// credentials are values not to show, longest first.
type credentials []string

// mask is the [Filter] that puts *** for each of them, and for each login.
func (c credentials) mask(to io.Writer, from io.Reader) []string {
	in, out := bufio.NewReaderSize(from, maxLineBytes), bufio.NewWriter(to)
	defer out.Flush() //nolint:errcheck // the reader may have gone
	for {
		raw, readErr := in.ReadSlice('\n')
		line := string(raw)
		if errors.Is(readErr, bufio.ErrBufferFull) {
			line = fmt.Sprintf("[the rest is left out: a line is over %d bytes]\n", maxLineBytes)
		}
		for _, credential := range c {
			line = strings.ReplaceAll(line, credential, "***")
		}
		if _, err := out.WriteString(maskLogins(line)); err != nil || readErr != nil {
			return nil
		}
	}
}
