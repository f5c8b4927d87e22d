package journal

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// manyFiles is how many files a change must rewrite for its steps to be set
// aside, in a file that listings and other changes need not read.
const manyFiles = 16

// An aside stands, in a stored record, for all its steps but the last.
type aside struct {
	Steps int `json:"steps"`
	// Folder holds all their paths.
	Folder rawPath `json:"folder"`
}

// asideFor returns the zero value if the steps are to stay in the record.
func asideFor(r *record, guard *safepath.Guard) aside {
	if len(r.Steps) < manyFiles || !r.onlyRewrites() {
		return aside{}
	}
	folder := string(r.Steps[0].Path)
	for path := range r.paths {
		for !safepath.Holds(folder, path) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	if !guard.Allows(folder, safepath.Write) { // it would hide the change from its maker
		return aside{}
	}
	return aside{len(r.Steps) - 1, rawPath(folder)}
}

func (j *Journal) stepsFile(id int) string {
	return filepath.Join(j.dir, fmt.Sprintf("%d.steps", id))
}

func (j *Journal) setAside(r *record) error {
	if r.Aside.Steps == 0 {
		return nil
	}
	encoded, err := json.Marshal(r.Steps[:r.Aside.Steps])
	if err != nil {
		return err
	}
	return writeFile(j.stepsFile(r.ID), os.O_TRUNC, bytes.NewReader(encoded), false)
}

// complete gives a stored record the steps that were set aside.
func (j *Journal) complete(r *record) error {
	if r.Aside.Steps == 0 {
		return nil
	}
	var steps []*step
	encoded, err := os.ReadFile(j.stepsFile(r.ID))
	if err != nil || json.Unmarshal(encoded, &steps) != nil || len(steps) != r.Aside.Steps || slices.Contains(steps, nil) {
		return fault.Unavailable.Errorf("the journal's record of change %d is missing or damaged", r.ID)
	}
	r.Steps = append(steps, r.Steps...)
	return nil
}
