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
	"sync/atomic"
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
)

// A Disk is a folder of records that several processes can share. Its failures
// cost only speed: a record that cannot be read or written is a miss.
type Disk struct {
	dir      string
	written  atomic.Int64
	sweeping sync.Mutex
	warning  sync.Once
}

// NewDisk returns the cache in dir, which is made at the first write. With no
// dir it stores nothing.
func NewDisk(dir string) *Disk { return &Disk{dir: dir} }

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

func (d *Disk) write(record Record) {
	if d.dir == "" {
		return
	}
	file, err := record.Encode()
	if err == nil {
		err = d.replace(fileName(record.Key), file)
	}
	if err != nil {
		d.warning.Do(func() { slog.Warn("cannot write the cache; check --cache-dir", "error", err) })
		return
	}
	size := max(int64(len(file)), blockBytes)
	if total := d.written.Add(size); total == size || total/sweepEvery != (total-size)/sweepEvery {
		go d.sweep()
	}
}

// replace needs no fsync, since the checksum catches a file torn by a crash.
func (d *Disk) replace(name string, content []byte) error {
	file, err := os.CreateTemp(d.dir, name+".*")
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(d.dir, 0o700); err == nil {
			file, err = os.CreateTemp(d.dir, name+".*")
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(d.dir, name))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // a sweep takes it otherwise
	}
	return err
}

// sweep removes old files, and the oldest of the rest beyond the bound.
func (d *Disk) sweep() {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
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
