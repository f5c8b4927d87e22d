// Command mcp-filesystem reads, searches and changes files inside the folders
// that it is given, and can undo every change.
package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/convert"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/journal"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/search"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/watch"
)

const readOnlyFlag = "--read-only"

type settings struct {
	Dirs         []string `args:"dirs" value:"DIR" help:"The folders that may be read and written. With no folder named, the client's roots are used"`
	ReadOnlyDirs []string `flag:"read-only-dir" value:"DIR" help:"A folder that may only be read"`
	ReadOnly     bool     `flag:"read-only" help:"Remove the tools that write"`
	safepath.Names
	UndoSize  common.Size   `flag:"undo-size" default:"1GiB" help:"How much the undo journal holds; the oldest changes make room"`
	UndoAge   time.Duration `flag:"undo-age" default:"336h" help:"How long a change can be undone"`
	IndexSize common.Size   `flag:"index-size" default:"128MiB" min:"0" help:"Memory for the index that speeds up repeated searches; 0 turns it off"`
	Convert   string        `flag:"convert" enum:"document|image" value:"KIND" help:"Convert the file on standard input and exit. The server runs itself this way"`
}

type server struct {
	settings  settings
	roots     roots
	journal   *journal.Journal
	index     *search.Index
	converter *convert.Converter
	watcher   *watch.Hub
}

func main() {
	s := &server{watcher: watch.NewHub(runtime.GOOS)}
	common.Main(common.Server{
		Name:         "filesystem",
		Description:  "Reads, searches and edits files in the folders that you name, and can undo every change.",
		Instructions: "A relative path starts in the first allowed folder. Every change can be reverted with undo_change.",
		ExampleArgs:  []string{"~/Documents"},
		Settings:     &s.settings,
		ReadOnlyFlag: readOnlyFlag,
		Start:        s.start,
		Tools: []common.Tool{
			s.readTextFile(), s.readMultipleFiles(), s.readMediaFile(), s.getFileInfo(),
			s.listDirectory(), s.listDirectoryWithSizes(), s.directoryTree(), s.listAllowedDirectories(),
			s.searchFiles(), s.searchContent(), s.waitForChange(),
			s.writeFile(), s.editFile(), s.replaceInFiles(),
			s.createDirectory(), s.moveFile(), s.copyFile(), s.deleteFile(),
			s.undoChange(), s.listChanges(),
		},
		Resources: []common.Resource{s.fileResource()},
		Subscribe: s.subscribe,
	})
}

func (s *server) start(ctx context.Context, rt *common.Runtime) error {
	if s.settings.Convert != "" {
		return common.Exit(convert.Serve(convert.Kind(s.settings.Convert), os.Stdin, rt.Stdout, os.Stderr))
	}
	if s.settings.UndoSize < 1<<20 || s.settings.UndoAge <= 0 {
		return errors.New("--undo-size must be at least 1MiB, and --undo-age above 0")
	}
	journalDir := "" // without a state folder, reading still works
	if state, err := safepath.StateDir(); err == nil {
		journalDir = filepath.Join(state, "journal")
	}
	s.journal = journal.New(journalDir, int64(s.settings.UndoSize), s.settings.UndoAge)
	s.index = search.NewIndex(ctx, int64(s.settings.IndexSize))
	s.converter = convert.New("--convert")
	if err := s.roots.start(s.settings, rt); err != nil {
		return err
	}
	return rt.SetResources(s.rootResources()...)
}
