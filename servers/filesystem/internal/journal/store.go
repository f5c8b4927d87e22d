package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// The journal is one folder, with a lock and a [ledger]. For change 7 it holds:
//
//	records/0  lines of "7 " and its record in JSON; the last whole one counts
//	7.steps    its steps, if they are many; see [aside]
//	7.0.old    what step 0 replaced or removed
//	7.0.new    what step 0 writes in place, by which a half-written file is known
const (
	formatVersion = 1
	lockName      = "lock"
	ledgerName    = "ledger"
	recordsName   = "records"
	// perVolume is how many changes share a file in records. Making a file for
	// each would take longer than most changes do.
	perVolume = 32
	// unpolled spares an open the system calls with which Go sets that flag and clears it.
	unpolled = syscall.O_NONBLOCK
)

// A State says how far a change has come.
type State string

// The states. A change is Interrupted while it, or its undo, is under way.
const (
	Interrupted State = "interrupted"
	Done        State = "done"
	Undone      State = "undone"
)

type record struct {
	Version   int       `json:"version"`
	ID        int       `json:"-"`
	Time      time.Time `json:"time"`
	Caller    string    `json:"caller"`
	Tool      string    `json:"tool"`
	State     State     `json:"state"`
	Permanent bool      `json:"permanent,omitzero"`
	// Bytes is the room that the change takes in the journal.
	Bytes int64   `json:"bytes"`
	Steps []*step `json:"steps"`
	Aside aside   `json:"aside,omitzero"`
}

// A rawPath is stored quoted, since JSON holds only UTF-8 and a name may not be.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = rawPath(path)
	return err
}

func (j *Journal) volume(id int) string {
	return filepath.Join(j.dir, recordsName, strconv.Itoa(id/perVolume))
}

func (j *Journal) oldCopy(id, step int) string {
	return filepath.Join(j.dir, fmt.Sprintf("%d.%d.old", id, step))
}

func (j *Journal) newCopy(id, step int) string {
	return filepath.Join(j.dir, fmt.Sprintf("%d.%d.new", id, step))
}

// save appends the record's present state. One without steps ends the change's history.
func (j *Journal) save(r *record) error {
	stored := *r
	if r.Aside.Steps > 0 {
		stored.Steps = r.Steps[len(r.Steps)-1:]
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	// The line break ends whatever a crash left unfinished.
	return writeFile(j.volume(r.ID), os.O_APPEND, bytes.NewReader(fmt.Appendf(nil, "\n%d %s", r.ID, encoded)), false)
}

func writeFile(path string, flag int, content io.Reader, flush bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|unpolled|flag, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil && flush {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// A volume is the lines of a file in records, by their change's number.
type volume map[int][][]byte

// load reads the volume in which a change belongs. One that is missing is empty.
func (j *Journal) load(id int) (volume, error) {
	content, err := os.ReadFile(j.volume(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	v := make(volume, perVolume)
	for line := range bytes.Lines(content) {
		number, encoded, _ := bytes.Cut(line, []byte{' '})
		if n, err := strconv.Atoi(string(number)); err == nil && n/perVolume == id/perVolume {
			v[n] = append(v[n], encoded)
		}
	}
	return v, nil
}

// record returns nil for a change that is forgotten or damaged.
func (v volume) record(id int) *record {
	for _, line := range slices.Backward(v[id]) {
		r := &record{ID: id}
		if json.Unmarshal(line, r) != nil {
			continue
		}
		if r.Version == formatVersion && len(r.Steps) > 0 && !slices.Contains(r.Steps, nil) {
			return r
		}
		break
	}
	return nil
}

// eachVolume gives visit the volumes, newest first, until that returns false.
func (j *Journal) eachVolume(visit func(volume) bool) error {
	entries, err := os.ReadDir(filepath.Join(j.dir, recordsName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var firstIDs []int
	for _, e := range entries {
		if n, err := strconv.Atoi(e.Name()); err == nil {
			firstIDs = append(firstIDs, n*perVolume)
		}
	}
	slices.Sort(firstIDs)
	for _, id := range slices.Backward(firstIDs) {
		if v, err := j.load(id); err != nil || !visit(v) {
			return err
		}
	}
	return nil
}

func (v volume) newestFirst() []int {
	return slices.SortedFunc(maps.Keys(v), func(a, b int) int { return b - a })
}

// dropCopies removes what a change has kept. Pruning gets what this misses.
func (j *Journal) dropCopies(r *record) {
	for i := range r.Steps {
		_ = safepath.RemovePrivate(j.oldCopy(r.ID, i))
		_ = os.Remove(j.newCopy(r.ID, i))
	}
}

func (j *Journal) forget(r *record) {
	_ = j.save(&record{ID: r.ID}) // on a full disk it stays, with nothing to restore
	j.dropCopies(r)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
