package hostconfig

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"
)

// A Definition is an entry to write.
type Definition struct {
	Type    string            `json:"type,omitempty" toml:"type,omitempty"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,inline,omitempty"`
}

// Set returns the file's text with the server name under key added or replaced.
// All other bytes stay, except that the text is UTF-8 without a byte-order mark.
func (f *File) Set(key, name string, definition Definition) ([]byte, error) {
	entry, err := json.Marshal(definition, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	if _, err := f.Entries(key); err != nil {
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
	return text, f.verify(text, key, name, true)
}

// Remove returns the file's text without the server name under key, as
// [File.Set] does with it.
func (f *File) Remove(key, name string) ([]byte, error) {
	if IsTOML(f.Path) {
		text := apply(f.text, f.cutTOML(key, name)...)
		return text, f.verify(text, key, name, false)
	}
	text := apply(f.text, f.cutJSON(f.value([]string{key}), name)...)
	return text, f.verify(text, key, name, false)
}

// verify parses an edit, so that a layout which the splicing does not
// understand is refused and not damaged.
func (f *File) verify(text []byte, key, name string, present bool) error {
	edited, err := Parse(f.Path, text)
	if err != nil || edited.Has(key, name) != present || !bytes.Equal(f.allBut(key, name), edited.allBut(key, name)) {
		return f.errorAt(f.Find(key, name), "the servers are written in a form that cannot be edited safely", "Change this file by hand")
	}
	return nil
}

// allBut returns the file's data without one server, and without key if that
// leaves it empty.
func (f *File) allBut(key, name string) []byte {
	var rest hujson.Object
	counted := lastMember(&f.root, key)
	for i, member := range members(&f.root) {
		if &members(&f.root)[i] == counted {
			others := slices.DeleteFunc(slices.Clone(members(&member.Value)), func(m hujson.ObjectMember) bool { return nameOf(m) == name })
			if len(others) == 0 {
				continue
			}
			member.Value.Value = &hujson.Object{Members: others}
		}
		rest.Members = append(rest.Members, member)
	}
	return plain(hujson.Value{Value: &rest})
}

// A splice replaces the bytes from start to end.
type splice struct {
	start, end int
	with       string
}

// apply makes splices that do not overlap.
func apply(text []byte, splices ...splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	edited, done := make([]byte, 0, len(text)), 0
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
