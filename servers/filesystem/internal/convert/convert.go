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
	last     []byte
	lastInfo fs.FileInfo
}

// New takes the flag that makes this program call [Serve] with the flag's value.
func New(flag string) *Converter {
	return &Converter{flag: flag, slots: make(chan struct{}, maxChildren)}
}

// Document returns the text of a file that begins with head. The caller must not change it.
func (c *Converter) Document(ctx context.Context, file *os.File, head []byte) ([]byte, error) {
	if !bytes.HasPrefix(head, []byte(pdfMagic)) && !bytes.HasPrefix(head, []byte(zipMagic)) {
		return nil, ErrOtherKind
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	text, was := c.last, c.lastInfo
	c.mu.Unlock()
	if was != nil && safepath.IsUnchanged(was, info) {
		return text, nil
	}
	// File times are coarse: a file just written could change again and keep its own.
	isSettled := time.Since(info.ModTime()) > 2*time.Second
	if text, err = c.run(ctx, Document, file); err == nil && isSettled {
		c.mu.Lock()
		c.last, c.lastInfo = text, info
		c.mu.Unlock()
	}
	return text, err
}

func (c *Converter) run(ctx context.Context, kind Kind, file *os.File) ([]byte, error) {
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
		return bytes.Join(out, nil), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState == nil:
		return nil, fault.Unavailable.Errorf("cannot start the converter: %w", err)
	case status == exitOtherKind:
		return nil, ErrOtherKind
	case status == exitTooLarge:
		return nil, fault.TooLarge.Errorf("%.300s", reason)
	}
	return nil, fault.InvalidArgument.Errorf("the %s cannot be read: %.300s", kind, reason).Hint("It may be damaged or have a password")
}

// chunks collects output without the spare room of a growing buffer.
type chunks [][]byte

func (c *chunks) Write(p []byte) (int, error) {
	*c = append(*c, bytes.Clone(p))
	return len(p), nil
}
