package engine

import (
	"bytes"
	"context"
	"fmt"
	"regexp"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

const (
	// maxPatternBytes bounds one pattern, and all that a connection keeps compiled.
	maxPatternBytes = 32 << 10
	// longText is the size from which a match is worth stopping halfway.
	longText = 256 << 10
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
	case len(text) < longText:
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
	compiled map[string]*regexp.Regexp
	bytes    int
}

func (p *patterns) compile(pattern []byte) (*regexp.Regexp, error) {
	if compiled := p.compiled[string(pattern)]; compiled != nil {
		return compiled, nil
	}
	if len(pattern) > maxPatternBytes {
		return nil, fmt.Errorf("a REGEXP pattern can have %d bytes, and this has %d", maxPatternBytes, len(pattern))
	}
	if p.bytes += len(pattern); p.compiled == nil || p.bytes > maxPatternBytes {
		p.compiled, p.bytes = map[string]*regexp.Regexp{}, len(pattern)
	}
	compiled, err := regexp.Compile(string(pattern))
	if err != nil {
		return nil, fmt.Errorf("REGEXP takes RE2 syntax: %w", err)
	}
	p.compiled[string(pattern)] = compiled
	return compiled, nil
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
