package hostconfig

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// An Entry tells a host how to reach one server. Nothing in it is expanded.
type Entry struct {
	Name string
	// Line is that of the name.
	Line int
	// Type is such as stdio, http or sse, or "" if not given.
	Type    string
	Command string
	Args    []string
	Env     map[string]string
	Cwd     string
	// URL is also read from httpUrl and serverUrl, and Headers from http_headers.
	URL     string
	Headers map[string]string
	// Disabled is set by "disabled": true or "enabled": false.
	Disabled bool
	// Raw is the whole entry as standard JSON, for further keys, and Keys are all of those.
	Raw  jsontext.Value
	Keys []string

	// Unquoted lists the keys under which a number, true or false was read as text.
	Unquoted []string
	// Malformed is the first value of the wrong shape, or nil.
	Malformed *Error
}

// Environ returns base with the entry's variables after it, where they win.
func (e Entry) Environ(base []string) []string {
	env := append([]string{}, base...)
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		env = append(env, name+"="+e.Env[name])
	}
	return env
}

// Expand replaces each ${VAR} and ${VAR:-default} from this process's variables.
func Expand(text string) (string, error) {
	before, rest, _ := strings.Cut(text, "${")
	inside, after, found := strings.Cut(rest, "}")
	if !found {
		return text, nil
	}
	name, fallback, hasFallback := strings.Cut(inside, ":-")
	value, set := os.LookupEnv(name)
	if !set && !hasFallback {
		return "", fmt.Errorf("the variable %s is not set", name)
	}
	after, err := Expand(after)
	return before + cmp.Or(value, fallback) + after, err
}

// Entries returns the servers under a path of keys. Of a repeated name it
// returns the last, as hosts do.
func (f *File) Entries(keys ...string) ([]Entry, error) {
	servers := f.value(keys)
	if err := f.checkObject(keys); err != nil {
		return nil, err
	}
	var entries []Entry
	all := members(servers)
	for i, member := range all {
		if name := nameOf(member); f.member(servers, name) == &all[i] {
			entries = append(entries, f.entry(append(slices.Clip(keys), name), member))
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Line, b.Line) }) // TOML's copy is by name
	return entries, nil
}

// Entry returns one server under key, or a zero one.
func (f *File) Entry(key, name string) Entry {
	if member := f.member(f.value([]string{key}), name); member != nil {
		return f.entry([]string{key, name}, *member)
	}
	return Entry{}
}

// checkObject refuses a value under keys that cannot hold servers.
func (f *File) checkObject(keys []string) error {
	if value := f.value(keys); value == nil || value.Value.Kind() == 'n' || value.Value.Kind() == '{' {
		return nil
	}
	return f.errorAt(f.Find(keys...), fmt.Sprintf("%q is not an object", keys[len(keys)-1]), "Make it one, with each server under its name")
}

func (f *File) entry(keys []string, member hujson.ObjectMember) Entry {
	e := &Entry{Name: nameOf(member), Line: f.line(f.find(keys)), Raw: plain(member.Value)}
	if member.Value.Value.Kind() != '{' {
		e.Malformed = f.errorAt(f.Find(keys...), fmt.Sprintf("the server %q is not an object", e.Name), `Give it a name of its own, with "command" and "args" inside`)
	}
	for _, field := range members(&member.Value) {
		e.Keys = append(e.Keys, nameOf(field))
		r := fieldReader{file: f, entry: e, keys: append(slices.Clip(keys), nameOf(field))}
		switch value := &field.Value; nameOf(field) {
		case "type":
			e.Type = r.text(value)
		case "command":
			e.Command = r.text(value)
		case "args":
			e.Args = r.list(value)
		case "env":
			e.Env = r.table(value)
		case "cwd":
			e.Cwd = r.text(value)
		case "url", "httpUrl", "serverUrl":
			e.URL = r.text(value)
		case "headers", "http_headers":
			e.Headers = r.table(value)
		case "disabled":
			e.Disabled = r.truth(value) == "true"
		case "enabled":
			e.Disabled = r.truth(value) == "false"
		}
	}
	return *e
}

// A fieldReader reads one value of an entry, and notes there what is amiss.
// null counts as absent.
type fieldReader struct {
	file  *File
	entry *Entry
	keys  []string
}

func (r fieldReader) text(value *hujson.Value) string {
	switch value.Value.Kind() {
	case '{', '[':
		r.malformed("holds a list or object where text should be", "Write the text alone, in double quotes")
		return ""
	case 'n':
		return ""
	case 't', 'f', '0':
		if key := r.keys[len(r.keys)-1]; !slices.Contains(r.entry.Unquoted, key) {
			r.entry.Unquoted = append(r.entry.Unquoted, key)
		}
	}
	return textOf(value.Value.(hujson.Literal))
}

// truth returns "true", "false" or, for null, "".
func (r fieldReader) truth(value *hujson.Value) string {
	switch value.Value.Kind() {
	case 't', 'f':
		return value.Value.(hujson.Literal).String()
	case 'n':
	default:
		r.malformed("is not true or false", "Write one of those, without quotes")
	}
	return ""
}

func (r fieldReader) list(value *hujson.Value) (texts []string) {
	if array, ok := value.Value.(*hujson.Array); ok {
		for i := range array.Elements {
			texts = append(texts, r.text(&array.Elements[i]))
		}
	} else if value.Value.Kind() != 'n' {
		r.malformed("is not a list", `Write it as ["first", "second"]`)
	}
	return texts
}

func (r fieldReader) table(value *hujson.Value) map[string]string {
	if kind := value.Value.Kind(); kind != '{' && kind != 'n' {
		r.malformed("is not an object", "Give each value under its name")
	}
	texts := map[string]string{}
	for _, member := range members(value) {
		if member.Value.Value.Kind() != 'n' {
			texts[nameOf(member)] = r.text(&member.Value)
		}
	}
	return texts
}

func (r fieldReader) malformed(problem, fix string) {
	if r.entry.Malformed == nil {
		r.entry.Malformed = r.file.errorAt(r.file.Find(r.keys...), fmt.Sprintf("%q of the server %q %s", r.keys[len(r.keys)-1], r.entry.Name, problem), fix)
	}
}
