// Package search finds lines of text in a tree.
//
// A [Query] first seeks the literals that every match must hold, and runs an
// automaton only on the lines that have one. An [Index] lets later searches pass
// over most files after one stat. Start at [Search.Files].
package search

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/text"
	"github.com/mcpkit/mcpkit/servers/filesystem/internal/walk"
)

// largeFile is the size from which a file is neither indexed nor read twice.
const largeFile = 8 << 20

// A Search looks through the text files whose names match a glob.
type Search struct {
	walk.Options
	Query *Query
	Glob  walk.Glob
	Index *Index
}

// A Hit is a file that has a matching line or, unless IsSure, is too large to
// have been looked at.
type Hit struct {
	Path   string
	IsSure bool
}

// An Outcome is what a search has to say beside its hits.
type Outcome struct {
	walk.Skipped
	// MetFile says that the glob matched a file.
	MetFile bool
}

// Files gives yield the hits in the order of a walk, until that returns false.
// Its memory does not grow with the matches: the caller scans those it wants.
func (s Search) Files(ctx context.Context, start safepath.Path, yield func(Hit) bool) (Outcome, error) {
	lookup := s.Index.begin(s.Query)
	var unindexed atomic.Int64
	var metFile atomic.Bool
	skipped, err := walk.Walker[Hit]{
		Options: s.Options,
		OnEntry: func(f *walk.Folder, e safepath.Entry) (Hit, bool, error) {
			if e.Type != 0 || !s.Glob.Matches(f, e.Name) {
				return Hit{}, false, nil
			}
			if !metFile.Load() { // cores share what they only read
				metFile.Store(true)
			}
			isKnown, mayMatch := lookup.ask(f, e.Name)
			if !mayMatch {
				return Hit{}, false, nil
			}
			file, stamp, err := f.Open(e.Name)
			if err != nil {
				return Hit{}, false, err
			}
			defer file.Close()
			if stamp.Size >= largeFile {
				return Hit{Path: f.Join(e.Name)}, true, nil
			}
			if !isKnown {
				unindexed.Add(1)
			}
			found := false
			err = s.Query.Scan(ctx, file, stamp.Size, 0, func(Line) bool { found = true; return false })
			switch {
			case found:
				return Hit{f.Join(e.Name), true}, true, nil
			case err == nil || errors.Is(err, text.ErrBinary):
				return Hit{}, false, nil
			}
			return Hit{}, false, fmt.Errorf("%s: %w", f.Join(e.Name), err)
		},
	}.Run(ctx, start, yield)
	s.Index.end(s, start, int(unindexed.Load()))
	return Outcome{skipped, metFile.Load()}, err
}
