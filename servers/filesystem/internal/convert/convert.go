// Package convert gets the text of PDF, docx and xlsx files, and fits pictures
// to what hosts take.
//
// Parsers of such formats can be made to loop, overflow the stack or fill the
// memory, and a goroutine cannot be stopped. So each conversion runs in a child
// process with limits of its own: the server starts at [Converter], and the
// child at [Serve].
package convert

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

// ErrOtherKind says that a file is not of a kind that is converted.
var ErrOtherKind = errors.New("not a kind of file that is converted")

// maxChildren is how many conversions run at once.
const maxChildren = 2

// A Converter runs this program again for each conversion.
type Converter struct {
	flag  string
	slots chan struct{}

	mu sync.Mutex
	// last is the text of the latest document, which is usually read in pages.
	last     *io.SectionReader
	lastInfo fs.FileInfo
}

// New takes the flag that makes this program call [Serve] with the flag's value.
func New(flag string) *Converter {
	return &Converter{flag: flag, slots: make(chan struct{}, maxChildren)}
}

// Document returns the text of a file that begins with head. Read it only with ReadAt.
func (c *Converter) Document(ctx context.Context, p safepath.Path, head []byte) (*io.SectionReader, error) {
	if !bytes.HasPrefix(head, []byte(pdfMagic)) && !bytes.HasPrefix(head, []byte(zipMagic)) {
		return nil, ErrOtherKind
	}
	file, info, err := p.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if text := c.recall(info); text != nil {
		return text, nil
	}
	// File times are coarse: a file just written could change again and keep its own.
	isSettled := time.Since(info.ModTime()) > 2*time.Second
	text, err := c.run(ctx, Document, file)
	if err == nil && isSettled {
		c.mu.Lock()
		c.last, c.lastInfo = text, info
		c.mu.Unlock()
	}
	return text, err
}

// recall returns the latest text if it is this file's, and else lets it go.
func (c *Converter) recall(info fs.FileInfo) *io.SectionReader {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last != nil && !safepath.IsUnchanged(c.lastInfo, info) {
		c.last = nil
	}
	return c.last
}

func (c *Converter) run(ctx context.Context, kind Kind, file *os.File) (*io.SectionReader, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var out chunks
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, program, c.flag, string(kind))
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{"GOTRACEBACK=none"}, file, &out, &complaint
	err = cmd.Run()
	reason, _, _ := strings.Cut(complaint.String(), "\n")
	switch status := cmd.ProcessState.ExitCode(); {
	case err == nil:
		return io.NewSectionReader(&out, 0, out.size), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState == nil:
		return nil, fault.Unavailable.Errorf("cannot start the converter: %w", err)
	case status == exitOtherKind:
		return nil, ErrOtherKind
	case status == exitTooLarge, strings.HasSuffix(reason, "out of memory"):
		return nil, fault.TooLarge.Errorf("%.300s", reason)
	}
	return nil, fault.InvalidArgument.Errorf("the %s cannot be read: %.300s", kind, reason).Hint("It may be damaged or have a password")
}

const chunkBytes = 32 << 10

// chunks collects output without the copies that a growing buffer makes.
type chunks struct {
	parts [][]byte
	size  int64
}

func (c *chunks) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if c.size%chunkBytes == 0 {
			c.parts = append(c.parts, make([]byte, chunkBytes))
		}
		n := copy(c.parts[len(c.parts)-1][c.size%chunkBytes:], rest)
		rest, c.size = rest[n:], c.size+int64(n)
	}
	return len(p), nil
}

// ReadAt relies on an [io.SectionReader] to stay within the size.
func (c *chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		n += copy(p[n:], c.parts[at/chunkBytes][at%chunkBytes:])
	}
	return n, nil
}
