// Package history makes the dated private files that mcpkit leaves behind, and
// deletes old ones, since they hold secrets. Start at [Create].
package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A file is deleted once it is older than keptTime and keptFiles are newer,
// unless it is still open.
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
	prune(dir, name)
	file, err := os.CreateTemp(dir, time.Now().Format(stamp)+"-*-"+name)
	if err == nil {
		claim(file)
	}
	return file, err
}

// prune makes room for one more file. What it cannot delete stays for next time.
func prune(dir, name string) {
	entries, _ := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !isOurs(entry, name) })
	for _, entry := range entries[:max(len(entries)-(keptFiles-1), 0)] {
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptTime && isIdle(path) {
			_ = os.Remove(path)
		}
	}
}

// isOurs tells what [Create] made from what the user copied or renamed.
func isOurs(entry os.DirEntry, name string) bool {
	start, named := strings.CutSuffix(entry.Name(), "-"+name)
	_, err := time.Parse(stamp+"-", strings.TrimRight(start, "0123456789"))
	return named && err == nil && entry.Type().IsRegular()
}

// isIdle is false for the transcript of a server that runs but has long been silent.
func isIdle(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return claim(file)
}
