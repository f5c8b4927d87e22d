package database

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// A CSVTable is a table that comes from a file.
type CSVTable struct {
	Name  string
	Notes []csvfile.Note
	// Err says why the file could not be read, and the table does not exist.
	Err error

	path string
	// read is the file when it was read, or nil if that must be done again.
	read fs.FileInfo
}

func (t CSVTable) isCurrent() bool {
	now, err := os.Stat(t.path)
	if t.read == nil {
		return err != nil && t.Err != nil
	}
	return err == nil && now.Size() == t.read.Size() && now.ModTime().Equal(t.read.ModTime()) && now.Mode() == t.read.Mode() && os.SameFile(now, t.read)
}

func isCSV(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab"}, strings.ToLower(filepath.Ext(path)))
}

// TableName returns the name of the table for a file: Sales_2024 for "Sales 2024.csv".
func TableName(path string) string { return sqltext.Words(stem(path)) }

func (t *CSVTable) fill(ctx context.Context, conn *engine.Conn, options csvfile.Options) (err error) {
	if err := checkRegular(t.path, "Its table returns when it does"); err != nil {
		return err
	}
	if t.read, err = settledInfo(t.path); err != nil {
		return err
	}
	file, err := os.Open(t.path)
	if err != nil {
		t.read = nil // another program may hold it for now
		return err
	}
	defer file.Close()
	source, err := csvfile.Inspect(ctx, file, options)
	if err != nil {
		return err
	}
	t.Notes = source.Notes
	return Import{Table: t.Name, Source: source}.run(ctx, conn)
}

// settledInfo describes a file once its clock has ticked since the last write,
// so that any later write shows in the time.
func settledInfo(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second // FAT's
	}
	if age := time.Since(info.ModTime()); age >= 0 {
		time.Sleep(tick - age)
	}
	return info, nil
}
