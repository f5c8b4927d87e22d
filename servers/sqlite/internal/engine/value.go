package engine

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// A Kind is one of SQLite's storage classes.
type Kind uint8

// The storage classes.
const (
	Null Kind = iota
	Integer
	Real
	Text
	Blob
)

func (k Kind) String() string { return [...]string{"null", "integer", "real", "text", "blob"}[k] }

// A Value is a SQL value. Only the field of its kind is set.
type Value struct {
	Kind Kind
	Int  int64
	Real float64
	// Bytes hold a text or a blob. In a row they belong to SQLite.
	Bytes []byte
}

// TextValue returns text as a value.
func TextValue(text string) Value { return Value{Kind: Text, Bytes: []byte(text)} }

// Text returns a copy of the value's text.
func (v Value) Text() string { return string(v.Bytes) }

// load reads a sqlite3_value, and reports false if memory ran out.
func (v *Value) load(tls *libc.TLS, value uintptr) bool {
	var data uintptr
	switch lib.Xsqlite3_value_type(tls, value) {
	case lib.SQLITE_INTEGER:
		*v = Value{Kind: Integer, Int: lib.Xsqlite3_value_int64(tls, value)}
		return true
	case lib.SQLITE_FLOAT:
		*v = Value{Kind: Real, Real: lib.Xsqlite3_value_double(tls, value)}
		return true
	case lib.SQLITE_TEXT:
		*v, data = Value{Kind: Text}, lib.Xsqlite3_value_text(tls, value)
	case lib.SQLITE_BLOB:
		*v = Value{Kind: Blob}
		if lib.Xsqlite3_value_bytes(tls, value) == 0 {
			return true
		}
		data = lib.Xsqlite3_value_blob(tls, value)
	default:
		*v = Value{}
		return true
	}
	if data != 0 {
		v.Bytes = libc.GoBytes(data, int(lib.Xsqlite3_value_bytes(tls, value)))
	}
	return data != 0
}
