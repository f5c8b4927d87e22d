// Package hostconfig reads and edits the files in which hosts list their
// servers: JSON, with or without comments, and TOML. Start at [Load], or at
// [Read] for more than a usual mcpServers file.
//
// An error gives a place and a cause, never the text there, which may be a secret.
package hostconfig

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/textenc"
)

const (
	maxFileBytes = 128 << 20
	maxDepth     = 200
)

// UsualKey is where most hosts keep their servers.
const UsualKey = "mcpServers"

// A Position is a place in a file, counted in characters from 1.
type Position struct{ Line, Column int }

// An Error is a fault at a place in a file.
type Error struct {
	Path string
	Position
	Problem, Fix string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s, line %d, column %d: %s. %s.", e.Path, e.Line, e.Column, e.Problem, e.Fix)
}

// A File is a parsed config.
type File struct {
	Path string
	// Marked says that the file starts with a byte-order mark.
	Marked bool
	// text is the content in UTF-8, without the mark.
	text []byte
	// root is an object. For TOML it is a copy whose offsets mean nothing.
	root hujson.Value
	// statements are those of a TOML file.
	statements []statement
	// breaks are the offsets of the line breaks in text, once needed.
	breaks []int
}

// Load returns the entries of a usual mcpServers file, in the file's order. A
// malformed entry is an error, and so is a file that has other keys but not that.
func Load(path string) ([]Entry, error) {
	f, err := Read(path)
	if err != nil {
		return nil, err
	}
	if keys := f.Keys(); len(keys) > 0 && !f.Has(UsualKey) {
		if near := fault.Nearest(UsualKey, keys); near != "" {
			return nil, f.errorAt(f.Find(near), fmt.Sprintf("the key %q is not read", near), fmt.Sprintf("Rename it to %q", UsualKey))
		}
		return nil, f.errorAt(f.Find(), fmt.Sprintf("there is no key %q", UsualKey), "Put the servers under it, each by its name")
	}
	entries, err := f.Entries(UsualKey)
	for _, entry := range entries {
		if entry.Malformed != nil {
			return nil, entry.Malformed
		}
	}
	return entries, err
}

// Read parses the file at path, as [Parse] does.
func Read(path string) (*File, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// ReadBytes returns the content of a file that is not too large to be a config.
func ReadBytes(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return os.ReadFile(path)
}

// Parse reads data as TOML if path ends in .toml, else as JSON. It accepts a
// byte-order mark, CRLF, comments, trailing commas and an empty file. What it
// cannot accept is an [*Error].
func Parse(path string, data []byte) (*File, error) {
	text := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	if _, err := io.Copy(text, textenc.NewReader(bytes.NewReader(data), encoding.Nop)); err != nil {
		return nil, err
	}
	f := &File{Path: path, text: text.Bytes(), Marked: !bytes.Equal(text.Bytes(), data)}
	parse := f.parseJSON
	if IsTOML(f.Path) {
		parse = f.parseTOML
	}
	if err := parse(); err != nil {
		return nil, err
	}
	return f, nil
}

// IsTOML reports whether the file at path is read as TOML.
func IsTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// IsEmpty reports whether the file holds nothing but white space.
func (f *File) IsEmpty() bool { return isBlank(f.text) }

// Has reports whether there is a value under a path of keys.
func (f *File) Has(keys ...string) bool { return f.value(keys) != nil }

// Keys returns the names in the object under a path of keys, repeats included.
func (f *File) Keys(keys ...string) (names []string) {
	for _, member := range members(f.value(keys)) {
		names = append(names, nameOf(member))
	}
	return names
}

// Find returns where the last of a path of keys is written, or else the
// nearest key above it.
func (f *File) Find(keys ...string) Position {
	if IsTOML(f.Path) {
		return f.position(f.findStatement(keys).start)
	}
	offset, value := f.root.StartOffset, &f.root
	for _, key := range keys {
		member := lastMember(value, key)
		if member == nil {
			break
		}
		offset, value = member.Name.StartOffset, &member.Value
	}
	return f.position(offset)
}

func (f *File) value(keys []string) *hujson.Value {
	value := &f.root
	for _, key := range keys {
		member := lastMember(value, key)
		if member == nil {
			return nil
		}
		value = &member.Value
	}
	return value
}

func (f *File) position(offset int) Position {
	if f.breaks == nil {
		f.breaks = []int{-1}
		for at := -1; ; {
			next := bytes.IndexByte(f.text[at+1:], '\n')
			if next < 0 {
				break
			}
			at += 1 + next
			f.breaks = append(f.breaks, at)
		}
	}
	offset = min(offset, len(f.text))
	line, _ := slices.BinarySearch(f.breaks, offset)
	return Position{Line: line, Column: 1 + utf8.RuneCount(f.text[f.breaks[line-1]+1:offset])}
}

// offset is that of a parser's line and column, which it counts in bytes.
func (f *File) offset(line, column int) int {
	f.position(0)
	return min(f.breaks[min(max(line, 1), len(f.breaks))-1]+max(column, 1), len(f.text))
}

func (f *File) errorAt(at Position, problem, fix string) *Error {
	return &Error{Path: f.Path, Position: at, Problem: problem, Fix: fix}
}

func (f *File) tooDeep(offset int) *Error {
	return f.errorAt(f.position(offset), fmt.Sprintf("values are nested over %d deep", maxDepth), "Check that this is the right file")
}

// syntaxError prefers to the parser's problem one that comes of pasting or
// saving, which is the same in either format.
func (f *File) syntaxError(offset int, problem, fix string) *Error {
	switch next, size := utf8.DecodeRune(f.text[offset:]); {
	case bytes.HasPrefix(f.text[offset:], []byte("```")):
		problem, fix = "this is a Markdown code fence", "Delete the lines that start with ```"
	case strings.ContainsRune("“”„‘’", next):
		problem, fix = "this is not a plain double quote", `Replace it with "`
	case next == 0, next == utf8.RuneError && size > 0:
		problem, fix = "this is not UTF-8 text", "Save the file as UTF-8"
	case next == '\u00A0', next == '\u200B', next == '\uFEFF':
		problem, fix = fmt.Sprintf("there is an invisible character (%U)", next), "Replace it with a plain space"
	}
	return f.errorAt(f.position(offset), problem, fix)
}
