package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/doctor"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/rewrite"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/secret"
	"github.com/mcpkit/mcpkit/pkg/safepath"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// editFlags are what install and uninstall share.
type editFlags struct {
	placeFlags
	dryRun, asJSON bool
}

func (f *editFlags) add(cmd *cobra.Command) {
	f.placeFlags.add(cmd, "")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change, and leave the config as it is")
	addJSONFlag(cmd, &f.asJSON)
}

// An edit changes one entry of a config.
type edit struct {
	config hosts.Config
	name   string
	// secrets are hidden beside what looks like one.
	secrets []string
	// private says that the new entry may hold a secret.
	private bool
	// apply returns the file as it is to be.
	apply func(*hostconfig.File) (*hostconfig.File, error)
}

// An editReport says what an edit did, or would do.
type editReport struct {
	Path    string `json:"path"`
	Name    string `json:"name"`
	Written bool   `json:"written"`
	Backup  string `json:"backup,omitempty"`
	// Diff is of the one entry alone: the lines around it are others' business.
	Diff string `json:"diff"`
	// Findings are what is wrong with the file afterwards.
	Findings doctor.Findings `json:"findings"`
	Notes    []string        `json:"notes"`
}

// preview returns the report of the edit, and writes nothing.
func (e edit) preview() (report editReport, err error) {
	old, err := hostconfig.ReadBytes(e.config.Path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		_, err = e.plan(old, &report)
	}
	return report, err
}

func (e edit) commit(ctx context.Context) (report editReport, err error) {
	state, err := safepath.StateDir()
	if err != nil {
		return report, fmt.Errorf("there is no folder for the backup: %w", err)
	}
	// Many configs have the same name, and each keeps its own backups.
	folder := fmt.Sprintf("%s-%08x", cmp.Or(e.config.Host.Name, "other"), crc32.ChecksumIEEE([]byte(e.config.Path)))
	file := rewrite.File{Path: e.config.Path, Mode: 0o600, Backups: filepath.Join(state, "backups", folder)}
	if e.config.Project != "" && !e.private {
		file.Mode = 0o644
	}
	backup, err := file.Update(ctx, func(old []byte) ([]byte, error) { return e.plan(old, &report) })
	if report.Backup = backup; report.Written && e.config.Host.Reload != "" {
		report.Notes = append(report.Notes, e.config.Host.Reload)
	}
	return report, err
}

// plan returns the content that old becomes, and fills in the report.
func (e edit) plan(old []byte, report *editReport) ([]byte, error) {
	before, err := hostconfig.Parse(e.config.Path, old)
	if err != nil {
		return nil, fmt.Errorf("%w The file was left alone", err)
	}
	after, err := e.apply(before)
	if err != nil {
		return nil, err
	}
	*report = editReport{Path: e.config.Path, Name: e.name, Findings: doctor.CheckFile(e.config, after)}
	was, is := e.entryIn(before), e.entryIn(after)
	if !before.Marked && sameEntry(was, is) {
		return old, nil
	}
	if before.Marked {
		report.Notes = []string{"The file becomes UTF-8 without its byte-order mark, which makes some hosts drop every server"}
	}
	if host := e.config.Host; host.QuitFirst && e.config.Project == "" {
		report.Notes = append(report.Notes, host.Title+" must be quit first, or it may write its old config back. If it is running, quit it, and run this command again")
	}
	if e.private && e.config.Project != "" {
		report.Notes = append(report.Notes, "The entry's variables and keys are in plain text. If one is a secret, keep this file out of version control")
	}
	if report.Written, report.Diff = true, e.diff(was, is); report.Diff == "" && !sameEntry(was, is) {
		report.Notes = append(report.Notes, "Only values that are not shown change")
	}
	return after.Text(), nil
}

// entryIn returns the edit's entry in a file, or a zero one.
func (e edit) entryIn(file *hostconfig.File) hostconfig.Entry {
	return file.Entry(e.config.Host.Key, e.name)
}

func sameEntry(a, b hostconfig.Entry) bool {
	first, second := a.Raw.Clone(), b.Raw.Clone()
	_, _ = first.Canonicalize(jsonview.Lenient), second.Canonicalize(jsonview.Lenient) // an absent one stays empty
	return slices.Equal(first, second)
}

// diff shows the entry before and after, without secrets.
func (e edit) diff(was, is hostconfig.Entry) string {
	var secrets secret.Masker
	secrets.Add(e.secrets...)
	secrets.AddEntry(was)
	secrets.AddEntry(is)
	return udiff.Unified(e.config.Path, e.config.Path, e.masked(was, &secrets), e.masked(is, &secrets))
}

// masked returns an entry in the file's format. Of its variables, and of keys
// that install does not write, it gives only the names.
func (e edit) masked(entry hostconfig.Entry, secrets *secret.Masker) string {
	if entry.Raw == nil {
		return ""
	}
	shown := hostconfig.Definition{Type: entry.Type, Command: secrets.Mask(entry.Command), Env: map[string]string{}}
	for _, arg := range entry.Args {
		shown.Args = append(shown.Args, secrets.Mask(arg))
	}
	for name := range entry.Env {
		shown.Env[name] = secret.Hidden
	}
	snippet, _ := snippetOf(e.config, entry.Name, shown) // it was read from such a file
	lines := slices.Collect(strings.Lines(string(snippet)))
	if !hostconfig.IsTOML(e.config.Path) && len(lines) > 4 {
		lines = lines[2 : len(lines)-2] // without the two objects around it
	}
	if others := slices.DeleteFunc(slices.Clone(entry.Keys), func(key string) bool {
		return slices.Contains([]string{"type", "command", "args", "env"}, key)
	}); len(others) > 0 {
		lines = append(lines, "(not shown: its "+strings.Join(others, ", ")+")\n")
	}
	return strings.Join(lines, "")
}

// finish makes the edit unless this is a dry run, and says what was done.
func (f *editFlags) finish(ctx context.Context, w io.Writer, e edit, report editReport, done string) (err error) {
	changes := report.Written
	if f.dryRun {
		report.Written = false
	} else if changes {
		if report, err = e.commit(ctx); err != nil {
			return err
		}
	}
	if f.asJSON {
		return writeJSON(w, report)
	}
	fmt.Fprint(w, printable(report.Diff))
	switch {
	case report.Written:
		writeLine(w, "%s %s.", done, report.Path)
	case changes && f.dryRun:
		writeLine(w, "This was a dry run: nothing was written.")
	default:
		writeLine(w, "%s already has this entry: nothing was written.", report.Path)
	}
	if report.Backup != "" {
		writeLine(w, "The old file is kept as %s.", report.Backup)
	}
	writeFindings(w, "", report.Findings)
	for _, note := range report.Notes {
		writeLine(w, "%s.", note)
	}
	return nil
}
