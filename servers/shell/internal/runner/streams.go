package runner

import (
	"errors"
	"os"
	"syscall"

	"github.com/mcpkit/mcpkit/servers/shell/internal/cmdline"
	"github.com/mcpkit/mcpkit/servers/shell/internal/preset"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// streams are one command's stdin, stdout and stderr.
type streams struct {
	files [3]*os.File
	owned []*os.File
}

func (s *streams) own(stream int, file *os.File) {
	s.files[stream], s.owned = file, append(s.owned, file)
}

func (s *streams) close() {
	for _, file := range s.owned {
		_ = file.Close()
	}
	s.owned = nil
}

// filter passes stdout through a filter. wait ends it, and returns what it left
// out and whether its reader had gone.
func (s *streams) filter(filter preset.Filter) (wait func() (leftOut []string, broken bool), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	behind, leftOut := *s, make(chan []string, 1)
	s.owned = nil
	s.own(1, w)
	out := &watchedPipe{file: behind.files[1]}
	go func() {
		names := filter(out, r)
		_ = r.Close()
		leftOut <- names
	}()
	return func() ([]string, bool) {
		s.close()
		names := <-leftOut
		behind.close() // not sooner, as the program's start may still be using them
		return names, out.broken
	}, nil
}

// A watchedPipe notes that its reader has gone.
type watchedPipe struct {
	file   *os.File
	broken bool
}

func (w *watchedPipe) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.broken = w.broken || errors.Is(err, syscall.EPIPE)
	return n, err
}

var openFlags = map[cmdline.Kind]int{
	cmdline.Read:   os.O_RDONLY,
	cmdline.Write:  os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	cmdline.Append: os.O_WRONLY | os.O_CREATE | os.O_APPEND,
}

func (s *streams) redirect(r *Runner, dir workdir.Dir, redirect cmdline.Redirect) error {
	path, err := r.target(dir, redirect)
	if err != nil {
		return err
	}
	var file *os.File
	switch redirect.Kind {
	case cmdline.Stdout:
		s.files[redirect.Stream] = s.files[1]
	case cmdline.Stderr:
		s.files[redirect.Stream] = s.files[2]
	case cmdline.Discard:
		file, err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
	case cmdline.Text:
		file, err = feed(redirect.Target)
	default:
		file, _, err = path.OpenFile(openFlags[redirect.Kind], 0o666)
	}
	if file != nil {
		s.own(redirect.Stream, file)
	}
	return err
}

// feed returns an input that holds text and then ends.
func feed(text string) (*os.File, error) {
	if text == "" {
		return os.Open(os.DevNull)
	}
	r, w, err := os.Pipe()
	if err == nil {
		go func() {
			defer w.Close()
			_, _ = w.WriteString(text) // a program need not read it all
		}()
	}
	return r, err
}
