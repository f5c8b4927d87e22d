package journal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// The journal is one folder, with a lock and a [ledger]. For change 7 it holds:
//
//	7.json   its record, as JSON lines of which the last whole one counts
//	7.0.old  what step 0 replaced or removed
//	7.0.new  what step 0 writes in place, by which a half-written file is known
const (
	formatVersion = 1
	lockName      = "lock"
	ledgerName    = "ledger"
	recordSuffix  = "json"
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
	ID        int       `json:"id"`
	Time      time.Time `json:"time"`
	Caller    string    `json:"caller"`
	Tool      string    `json:"tool"`
	State     State     `json:"state"`
	Permanent bool      `json:"permanent,omitzero"`
	// Bytes is the room that the change takes in the journal.
	Bytes int64   `json:"bytes"`
	Steps []*step `json:"steps"`
}

// A rawPath is stored quoted, since JSON holds only UTF-8 and a name may not be.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = rawPath(path)
	return err
}

func (j *Journal) file(id int, suffix string) string {
	return filepath.Join(j.dir, strconv.Itoa(id)+"."+suffix)
}

func (j *Journal) oldCopy(id, step int) string { return j.file(id, strconv.Itoa(step)+".old") }
func (j *Journal) newCopy(id, step int) string { return j.file(id, strconv.Itoa(step)+".new") }

// save appends the record's present state.
func (j *Journal) save(r *record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// The line break ends whatever a crash left unfinished.
	return writeFile(j.file(r.ID, recordSuffix), os.O_APPEND, bytes.NewReader(slices.Concat([]byte{'\n'}, line)), false)
}

func writeFile(path string, flag int, content io.Reader, flush bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil && flush {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// read returns a record. One that is damaged or too old does not exist.
func (j *Journal) read(id int) (*record, error) {
	content, err := os.ReadFile(j.file(id, recordSuffix))
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Backward(bytes.Split(content, []byte{'\n'})) {
		var r record
		if json.Unmarshal(line, &r) != nil {
			continue
		}
		if r.Version == formatVersion && r.ID == id && len(r.Steps) > 0 && !slices.Contains(r.Steps, nil) && time.Since(r.Time) <= j.maxAge {
			return &r, nil
		}
		break
	}
	return nil, fs.ErrNotExist
}

// dropCopies removes what a change has kept. Pruning gets what this misses.
func (j *Journal) dropCopies(r *record) {
	for i := range r.Steps {
		_ = safepath.RemovePrivate(j.oldCopy(r.ID, i))
		_ = os.Remove(j.newCopy(r.ID, i))
	}
}

func (j *Journal) forget(r *record) {
	_ = os.Remove(j.file(r.ID, recordSuffix))
	j.dropCopies(r)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
