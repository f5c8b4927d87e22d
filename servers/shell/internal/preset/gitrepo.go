package preset

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

const maxGitFileBytes = 4 << 20

// gitDataFiles must not be links to what may not be read: git shows their
// contents, if only in a complaint about them.
const gitDataFiles = "packed-refs shallow info/attributes info/exclude info/grafts objects/pack objects/info/alternates"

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
		if err != nil || parent.Path == repo.top.Path {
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

// configFiles are protected, as they may hold credentials. Git reads them all the same.
func (r repository) configFiles() []string {
	return []string{r.common.Join("config"), r.git.Join("config.worktree")}
}

func (r repository) checkStorage() error {
	objects, _, err := r.common.Enter("objects")
	if err != nil {
		return err
	}
	errs := []error{checkIfThere(r.git, "commondir"), checkIfThere(r.git, "index")}
	for name := range strings.FieldsSeq(gitDataFiles) {
		errs = append(errs, checkIfThere(r.common, name))
	}
	for _, file := range r.configFiles() {
		if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
			errs = append(errs, fault.Denied.Errorf("%s is not a plain file", file))
		}
	}
	for alternate := range strings.Lines(readSmall(objects, "info/alternates")) {
		errs = append(errs, objects.CheckRead(strings.Trim(alternate, "\"\r\n")))
	}
	return errors.Join(errs...)
}

// isAbsent is quicker than the guard, which looks at each folder above a missing file.
func isAbsent(dir workdir.Dir, name string) bool {
	_, err := os.Lstat(dir.Join(name))
	return errors.Is(err, fs.ErrNotExist)
}

func checkIfThere(dir workdir.Dir, name string) error {
	if isAbsent(dir, name) {
		return nil
	}
	return dir.CheckRead(name)
}

// readSmall returns a file's text, or "" if it cannot be read whole.
func readSmall(dir workdir.Dir, name string) string {
	if isAbsent(dir, name) {
		return ""
	}
	path, err := dir.Resolve(name, safepath.Read)
	if err != nil || workdir.IsDir(path) {
		return ""
	}
	file, _, err := path.Open()
	if err != nil {
		return ""
	}
	return readWhole(file)
}

// readWhole closes a file, and returns its text or "".
func readWhole(file *os.File) string {
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxGitFileBytes))
	if err != nil || len(text) == maxGitFileBytes {
		return ""
	}
	return string(text)
}
