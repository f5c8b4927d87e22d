package watch

import (
	"os"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// maxDescriptors leaves room under macOS's smallest limit for a process, 10,240.
const maxDescriptors = 8000

// A budget keeps kqueue, which opens every entry of a watched folder, from
// taking the descriptors that other calls need. The zero value has no limit.
type budget struct {
	byFolder map[string]int
	taken    int
}

func budgetFor(system string) budget {
	if system == "linux" || system == "windows" {
		return budget{}
	}
	return budget{byFolder: map[string]int{}}
}

func (b *budget) take(dir string) error {
	if b.byFolder == nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // watching it reports the same error
	more := len(entries) + 1 - b.byFolder[dir]
	if b.taken+more > maxDescriptors {
		return fault.Unavailable.Errorf("the server ran out of watches at %s: this system can watch %d files", dir, maxDescriptors).
			Hint("Watch a smaller folder")
	}
	b.byFolder[dir] += more
	b.taken += more
	return nil
}

func (b *budget) give(dir string) {
	b.taken -= b.byFolder[dir]
	delete(b.byFolder, dir)
}
