// Package fault holds the coded errors that a model can act on. It imports
// nothing of MCP, so mechanisms under a server's internal folder use it too.
//
//	return fault.NotFound.Errorf("no table %q", name).Hint("Call list_tables")
//
// reaches the model as `not_found: no table "x". Call list_tables.`
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
)

// A Code is the kind of a failure. It is itself an error, so that
// errors.Is(err, fault.Denied) tests for the kind.
type Code string

// The codes that a tool's error starts with.
const (
	InvalidArgument Code = "invalid_argument"
	NotFound        Code = "not_found"
	Denied          Code = "denied"
	Conflict        Code = "conflict"
	TooLarge        Code = "too_large"
	Timeout         Code = "timeout"
	Unavailable     Code = "unavailable"
	Internal        Code = "internal"
)

func (c Code) Error() string { return string(c) }

// Errorf returns an error of this kind that says what happened. The text must
// hold no secret. It may wrap a cause with %w.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{code: c, cause: fmt.Errorf(format, args...)}
}

// An Error says what happened and what to try.
type Error struct {
	code  Code
	cause error
	hint  string
}

// Hint returns a copy of e that ends with a sentence on what to try.
func (e *Error) Hint(format string, args ...any) *Error {
	return &Error{code: e.code, cause: e.cause, hint: strings.TrimSpace(fmt.Sprintf(format, args...))}
}

// Error returns the message and the hint, without the code.
func (e *Error) Error() string {
	if e.hint == "" {
		return e.cause.Error()
	}
	return sentence(e.cause.Error()) + " " + sentence(e.hint)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.cause }

// Is reports whether target is e's code.
func (e *Error) Is(target error) bool { return target == e.code }

// CodeOf returns the code of the outermost [Error] in err's chain. Without
// one, it reads the code from the system's error, or else returns [Internal].
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.code
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return NotFound
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return Denied
	case errors.Is(err, fs.ErrExist):
		return Conflict
	case errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.EISDIR):
		return InvalidArgument
	case errors.Is(err, syscall.EFBIG):
		return TooLarge
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, context.Canceled), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT),
		errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.EBUSY), errors.Is(err, syscall.EIO):
		return Unavailable
	}
	return Internal
}

// Text renders err as a model reads it: `code: what happened. What to try.`
func Text(err error) string {
	return string(CodeOf(err)) + ": " + sentence(err.Error())
}

// sentence ends one-line text with a full stop. Longer text quotes the user's
// data on its last line, where a full stop would read as part of it.
func sentence(s string) string {
	if s == "" || strings.ContainsAny(s[len(s)-1:], ".?!") || strings.Contains(s, "\n") {
		return s
	}
	return s + "."
}
