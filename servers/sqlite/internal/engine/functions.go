package engine

import (
	"errors"
	"slices"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

func (c *Conn) addFunctions() error {
	const flags = lib.SQLITE_UTF8 | lib.SQLITE_DETERMINISTIC | lib.SQLITE_INNOCUOUS
	regexpName, medianName := c.cString("regexp"), c.cString("median")
	defer c.free(regexpName, medianName)
	return errors.Join(
		c.check(lib.Xsqlite3_create_function_v2(c.tls, c.db, regexpName, 2, flags, 0, callback(matchRegexp), 0, 0, 0)),
		c.check(lib.Xsqlite3_create_window_function(c.tls, c.db, medianName, 1, flags, 0,
			callback(medianAdd), callback(medianFinish), callback(medianValue), callback(medianRemove), 0)),
	)
}

func argument(args uintptr, i int) uintptr {
	return libc.AtomicLoadPUintptr(args + uintptr(i)*unsafe.Sizeof(args))
}

// textOf returns a value as text, or false for NULL.
func textOf(tls *libc.TLS, value uintptr) ([]byte, bool) {
	text := lib.Xsqlite3_value_text(tls, value)
	if text == 0 {
		return nil, false
	}
	return libc.GoBytes(text, int(lib.Xsqlite3_value_bytes(tls, value))), true
}

func failCall(tls *libc.TLS, call uintptr, message string) {
	c := connOf(lib.Xsqlite3_context_db_handle(tls, call))
	text := c.cString(message)
	defer c.free(text)
	lib.Xsqlite3_result_error(tls, call, text, -1)
}

// A sample holds the numbers of one median in SQLite's heap, under its limit.
type sample struct {
	memory          uintptr
	count, capacity int
	// sorted is kept up from the first result on, as a window moves.
	sorted bool
}

// view returns C memory as n values of a type that holds no Go pointer.
func view[T any](memory uintptr, n int) []T {
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&libc.GoBytes(memory, 1)[0])), n)
}

// sampleOf returns the call's sample, or nil if memory ran out.
func sampleOf(tls *libc.TLS, call uintptr) *sample {
	memory := lib.Xsqlite3_aggregate_context(tls, call, int32(unsafe.Sizeof(sample{})))
	if memory == 0 {
		lib.Xsqlite3_result_error_nomem(tls, call)
		return nil
	}
	return &view[sample](memory, 1)[0]
}

func (s *sample) numbers() []float64 { return view[float64](s.memory, s.count) }

func (s *sample) sort() {
	if !s.sorted {
		slices.Sort(s.numbers())
		s.sorted = true
	}
}

// medianInput returns the sample and the number of one row, or nil for NULL or an error.
func medianInput(tls *libc.TLS, call, args uintptr) (*sample, float64) {
	switch value := argument(args, 0); lib.Xsqlite3_value_numeric_type(tls, value) {
	case lib.SQLITE_INTEGER, lib.SQLITE_FLOAT:
		return sampleOf(tls, call), lib.Xsqlite3_value_double(tls, value)
	case lib.SQLITE_TEXT, lib.SQLITE_BLOB:
		failCall(tls, call, "median() was given a value that is not a number")
	}
	return nil, 0
}

func medianAdd(tls *libc.TLS, call uintptr, _ int32, args uintptr) {
	s, number := medianInput(tls, call, args)
	if s == nil {
		return
	}
	if s.count == s.capacity {
		capacity := 2*s.capacity + 16
		grown := lib.Xsqlite3_realloc64(tls, s.memory, uint64(capacity)*wordBytes)
		if grown == 0 {
			lib.Xsqlite3_result_error_nomem(tls, call)
			return
		}
		s.memory, s.capacity = grown, capacity
	}
	at := s.count
	if s.sorted {
		at, _ = slices.BinarySearch(s.numbers(), number)
	}
	s.count++
	numbers := s.numbers()
	copy(numbers[at+1:], numbers[at:])
	numbers[at] = number
}

func medianRemove(tls *libc.TLS, call uintptr, _ int32, args uintptr) {
	s, number := medianInput(tls, call, args)
	if s == nil {
		return
	}
	s.sort()
	if at, found := slices.BinarySearch(s.numbers(), number); found {
		s.count = len(slices.Delete(s.numbers(), at, at+1))
	}
}

func medianValue(tls *libc.TLS, call uintptr) {
	if s := sampleOf(tls, call); s != nil && s.count > 0 {
		s.sort()
		numbers := s.numbers()
		lib.Xsqlite3_result_double(tls, call, numbers[(s.count-1)/2]/2+numbers[s.count/2]/2)
	}
}

func medianFinish(tls *libc.TLS, call uintptr) {
	medianValue(tls, call)
	if s := sampleOf(tls, call); s != nil {
		lib.Xsqlite3_free(tls, s.memory)
	}
}
