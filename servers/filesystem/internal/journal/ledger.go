package journal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

const (
	// fileOverhead is counted for each file kept, so that many small ones have a bound too.
	fileOverhead = 4096
	// prunesPerAge is how often, in the time that a change is kept, old ones are sought.
	prunesPerAge = 336
)

// A ledger spares each change a look at all the others. Pruning rebuilds it.
type ledger struct {
	Version, LastID int64
	// Bytes may be too high, until the next pruning.
	Bytes, PrunedAt int64
}

// isStale reports whether the ledger is new, or behind the records as after a power cut.
func (j *Journal) isStale(l ledger) bool {
	return l.Version != formatVersion || exists(j.file(int(l.LastID)+1, recordSuffix))
}

// lastID returns the highest number that a change can have.
func (j *Journal) lastID() int {
	var l ledger
	content, _ := os.ReadFile(filepath.Join(j.dir, ledgerName)) // then it does not decode
	if _, err := binary.Decode(content, binary.LittleEndian, &l); err != nil || j.isStale(l) {
		return math.MaxInt
	}
	return int(l.LastID)
}

// begin makes room for a record, gives it its number and saves it.
func (j *Journal) begin(r *record) error {
	if r.Bytes += fileOverhead; r.Bytes > j.maxBytes {
		return fault.TooLarge.Errorf("undoing this would need %d MiB, and the journal holds %d MiB", r.Bytes>>20+1, j.maxBytes>>20).
			Hint("Set permanent=true to go ahead without undo")
	}
	file, err := os.OpenFile(filepath.Join(j.dir, ledgerName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return unusable(err)
	}
	defer file.Close()
	var l ledger
	if binary.Read(file, binary.LittleEndian, &l) == nil && l.Version > formatVersion {
		return fault.Unavailable.Errorf("the undo journal in %s is of a newer format", j.dir).Hint("Upgrade this server, or remove that folder")
	}
	r.Time = time.Now()
	if j.isStale(l) || l.Bytes+r.Bytes > j.maxBytes || r.Time.Sub(time.Unix(0, l.PrunedAt)).Abs() > j.maxAge/prunesPerAge {
		if err := j.prune(&l, r.Bytes); err != nil {
			return unusable(err)
		}
	}
	l.LastID, l.Bytes = l.LastID+1, l.Bytes+r.Bytes
	if err := binary.Write(io.NewOffsetWriter(file, 0), binary.LittleEndian, l); err != nil {
		return unusable(err)
	}
	r.ID = int(l.LastID)
	if err := j.save(r); err != nil {
		j.forget(r)
		r.ID = 0
		return unusable(err)
	}
	return nil
}

// prune drops what is too old, and then the oldest until wanted more bytes fit.
func (j *Journal) prune(l *ledger, wanted int64) error {
	files, err := j.filesByID()
	if err != nil {
		return err
	}
	room := j.maxBytes - wanted
	if l.Bytes > room {
		room -= j.maxBytes / 10 // so that a full journal is not pruned on every change
	}
	*l = ledger{Version: formatVersion, LastID: l.LastID, PrunedAt: time.Now().UnixNano()}
	for _, id := range newestFirst(files) {
		l.LastID = max(l.LastID, int64(id))
		r, err := j.read(id)
		if err == nil && l.Bytes+r.Bytes <= room {
			l.Bytes += r.Bytes
			continue
		}
		if err == nil {
			room = 0
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// The record goes first, so that a half-removed copy is never restored.
		_ = os.Remove(j.file(id, recordSuffix))
		for _, name := range files[id] {
			_ = safepath.RemovePrivate(filepath.Join(j.dir, name)) // the next pruning tries again
		}
	}
	return nil
}

// filesByID lists the journal. What a killed move left half-built counts as change 0.
func (j *Journal) filesByID() (map[int][]string, error) {
	entries, err := os.ReadDir(j.dir)
	files := map[int][]string{}
	for _, e := range entries {
		number, _, hasDot := strings.Cut(e.Name(), ".")
		if id, err := strconv.Atoi(cmp.Or(number, "0")); hasDot && err == nil {
			files[id] = append(files[id], e.Name())
		}
	}
	return files, err
}

func newestFirst(files map[int][]string) []int {
	return slices.SortedFunc(maps.Keys(files), func(a, b int) int { return b - a })
}
