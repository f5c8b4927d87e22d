// Package jsonview walks a JSON object or array in place. A message may hold
// 16 MiB or millions of elements, which decoding would copy many times over.
package jsonview

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"sync"
)

// Lenient defers complaints about a message's text to the code that reads the
// arguments, which can name the one at fault and answer the right request.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var (
	decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
	nothing  = new(bytes.Reader)
)

// Each calls visit for each member of an object or element of an array, until
// it returns false. The name is still quoted, or nil in an array; both are
// parts of container, whose syntax must be valid. The error is about its text
// or names. Any other value has nothing to visit.
func Each(container jsontext.Value, visit func(name, value jsontext.Value) bool, options ...jsontext.Options) error {
	kind := container.Kind()
	if kind != '{' && kind != '[' {
		return nil
	}
	decoder, _ := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	defer decoder.Reset(nothing) // or the pool would keep container alive
	decoder.Reset(bytes.NewBuffer(container), options...)
	_, err := decoder.ReadToken()
	next := func() (value jsontext.Value) {
		if value, err = decoder.ReadValue(); err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		return container[end-len(value) : end : end]
	}
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name jsontext.Value
		if kind == '{' {
			if name = next(); err != nil {
				break
			}
		}
		if value := next(); err == nil && !visit(name, value) {
			break
		}
	}
	return err
}

// A Span is where a value lies in the JSON that it was decoded from.
type Span struct{ start, end int }

// UnmarshalJSONFrom notes the place of the next value.
func (s *Span) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	s.end = int(decoder.InputOffset())
	s.start = s.end - len(value)
	return err
}

// In returns the value, which is empty if there was none.
func (s Span) In(decoded []byte) jsontext.Value { return decoded[s.start:s.end:s.end] }
