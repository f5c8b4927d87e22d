package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// A Kind is what a stream is redirected to.
type Kind int

// The kinds of redirection.
const (
	// Read, Write and Append have a file's name as their target.
	Read Kind = iota
	Write
	Append
	// Text has the input itself as its target.
	Text
	// Discard is /dev/null.
	Discard
	// Stdout and Stderr copy where that stream goes now.
	Stdout
	Stderr
)

// A Redirect points one stream elsewhere. They apply in order.
type Redirect struct {
	// Stream is 0, 1 or 2.
	Stream int
	Kind   Kind
	Target string
}

func (e *expansion) redirect(r *syntax.Redirect) error {
	next := Redirect{Stream: 1}
	var err error
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		next.Stream, next.Kind = 0, Text
		next.Target, err = e.document(r)
	case syntax.WordHdoc:
		next.Stream, next.Kind = 0, Text
		next.Target, err = expand.Literal(e.config(), r.Word)
		next.Target += "\n"
	case syntax.RdrIn:
		next.Stream = 0
		next.Kind, next.Target, err = e.target(r, Read)
	case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll:
		next.Kind, next.Target, err = e.target(r, Write)
	case syntax.AppOut, syntax.AppAll:
		next.Kind, next.Target, err = e.target(r, Append)
	case syntax.DplOut:
		var known bool
		if next.Kind, known = map[string]Kind{"1": Stdout, "2": Stderr}[r.Word.Lit()]; !known {
			err = unsupportedRedirect(r)
		}
	default:
		err = unsupportedRedirect(r)
	}
	if r.N != nil {
		switch input := next.Stream == 0; {
		case input && r.N.Value == "0", !input && r.N.Value == "1":
		case !input && r.N.Value == "2":
			next.Stream = 2
		default:
			err = unsupportedRedirect(r)
		}
	}
	e.Redirects = append(e.Redirects, next)
	if r.Op == syntax.RdrAll || r.Op == syntax.AppAll {
		e.Redirects = append(e.Redirects, Redirect{Stream: 2, Kind: Stdout})
	}
	return err
}

func unsupportedRedirect(r *syntax.Redirect) error {
	return fault.Denied.Errorf("this use of %s is not supported", r.Op).Hint("Use <, <<, <<<, >, >>, 2>, &>, 2>&1 or >&2")
}

func (e *expansion) target(r *syntax.Redirect, kind Kind) (Kind, string, error) {
	names, err := e.word(r.Word)
	switch {
	case err != nil:
		return kind, "", err
	case len(names) != 1:
		return kind, "", fault.InvalidArgument.Errorf("%s needs one file, not %d", r.Op, len(names))
	case names[0] == workdir.Null:
		kind = Discard
	case names[0] == "/dev/stdout" && kind != Read:
		kind = Stdout
	case names[0] == "/dev/stderr" && kind != Read:
		kind = Stderr
	}
	return kind, names[0], nil
}

func (e *expansion) document(r *syntax.Redirect) (text string, err error) {
	if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		text = r.Hdoc.Lit() // a quoted delimiter turns expansion off
	} else if text, err = expand.Document(e.config(), r.Hdoc); err != nil {
		return "", err
	}
	if r.Op != syntax.DashHdoc {
		return text, nil
	}
	var stripped strings.Builder
	for line := range strings.Lines(text) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String(), nil
}
