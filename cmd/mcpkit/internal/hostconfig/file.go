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
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/textenc"
)

// The limits keep a parsed file in a few hundred megabytes. TOML's are lower,
// since its parser compares each key with all before it.
const (
	maxFileBytes  = 128 << 20
	maxDepth      = 200
	maxJSONValues = 500_000
	maxTOMLBytes  = 1 << 20
	maxTOMLKeys   = 10_000
)

// wrongFile is the fix for a file past a limit.
const wrongFile = "Check that this is the right file"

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
	// root is an object, with offsets into source. That is text, or for TOML its
	// data as JSON.
	root   hujson.Value
	source []byte
	// strict says that text is standard JSON.
	strict bool
	// named holds the members of each object that has been searched.
	named map[*hujson.Value]map[string]*hujson.ObjectMember
	// statements are those of a TOML file.
	statements []statement
	// counted has the number of line breaks before some offset.
	counted struct{ offset, breaks int }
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
// cannot accept is an [*Error]. The file keeps data.
func Parse(path string, data []byte) (*File, error) {
	text := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	if _, err := io.Copy(text, textenc.NewReader(bytes.NewReader(data), encoding.Nop)); err != nil {
		return nil, err
	}
	if bytes.Equal(text.Bytes(), data) {
		return parse(path, data)
	}
	f, err := parse(path, text.Bytes())
	if err == nil {
		f.Marked = true
	}
	return f, err
}

func parse(path string, text []byte) (*File, error) {
	f := &File{Path: path, text: text, source: text, named: map[*hujson.Value]map[string]*hujson.ObjectMember{}}
	read := f.parseJSON
	if IsTOML(path) {
		read = f.parseTOML
	}
	if err := read(); err != nil {
		return nil, err
	}
	return f, nil
}

// IsTOML reports whether the file at path is read as TOML.
func IsTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// Text returns the content in UTF-8, without a byte-order mark.
func (f *File) Text() []byte { return f.text }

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
func (f *File) Find(keys ...string) Position { return f.position(f.find(keys)) }

func (f *File) find(keys []string) (offset int) {
	if IsTOML(f.Path) {
		return f.findStatement(keys).start
	}
	offset, value := f.root.StartOffset, &f.root
	for _, key := range keys {
		member := f.member(value, key)
		if member == nil {
			break
		}
		offset, value = member.Name.StartOffset, &member.Value
	}
	return offset
}

func (f *File) value(keys []string) *hujson.Value {
	value := &f.root
	for _, key := range keys {
		member := f.member(value, key)
		if member == nil {
			return nil
		}
		value = &member.Value
	}
	return value
}

// member returns the one that counts where a name is repeated, or nil.
func (f *File) member(object *hujson.Value, name string) *hujson.ObjectMember {
	if f.named[object] == nil {
		f.named[object] = map[string]*hujson.ObjectMember{}
		all := members(object)
		for i := range all {
			f.named[object][nameOf(all[i])] = &all[i]
		}
	}
	return f.named[object][name]
}

// line counts on from the last answer, since entries are asked about in order.
func (f *File) line(offset int) int {
	if offset < f.counted.offset {
		f.counted.breaks -= bytes.Count(f.text[offset:f.counted.offset], []byte("\n"))
	} else {
		f.counted.breaks += bytes.Count(f.text[f.counted.offset:offset], []byte("\n"))
	}
	f.counted.offset = offset
	return 1 + f.counted.breaks
}

func (f *File) position(offset int) Position {
	offset = min(offset, len(f.text))
	return Position{Line: f.line(offset), Column: 1 + utf8.RuneCount(f.text[lineStart(f.text, offset):offset])}
}

// offset is that of a parser's line and column, which it counts in bytes.
func (f *File) offset(line, column int) (at int) {
	for range line - 1 {
		at = lineEnd(f.text, at)
	}
	return min(at+max(column, 1)-1, len(f.text))
}

func (f *File) errorAt(at Position, problem, fix string) *Error {
	return &Error{Path: f.Path, Position: at, Problem: problem, Fix: fix}
}

func (f *File) tooDeep(offset int) *Error {
	return f.errorAt(f.position(offset), fmt.Sprintf("values are nested over %d deep", maxDepth), wrongFile)
}

// syntaxError prefers to the parser's problem one that comes of pasting or
// saving, which is the same in either format.
func (f *File) syntaxError(offset int, problem, fix string) *Error {
	switch next, size := utf8.DecodeRune(f.text[offset:]); {
	case bytes.HasPrefix(f.text[offset:], []byte("```")):
		problem, fix = "this is a Markdown code fence", "Delete the lines that start with ```"
	case strings.ContainsRune("“”„‘’", next):
		problem, fix = "this is not a plain double quote", `Replace it with "`
	case next == '{' && IsTOML(f.Path) && offset == lineStart(f.text, offset):
		problem, fix = "this is JSON, in a TOML file", `Write each server as a table, [mcp_servers.NAME], with command = "..." below it`
	case next == '\r' && !bytes.Contains(f.text, []byte("\n")):
		problem, fix = "the lines end in CR alone", "Save the file with LF or CRLF line endings"
	case next == 0, next == utf8.RuneError && size > 0:
		problem, fix = "this is not UTF-8 text", "Save the file as UTF-8"
	case next == '\u00A0', next == '\u200B', next == '\uFEFF':
		problem, fix = fmt.Sprintf("there is an invisible character (%U)", next), "Replace it with a plain space"
	}
	return f.errorAt(f.position(offset), problem, fix)
}
