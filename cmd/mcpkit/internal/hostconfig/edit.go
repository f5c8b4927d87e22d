package hostconfig

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A Definition is an entry to write.
type Definition struct {
	Type    string            `json:"type,omitempty" toml:"type,omitempty"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,inline,omitempty"`
}

// Set returns the file with the server name under key added or replaced. All
// other bytes of its [File.Text] stay.
func (f *File) Set(key, name string, definition Definition) (*File, error) {
	entry, err := json.Marshal(definition, json.Deterministic(true))
	if err != nil {
		return nil, errors.New("a config holds only UTF-8 text, and a path, argument or variable of this entry is not")
	}
	if err := f.checkObject([]string{key}); err != nil {
		return nil, err
	}
	var text []byte
	if IsTOML(f.Path) {
		text, err = f.setTOML(key, name, definition)
	} else {
		text, err = f.setJSON(key, name, entry)
	}
	if err != nil {
		return nil, err
	}
	return f.verified(text, key, name, true)
}

// Remove returns the file without the server name under key, as [File.Set] does
// with it.
func (f *File) Remove(key, name string) (*File, error) {
	if IsTOML(f.Path) {
		return f.verified(apply(f.text, f.cutTOML(key, name)...), key, name, false)
	}
	return f.verified(apply(f.text, f.cutJSON(f.value([]string{key}), name)...), key, name, false)
}

// verified parses an edit, so that a layout which the splicing does not
// understand is refused and not damaged.
func (f *File) verified(text []byte, key, name string, present bool) (*File, error) {
	edited, err := parse(f.Path, text)
	if err != nil || edited.Has(key, name) != present || !slices.EqualFunc(f.allBut(key, name), edited.allBut(key, name), bytes.Equal) {
		return nil, f.errorAt(f.Find(key, name), "the servers are written in a form that cannot be edited safely", "Change this file by hand")
	}
	return edited, nil
}

// allBut returns the source of each setting and of each server but one.
func (f *File) allBut(key, name string) (rest [][]byte) {
	keep := func(m hujson.ObjectMember) { rest = append(rest, f.source[m.Name.StartOffset:m.Value.EndOffset]) }
	top := members(&f.root)
	for i := range top {
		if &top[i] != f.member(&f.root, key) {
			keep(top[i])
		}
	}
	rest = append(rest, nil) // so that a server cannot pass for a setting
	for _, server := range members(f.value([]string{key})) {
		if nameOf(server) != name {
			keep(server)
		}
	}
	return rest
}

// A splice replaces the bytes from start to end.
type splice struct {
	start, end int
	with       string
}

// apply makes splices that do not overlap.
func apply(text []byte, splices ...splice) []byte {
	const room = 64 << 10 // so that a large file is not copied again to grow
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	edited, done := make([]byte, 0, len(text)+room), 0
	for _, s := range splices {
		edited, done = append(append(edited, text[done:s.start]...), s.with...), s.end
	}
	return append(edited, text[done:]...)
}

// inStyle gives new lines the file's line ending.
func (f *File) inStyle(lines string) string {
	if first, _, _ := bytes.Cut(f.text, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return lines
}

// ended returns the line break that the text lacks at its end, if it does.
func (f *File) ended() string {
	if len(f.text) == 0 || bytes.HasSuffix(f.text, []byte("\n")) {
		return ""
	}
	return "\n"
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset just past the line break that follows at.
func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
