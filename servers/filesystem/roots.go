package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// roots gives each call its guard: that of the command line or, if that names
// no folder, one for the client's roots.
type roots struct {
	config   safepath.Config
	readOnly bool
	fixed    *safepath.Guard

	mu sync.Mutex
	// offered is the guard for the URIs that the client gave last.
	offered *safepath.Guard
	uris    []string
}

func (r *roots) start(s settings, rt *common.Runtime) error {
	r.readOnly = s.ReadOnly
	r.config = safepath.Config{ReadOnly: s.ReadOnlyDirs, Names: s.Names, OwnFiles: rt.OwnFiles(), Private: rt.PrivateFiles(), LooseNames: true}
	guard, err := r.newGuard(s.Dirs)
	if err != nil {
		return err
	}
	for _, root := range guard.Roots() {
		r.fixed = guard
		if !root.Available() {
			rt.Log.Warn("a folder is missing, and will work once it is there", "folder", root.Given)
		}
	}
	if r.fixed == nil && rt.Remote() {
		return errors.New("a client cannot choose folders over --http; name them on the command line")
	}
	return nil
}

func (r *roots) newGuard(dirs []string) (*safepath.Guard, error) {
	config := r.config
	if r.readOnly {
		config.ReadOnly = slices.Concat(dirs, config.ReadOnly)
	} else {
		config.Writable = dirs
	}
	return safepath.New(config)
}

func (r *roots) guard(ctx context.Context) (*safepath.Guard, error) {
	if r.fixed != nil {
		return r.fixed, nil
	}
	uris, err := common.Roots(ctx)
	if errors.Is(err, common.ErrAsking) {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Revision 2026-07-28 can be asked only in a tool call; a resource uses the last answer.
	if r.offered != nil && (err != nil || slices.Equal(uris, r.uris)) {
		return r.offered, nil
	}
	if err != nil {
		return nil, fault.Denied.Errorf("no folder is allowed: %w", err).Hint("The operator names folders on the server's command line")
	}
	var dirs []string
	for _, uri := range uris {
		if dir, err := pathOfURI(uri); err == nil && !isFile(dir) {
			dirs = append(dirs, dir)
		}
	}
	r.uris = uris
	if r.offered, err = r.newGuard(dirs); err != nil {
		return nil, fault.Unavailable.Errorf("cannot use the client's roots: %w", err)
	}
	return r.offered, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// resolve checks a call's path, following links, and audits it.
func (s *server) resolve(ctx context.Context, name string, access safepath.Access) (safepath.Path, error) {
	common.Audit(ctx, name)
	guard, err := s.roots.guard(ctx)
	if err != nil {
		return safepath.Path{}, err
	}
	return guard.Resolve(name, access)
}

func (s *server) listAllowedDirectories() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "list_allowed_directories",
		Description: "List the folders that these tools can reach. Relative paths start in the first.",
		Returns:     "One folder a line, marked if it is read-only or missing.",
		Effect:      common.Reads,
	}, func(ctx context.Context, _ struct{}) (common.Result, error) {
		guard, err := s.roots.guard(ctx)
		if err != nil {
			return common.Result{}, err
		}
		lines := []string{"Allowed directories:"}
		for _, root := range guard.Roots() {
			line := printable(root.Real)
			if !root.Writable {
				line += " (read-only)"
			}
			if !root.Available() {
				line += " (missing)"
			}
			lines = append(lines, line)
		}
		return common.Text(strings.Join(lines, "\n")), nil
	})
}
