package engine

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"regexp/syntax"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

const (
	// maxPatternBytes bounds the size of one pattern, and of all that a connection keeps compiled.
	maxPatternBytes = 32 << 10
	// longMatch is the size of pattern times text from which a match is worth stopping halfway.
	longMatch = 8 << 20
)

// matchRegexp is regexp(pattern, text), which `text REGEXP pattern` calls.
func matchRegexp(tls *libc.TLS, call uintptr, _ int32, args uintptr) {
	pattern, hasPattern := textOf(tls, argument(args, 0))
	text, hasText := textOf(tls, argument(args, 1))
	if !hasPattern || !hasText {
		return
	}
	c := connOf(lib.Xsqlite3_context_db_handle(tls, call))
	compiled, err := c.patterns.compile(pattern)
	switch {
	case err != nil:
		failCall(tls, call, err.Error())
	case len(text) < longMatch/(compiled.size+1):
		lib.Xsqlite3_result_int(tls, call, libc.Bool32(compiled.Match(text)))
	default:
		lib.Xsqlite3_result_int(tls, call, libc.Bool32(compiled.MatchReader(runesUntil{c.ctx, bytes.NewReader(text)})))
		if c.ctx.Err() != nil {
			lib.Xsqlite3_result_error_code(tls, call, lib.SQLITE_INTERRUPT)
		}
	}
}

// patterns keeps the latest compiled expressions, which are outside SQLite's heap.
type patterns struct {
	compiled map[string]expression
	bytes    int
}

// An expression's size is about its pattern's, with counted repeats written out.
type expression struct {
	*regexp.Regexp
	size int
}

func (p *patterns) compile(pattern []byte) (e expression, err error) {
	if known, ok := p.compiled[string(pattern)]; ok {
		return known, nil
	}
	if e.size = len(pattern); e.size <= maxPatternBytes {
		tree, err := syntax.Parse(string(pattern), syntax.Perl)
		if err != nil {
			return e, fmt.Errorf("REGEXP takes RE2 syntax: %w", err)
		}
		e.size = max(e.size, writtenOut(tree))
	}
	if e.size > maxPatternBytes {
		return e, fmt.Errorf("a REGEXP pattern can have %d bytes with its counted repeats written out, and this has %d", maxPatternBytes, e.size)
	}
	if p.bytes += e.size; p.compiled == nil || p.bytes > maxPatternBytes {
		p.compiled, p.bytes = map[string]expression{}, e.size
	}
	if e.Regexp, err = regexp.Compile(string(pattern)); err == nil {
		p.compiled[string(pattern)] = e
	}
	return e, err
}

// writtenOut counts characters, classes and operators, each as often as it is repeated.
func writtenOut(tree *syntax.Regexp) (size int) {
	for _, part := range tree.Sub {
		size += writtenOut(part)
	}
	switch tree.Op {
	case syntax.OpLiteral:
		return len(tree.Rune)
	case syntax.OpConcat:
		return size
	case syntax.OpRepeat:
		return size * max(1, tree.Min, tree.Max)
	default:
		return size + 1
	}
}

// runesUntil ends a text early when ctx ends.
type runesUntil struct {
	ctx  context.Context
	text *bytes.Reader
}

func (r runesUntil) ReadRune() (rune, int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}
