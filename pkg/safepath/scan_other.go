//go:build !linux

package safepath

import (
	"errors"
	"io"
)

func (h handle) scan(visit func(Entry)) error {
	dir, err := h.file()
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		entries, err := dir.ReadDir(1024)
		for _, e := range entries {
			visit(Entry{Name: e.Name(), Type: typeOf(e)})
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
