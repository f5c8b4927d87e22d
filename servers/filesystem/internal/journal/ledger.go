package journal

import (
	"cmp"
	"encoding/binary"
	"io"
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
// Its Version keeps an older release from changing a newer journal.
type ledger struct {
	Version, LastID int64
	// Bytes may be too high, until the next pruning. PrunedAt is in Unix nanoseconds.
	Bytes, PrunedAt int64
}

// begin makes room for a record, gives it its number and saves it. It returns
// the record before it, if there is one.
func (j *Journal) begin(r *record) (previous *record, err error) {
	if r.Bytes += fileOverhead; r.Bytes > j.maxBytes {
		return nil, fault.TooLarge.Errorf("undoing this would need %d MiB, and the journal holds %d MiB", r.Bytes>>20+1, j.maxBytes>>20).
			Hint("Set permanent=true to go ahead without undo")
	}
	file, err := os.OpenFile(filepath.Join(j.dir, ledgerName), os.O_RDWR|os.O_CREATE|unpolled, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var l ledger
	if binary.Read(file, binary.LittleEndian, &l) == nil && l.Version > formatVersion {
		return nil, fault.Unavailable.Errorf("the undo journal in %s is of a newer format", j.dir).Hint("Upgrade this server, or remove that folder")
	}
	last := int(l.LastID)
	latest, err := j.load(last)
	if err != nil {
		return nil, err
	}
	r.Time, previous = time.Now(), latest.record(last)
	// After a power cut the ledger may be behind the records.
	isStale := l.Version != formatVersion || latest[last+1] != nil || (last+1)%perVolume == 0 && exists(j.volume(last+1))
	if isStale || l.Bytes+r.Bytes > j.maxBytes || r.Time.Sub(time.Unix(0, l.PrunedAt)).Abs() > j.maxAge/prunesPerAge {
		if err := j.prune(&l, r.Bytes); err != nil {
			return nil, err
		}
	}
	l.LastID, l.Bytes = l.LastID+1, l.Bytes+r.Bytes
	if err := binary.Write(io.NewOffsetWriter(file, 0), binary.LittleEndian, l); err != nil {
		return nil, err
	}
	r.ID = int(l.LastID)
	if err = j.setAside(r); err == nil {
		err = j.save(r)
	}
	if err != nil {
		r.ID = 0
	}
	return previous, err
}

// prune drops what is too old, and then the oldest until wanted more bytes fit.
// Records go before their copies, so that a half-removed copy is never restored.
func (j *Journal) prune(l *ledger, wanted int64) error {
	room := j.maxBytes - wanted
	if l.Bytes > room {
		room -= j.maxBytes / 10 // so that a full journal is not pruned on every change
	}
	*l = ledger{Version: formatVersion, LastID: l.LastID, PrunedAt: time.Now().UnixNano()}
	isKept := map[int]bool{}
	err := j.eachVolume(func(v volume) bool {
		ids := v.newestFirst()
		var dropped []int
		for _, id := range ids {
			l.LastID = max(l.LastID, int64(id))
			if r := v.record(id); r != nil && j.isRecent(r) && l.Bytes+r.Bytes <= room {
				l.Bytes, isKept[id] = l.Bytes+r.Bytes, true
			} else if r != nil {
				room, dropped = 0, append(dropped, id)
			}
		}
		if len(ids) > 0 && !slices.ContainsFunc(ids, func(id int) bool { return isKept[id] }) {
			_ = os.Remove(j.volume(ids[0])) // the next pruning tries again
		} else if len(dropped) > 0 {
			_ = j.blank(dropped...) // likewise
		}
		return true
	})
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(j.dir)
	for _, e := range entries {
		// What a killed move left half-built begins with a dot.
		number, _, isCopy := strings.Cut(e.Name(), ".")
		if id, err := strconv.Atoi(cmp.Or(number, "0")); isCopy && err == nil && !isKept[id] {
			_ = safepath.RemovePrivate(filepath.Join(j.dir, e.Name())) // likewise
		}
	}
	return err
}
