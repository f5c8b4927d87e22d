package convert

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Kind is a conversion.
type Kind string

// The kinds.
const (
	Document Kind = "document"
	Image    Kind = "image"
)

// The exit statuses of a conversion that fails.
const (
	exitUnreadable = 1
	exitOtherKind  = 3
	exitTooLarge   = 4
)

const (
	// maxTime is within a read's own time limit.
	maxTime = 25 * time.Second
	// maxDocumentMemory and maxImageMemory bound a conversion's heap.
	maxDocumentMemory, maxImageMemory = 128 << 20, 1 << 30
	maxStack                          = 16 << 20
	// maxText is how much of a document's text is given.
	maxText = 16 << 20
)

// Serve converts a file and returns an exit status. The process must then exit,
// since the conversion may still be running.
func Serve(kind Kind, in *os.File, out, complaints io.Writer) int {
	convert, maxMemory := writeText, uint64(maxDocumentMemory)
	if kind == Image {
		convert, maxMemory = writeFitted, maxImageMemory
	}
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(int64(maxMemory / 2))
	done := make(chan error, 1)
	go func() {
		info, err := in.Stat()
		if err == nil {
			err = convert(out, io.NewSectionReader(in, 0, info.Size()))
		}
		done <- err
	}()
	err := supervise(done, maxMemory)
	if err == nil {
		return 0
	}
	fmt.Fprintln(complaints, err)
	switch {
	case errors.Is(err, ErrOtherKind):
		return exitOtherKind
	case errors.Is(err, fault.TooLarge):
		return exitTooLarge
	}
	return exitUnreadable
}

func supervise(done <-chan error, maxMemory uint64) error {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for deadline, ticks := time.After(maxTime), time.Tick(5*time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-deadline:
			return fault.TooLarge.Errorf("converting it takes over %s", maxTime)
		case <-ticks:
			if metrics.Read(heap); heap[0].Value.Uint64() > maxMemory {
				return fault.TooLarge.Errorf("converting it needs over %d MiB of memory", maxMemory>>20)
			}
		}
	}
}

// A textWriter takes a document's text until it is full.
type textWriter struct {
	out     *bufio.Writer
	written int
	last    byte
}

func (w *textWriter) isFull() bool { return w.written >= maxText }

func (w *textWriter) write(text string) {
	if text != "" && !w.isFull() {
		text = text[:min(len(text), maxText-w.written)]
		_, _ = w.out.WriteString(text) // Flush reports it
		w.written, w.last = w.written+len(text), text[len(text)-1]
	}
}

// endLine begins a new line unless one has just begun.
func (w *textWriter) endLine() {
	if w.written > 0 && w.last != '\n' {
		w.write("\n")
	}
}

func writeText(out io.Writer, file *io.SectionReader) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the PDF library's way to report bad input
			err = fmt.Errorf("%v", cause)
		}
	}()
	w := &textWriter{out: bufio.NewWriterSize(out, 32<<10)}
	magic := make([]byte, len(pdfMagic))
	if _, _ = file.ReadAt(magic, 0); string(magic) == pdfMagic {
		err = writePDF(w, file)
	} else {
		err = writeOffice(w, file)
	}
	if w.isFull() {
		fmt.Fprintf(w.out, "\n[the document goes on, past the limit of %d MiB of text]\n", maxText>>20)
	}
	return errors.Join(err, w.out.Flush())
}

func expandsTooFar() error {
	return fault.TooLarge.Errorf("it expands far beyond any real document of its size")
}
