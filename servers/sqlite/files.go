package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpkit/mcpkit/internal/english"
	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/database"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/disk"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/render"
)

type exportQueryArgs struct {
	Query     string      `json:"query" desc:"One SQLite statement that only reads"`
	Path      string      `json:"path" desc:"The file to write"`
	Params    common.JSON `json:"params,omitempty" desc:"As for read_query"`
	Database  string      `json:"database,omitempty" desc:"Which one, if there are several"`
	Format    string      `json:"format,omitempty" enum:"csv|jsonl" desc:"By default, as the path ends"`
	Overwrite bool        `json:"overwrite,omitempty" desc:"Replace the file if it exists"`
}

func (s *server) exportQueryTool() common.Tool {
	return common.NewTool(s.fileTool(common.Spec{
		Name:        "export_query",
		Description: "Write all rows of a query to a CSV or JSON Lines file.",
		Returns:     "The number of rows and the file's path.",
	}), s.exportQuery)
}

// fileTool completes the declaration of a tool that uses the folders of --files.
func (s *server) fileTool(spec common.Spec) common.Spec {
	spec.Effect, spec.EnabledBy = common.Destroys, append(spec.EnabledBy, "--files")
	spec.Adjust = func(spec *common.Spec) { spec.Description += " Paths are in " + strings.Join(s.Files, " or ") + "." }
	return builtIn(spec)
}

// target checks a path that a tool is about to write.
func (s *server) target(ctx context.Context, name string, overwrite bool) (safepath.Path, error) {
	common.Audit(ctx, name)
	path, err := s.files.Resolve(name, safepath.Write)
	if err == nil {
		err = path.CheckChangeable()
	}
	if err != nil {
		return path, err
	}
	if path.Info != nil && !overwrite {
		return path, fault.Conflict.Errorf("%s exists", path.Real).Hint("Choose another path, or set overwrite")
	}
	if _, err := os.Stat(filepath.Dir(path.Real)); errors.Is(err, fs.ErrNotExist) {
		return path, fault.NotFound.Errorf("the folder %s does not exist", filepath.Dir(path.Real)).Hint("Choose a path in one that does")
	}
	return path, nil
}

func (s *server) exportQuery(ctx context.Context, args exportQueryArgs) (common.Result, error) {
	params, err := database.ParseParams(string(args.Params))
	if err != nil {
		return common.Result{}, err
	}
	target, err := s.target(ctx, args.Path, args.Overwrite)
	if err != nil {
		return common.Result{}, err
	}
	format, err := exportFormat(args.Format, args.Path)
	if err != nil {
		return common.Result{}, err
	}
	return s.read(ctx, args.Database, func(r *database.Reader) (common.Result, error) {
		stmt, err := r.Query(args.Query, params)
		if err != nil {
			return common.Result{}, err
		}
		defer stmt.Close()
		var export *render.Export
		perm := fs.FileMode(0o666)
		if target.Info != nil {
			perm = target.Info.Mode().Perm() // a private file stays private
		}
		err = target.Publish(perm, args.Overwrite, func(file *os.File) (err error) {
			export, err = render.Write(&disk.Writer{File: file, Dir: filepath.Dir(target.Real)}, format, stmt, func(rows int) { common.Progress(ctx, float64(rows), 0, "rows") })
			return err
		})
		if err != nil {
			return common.Result{}, err
		}
		headline := "Wrote " + english.Count(export.Rows, "row") + " to " + target.Real + "."
		if export.Defused > 0 {
			headline += " An apostrophe keeps " + english.Count(export.Defused, "text") + " from running as a formula; jsonl changes nothing."
		}
		return withNotes(ctx, headline, r.Warnings(stmt)), nil
	})
}

func exportFormat(given, path string) (render.Format, error) {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case given != "":
		return render.Format(given), nil
	case extension == ".csv":
		return render.CSV, nil
	case extension == ".jsonl" || extension == ".ndjson":
		return render.JSONLines, nil
	}
	return "", fault.InvalidArgument.Errorf("the path does not say which format to write").Hint("End it in .csv or .jsonl, or set format")
}

type backupDatabaseArgs struct {
	Path      string `json:"path" desc:"The file to write"`
	Database  string `json:"database,omitempty" desc:"Which one, if there are several"`
	Overwrite bool   `json:"overwrite,omitempty" desc:"Replace the file if it exists"`
}

func (s *server) backupDatabaseTool() common.Tool {
	return common.NewTool(s.fileTool(common.Spec{
		Name:        "backup_database",
		Description: "Copy a database to a SQLite file, consistent even while it is being written.",
		Returns:     "The copy's size and path, and the free space that is left.",
	}), s.backupDatabase)
}

func (s *server) backupDatabase(ctx context.Context, args backupDatabaseArgs) (common.Result, error) {
	target, err := s.target(ctx, args.Path, args.Overwrite)
	if err != nil {
		return common.Result{}, err
	}
	sideFiles := database.SideFiles(target.Real)
	if i := slices.IndexFunc(sideFiles, holdsPages); i >= 0 {
		return common.Result{}, fault.Conflict.Errorf("SQLite would apply %s to the copy, and damage it", sideFiles[i]).Hint("Choose another path")
	}
	return s.read(ctx, args.Database, func(r *database.Reader) (common.Result, error) {
		size, err := r.Int("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
		dir := filepath.Dir(target.Real)
		if err = cmp.Or(err, disk.SpaceOf(dir).Admit(uint64(size))); err != nil {
			return common.Result{}, err
		}
		err = target.Publish(0o600, args.Overwrite, func(file *os.File) error {
			return r.CopyTo(file.Name(), func(done, total int) { common.Progress(ctx, float64(done), float64(total), "pages") })
		})
		report := fmt.Sprintf("Copied %s (%s) to %s.", r.Database.Name, humanize.IBytes(uint64(size)), target.Real)
		if space := disk.SpaceOf(dir); space.Size > 0 {
			report += " The disk has " + humanize.IBytes(space.Free) + " free."
		}
		return common.Text(report), err
	})
}

func holdsPages(sideFile string) bool {
	info, err := os.Lstat(sideFile)
	return err == nil && info.Size() > 0 && !strings.HasSuffix(sideFile, "-shm")
}
