// Package history makes the dated private files that mcpkit leaves behind, and
// deletes old ones, since they hold secrets. Start at [Create].
package history

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A file is deleted once it is older than keptTime and keptFiles are newer.
const (
	keptFiles = 10
	keptTime  = 7 * 24 * time.Hour
)

const stamp = "2006-01-02-150405"

// Create makes a file in dir whose name starts with the time and ends with
// name. Only the user can read it.
func Create(dir, name string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	prune(dir)
	return os.CreateTemp(dir, time.Now().Format(stamp)+"-*-"+name)
}

// prune makes room for one more file. What it cannot delete stays for next time.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		_, err := time.Parse(stamp, entry.Name()[:min(len(stamp), len(entry.Name()))])
		return err != nil // it is the user's own
	})
	for _, entry := range entries[:max(len(entries)-(keptFiles-1), 0)] {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptTime {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
