package watch

import (
	"maps"
	"slices"
)

// maxChanges is how many paths a burst names.
const maxChanges = 1000

// A Kind is the net effect of a burst on a path.
type Kind string

// The kinds. A file that is saved by rename is Modified.
const (
	Created  Kind = "created"
	Modified Kind = "modified"
	Deleted  Kind = "deleted"
)

// A Change is what became of a path.
type Change struct {
	Kind Kind
	Path string
}

// A Burst is the changes that came close together.
type Burst struct {
	// Changes are in the order of their paths, without what came and went.
	Changes []Change
	// Unlisted counts the events for further paths.
	Unlisted int
	// Trouble says why changes may have been missed, or may be from now on.
	Trouble error
}

type burst struct {
	// existed says of each path whether it was there before the burst.
	existed  map[string]bool
	unlisted int
	trouble  error
}

func (b *burst) add(path string, existed bool) {
	switch _, isKnown := b.existed[path]; {
	case isKnown:
	case len(b.existed) == maxChanges:
		b.unlisted++
	case b.existed == nil:
		b.existed = map[string]bool{path: existed}
	default:
		b.existed[path] = existed
	}
}

// take returns the burst and starts the next.
func (b *burst) take(exists func(path string) bool) Burst {
	taken := Burst{Unlisted: b.unlisted, Trouble: b.trouble}
	for _, path := range slices.Sorted(maps.Keys(b.existed)) {
		switch before, now := b.existed[path], exists(path); {
		case before && now:
			taken.Changes = append(taken.Changes, Change{Modified, path})
		case now:
			taken.Changes = append(taken.Changes, Change{Created, path})
		case before:
			taken.Changes = append(taken.Changes, Change{Deleted, path})
		}
	}
	*b = burst{}
	return taken
}
