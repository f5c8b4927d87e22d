package journal

import (
	"bytes"
	"encoding/json/v2"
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

	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// The journal is one folder. With change 7 in it, it holds:
//
//	lock       empty; locked during a change or an undo
//	ledger     the fields of a [ledger], as little-endian 64-bit integers
//	records/0  for changes 0 to 31, lines of a number, a space and a [record] in
//	           JSON; a change's last whole line counts, and a forgotten one's are blank
//	7.steps    a JSON array of all its steps but the last, if they are many; see [aside]
//	7.0.old    what step 0 replaced or removed
//	7.0.new    what step 0 appended, or its new content if that or the undo is
//	           written in place, by which a half-written file is known
//
// perVolume and the text of [safepath.Path.Digest] are part of the format too.
// Every later release must undo what an earlier one wrote.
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

// save appends the record's present state.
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
		if n, encoded, ok := cutNumber(line); ok && n/perVolume == id/perVolume {
			v[n] = append(v[n], encoded)
		}
	}
	return v, nil
}

func cutNumber(line []byte) (id int, encoded []byte, ok bool) {
	number, encoded, _ := bytes.Cut(line, []byte{' '})
	id, err := strconv.Atoi(string(number))
	return id, encoded, err == nil
}

// blank overwrites the records of some changes in one volume, which unlike an
// append works on a full disk. Their numbers stay, so that none is given again.
func (j *Journal) blank(ids ...int) error {
	file, err := os.OpenFile(j.volume(ids[0]), os.O_RDWR|unpolled, 0)
	if err != nil {
		return err
	}
	content, err := io.ReadAll(file)
	end := 0
	for line := range bytes.Lines(content) {
		end += len(line)
		if id, encoded, ok := cutNumber(line); ok && err == nil && slices.Contains(ids, id) {
			spaces := bytes.Repeat([]byte{' '}, len(bytes.TrimSuffix(encoded, []byte{'\n'})))
			_, err = file.WriteAt(spaces, int64(end-len(encoded)))
		}
	}
	return errors.Join(err, file.Close())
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
	_ = j.blank(r.ID) // or else it stays, with nothing to restore
	j.dropCopies(r)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
