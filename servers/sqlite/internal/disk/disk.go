// Package disk keeps exports and backups from filling a disk. Start at [SpaceOf].
package disk

import (
	"io"

	"github.com/dustin/go-humanize"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// A disk keeps a twentieth of its size free, or maxReserve if that is less.
	reserveShare = 20
	maxReserve   = 1 << 30
	// bytesPerCheck is how much a [Writer] writes between looks at the disk.
	bytesPerCheck = 1 << 20
)

// A Space is the state of a disk, in bytes. Size is 0 if the disk does not say.
type Space struct{ Free, Size uint64 }

// Admit fails if so many more bytes would reach into the reserve.
func (s Space) Admit(bytes uint64) error {
	reserve := min(s.Size/reserveShare, maxReserve)
	if s.Size == 0 || s.Free >= bytes+reserve {
		return nil
	}
	return fault.Unavailable.Errorf("the disk has %s free, and %s more would leave less than the %s that is kept for other programs",
		humanize.IBytes(s.Free), humanize.IBytes(bytes), humanize.IBytes(reserve)).
		Hint("Ask the user to make free space; old backups and exports are never removed")
}

// A Writer writes a file of unknown size in Dir, and fails when it reaches the reserve.
type Writer struct {
	File      io.Writer
	Dir       string
	unchecked uint64
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.unchecked += uint64(len(p)); w.unchecked >= bytesPerCheck {
		if err := SpaceOf(w.Dir).Admit(uint64(len(p))); err != nil {
			return 0, err
		}
		w.unchecked = 0
	}
	return w.File.Write(p)
}
