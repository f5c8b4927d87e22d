package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// DiskBytes bounds the folder. Each file counts as at least a block.
	DiskBytes  = 64 << 20
	blockBytes = 4 << 10
	// sweepEvery is how much is written between two sweeps, and so how far
	// below its bound a sweep leaves the folder.
	sweepEvery = DiskBytes / 8
	maxFileAge = 90 * 24 * time.Hour
	// A file's name is its key's hash and this suffix, with more after it
	// while it is being written. Nothing else in the folder is touched.
	suffix     = ".weather"
	hashDigits = 32
	// A record that finds maxQueued waiting stays in memory only.
	maxQueued     = 256
	flushPatience = 2 * time.Second
	// writeDelay lets the answer leave before a write competes with it for a core.
	writeDelay = 10 * time.Millisecond
)

// A Disk is a folder of records that several processes can share. Its failures
// cost only speed: a record that cannot be read or written is a miss.
type Disk struct {
	dir     string
	warning sync.Once
	// written counts bytes, and is used only by the one goroutine that writes.
	written int64

	mu    sync.Mutex
	queue []Record
	// drained is nil unless that goroutine runs, and is closed when it ends.
	drained chan struct{}
}

// NewDisk returns the cache in dir, which is made at the first write. With no
// dir it stores nothing.
func NewDisk(dir string) *Disk { return &Disk{dir: dir} }

// Flush waits a short while for what has yet to be written.
func (d *Disk) Flush() {
	d.mu.Lock()
	drained := d.drained
	d.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(flushPatience):
		}
	}
}

func fileName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:hashDigits/2]) + suffix
}

func (d *Disk) read(key string) (Record, bool) {
	if d.dir == "" {
		return Record{}, false
	}
	path := filepath.Join(d.dir, fileName(key))
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > DiskBytes {
		return Record{}, false
	}
	file, err := os.ReadFile(path)
	record, ok := Decode(file)
	return record, err == nil && ok && record.Key == key
}

// writeSoon keeps a slow or stalled disk from holding up an answer.
func (d *Disk) writeSoon(record Record) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir == "" || len(d.queue) == maxQueued {
		return
	}
	d.queue = append(d.queue, record)
	if d.drained == nil {
		d.drained = make(chan struct{})
		time.AfterFunc(writeDelay, func() {
			for record, ok := d.next(); ok; record, ok = d.next() {
				d.write(record)
			}
		})
	}
}

func (d *Disk) next() (record Record, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.queue) == 0 {
		close(d.drained)
		d.queue, d.drained = nil, nil
		return record, false
	}
	record, d.queue = d.queue[0], d.queue[1:]
	return record, true
}

func (d *Disk) write(record Record) {
	file, err := record.Encode()
	if err == nil {
		err = d.replace(fileName(record.Key), file)
	}
	if err != nil {
		d.warning.Do(func() { slog.Warn("cannot write the cache; check --cache-dir", "error", err) })
		return
	}
	before := d.written
	d.written += max(int64(len(file)), blockBytes)
	if before == 0 || before/sweepEvery != d.written/sweepEvery {
		d.sweep()
	}
}

// replace needs no fsync, since the checksum catches a file torn by a crash.
// For the same reason a new file is written in place. One that exists stays
// whole until its successor is, as it may be needed as stale data.
func (d *Disk) replace(name string, content []byte) error {
	path := filepath.Join(d.dir, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil { // the file exists, or the folder does not
		if err = os.MkdirAll(d.dir, 0o700); err == nil {
			file, err = os.CreateTemp(d.dir, name+".*")
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil && filepath.Base(file.Name()) != name {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // a sweep takes it otherwise
	}
	return err
}

// sweep removes old files, and the oldest of the rest beyond the bound.
func (d *Disk) sweep() {
	entries, _ := os.ReadDir(d.dir) // what could be listed is still swept
	var files []fs.FileInfo
	for _, entry := range entries {
		if strings.Index(entry.Name(), suffix) != hashDigits {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var kept int64
	for _, file := range files {
		kept += max(file.Size(), blockBytes)
		if kept > DiskBytes-sweepEvery || time.Since(file.ModTime()) > maxFileAge {
			_ = os.Remove(filepath.Join(d.dir, file.Name())) // another process may have been first
		}
	}
}
