package hostconfig

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// BackslashFix is the cure for a Windows path that was typed into a string as it is.
const BackslashFix = `Write each backslash twice, as in "C:\\tools\\x.exe", or use forward slashes`

func (f *File) parseJSON() (err error) {
	text := append(f.text, '\n') //nolint:gocritic // hujson wants a last comment ended, and f.text keeps its length
	if hujson.Extra(text).IsValid() {
		f.root = hujson.Value{Value: &hujson.Object{}}
		return nil
	}
	if err := f.checkJSONSize(); err != nil {
		return err
	}
	text, f.strict = skim(text)
	if f.root, err = hujson.Parse(text); err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // its only form
		at := f.offset(line, column)
		problem, fix := explainJSON(errors.Unwrap(err), f.text[at:])
		return f.syntaxError(at, problem, fix)
	}
	if f.root.Value.Kind() != '{' {
		return f.errorAt(f.position(f.root.StartOffset), "the file is not a JSON object", "Start it with { and end it with }")
	}
	return nil
}

// skim reports whether text is standard JSON. If so, it blanks what Claude Code
// keeps for each project beside its servers, which can be megabytes that hujson
// is slow to parse. Offsets stay as they are.
func skim(text []byte) (skimmed []byte, strict bool) {
	const inProject = 3
	d := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	var spans [][2]int64
	for {
		var err error
		if kind := d.PeekKind(); d.StackDepth() < inProject || kind != '{' && kind != '[' {
			_, err = d.ReadToken()
		} else {
			var value jsontext.Value
			value, err = d.ReadValue()
			if at := d.StackPointer(); jsontext.Pointer("/projects").Contains(at) && at.LastToken() != UsualKey {
				spans = append(spans, [2]int64{d.InputOffset() - int64(len(value)) + 1, d.InputOffset() - 1})
			}
		}
		if err != nil {
			return text, false
		} else if d.StackDepth() == 0 {
			break
		}
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return text, false
	}
	if len(spans) > 0 {
		text = bytes.Clone(text)
	}
	for _, span := range spans {
		for i := span[0]; i < span[1]; i++ {
			text[i] = ' '
		}
	}
	return text, true
}

// explainJSON names the likely mistake from the parser's complaint and the
// text from there on.
func explainJSON(cause error, rest []byte) (problem, fix string) {
	complaint := cause.Error()
	next, _ := utf8.DecodeRune(rest)
	switch {
	case errors.Is(cause, io.ErrUnexpectedEOF):
		return "the file ends before all that was opened is closed", "Add the missing quote, ] or }"
	case strings.HasSuffix(complaint, "after top-level value") && next == '{':
		return "a second JSON object follows the first", "Move its servers into the first object, and delete the rest"
	case strings.HasSuffix(complaint, "after top-level value"):
		return "there is more after the end of the JSON", "Check that one pair of { } surrounds everything, with no } too many"
	case strings.HasPrefix(complaint, `invalid literal: "`) && strings.ContainsAny(complaint, "\r\n"):
		return "this string is not closed on its line", `Add the closing quote, and write a backslash before it as \\`
	case strings.HasPrefix(complaint, `invalid literal: "`) && strings.Contains(complaint, `\`):
		return "the single backslashes in this string were read as escapes", BackslashFix
	case strings.HasPrefix(complaint, `invalid literal: "`):
		return "this string holds a control character", `Write a tab as \t`
	case next == '\'':
		return "JSON has no single quotes", `Replace them with "`
	case strings.Contains(complaint, "UTF-8"):
		return "this comment is not UTF-8 text", "Save the file as UTF-8"
	case next == '#':
		return "JSON has no # comments", "Delete the comment"
	case strings.Contains(complaint, "expecting ','"):
		return "a comma or a closing bracket is missing before this", "Add it, and check the quotes just before"
	case strings.HasSuffix(complaint, "after object name"):
		return "a colon is missing before this", "Add it after the key"
	case bytes.ContainsAny(rest[:min(len(rest), 1)], ",:]}"):
		return fmt.Sprintf("there is a %q where a key or value should be", next), "Delete it, or add what is missing"
	}
	return "this is not a JSON key or value", "Put text in double quotes"
}

// checkJSONSize applies the limits, of which hujson has none.
func (f *File) checkJSONSize() error {
	text := f.text
	for i, depth, values := 0, 0, 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			if depth++; depth > maxDepth {
				return f.tooDeep(i)
			}
			fallthrough
		case ',':
			if values++; values > maxJSONValues {
				return f.errorAt(f.position(i), fmt.Sprintf("the file has over %d values", maxJSONValues), wrongFile)
			}
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			i += max(commentLength(text[i:])-1, 0)
		}
	}
	return nil
}

// commentLength returns the length of the comment that text starts with, short
// of any line break that ends it, or 0.
func commentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		comment, _, _ := bytes.Cut(text, []byte("\n"))
		return len(bytes.TrimSuffix(comment, []byte("\r")))
	case bytes.HasPrefix(text, []byte("/*")):
		inside, _, _ := bytes.Cut(text[len("/*"):], []byte("*/"))
		return min(len(inside)+len("/**/"), len(text))
	}
	return 0
}

// Extensions returns where a JSON file has its first comment and its first
// trailing comma, which strict parsers refuse. A zero Line means nowhere.
func (f *File) Extensions() (comment, comma Position) {
	if IsTOML(f.Path) || f.strict {
		return comment, comma
	}
	var comments, commas []int
	note := func(extra hujson.Extra, end int) {
		if i := bytes.IndexByte(extra, '/'); i >= 0 {
			comments = append(comments, end-len(extra)+i)
		}
	}
	if f.root.EndOffset == 0 {
		note(f.text, len(f.text))
	}
	for v := range f.root.All() {
		note(v.BeforeExtra, v.StartOffset)
		note(v.AfterExtra, v.EndOffset+len(v.AfterExtra))
		var last hujson.Value
		switch inner := v.Value.(type) {
		case *hujson.Object:
			if note(inner.AfterExtra, v.EndOffset-1); len(inner.Members) > 0 {
				last = inner.Members[len(inner.Members)-1].Value
			}
		case *hujson.Array:
			if note(inner.AfterExtra, v.EndOffset-1); len(inner.Elements) > 0 {
				last = inner.Elements[len(inner.Elements)-1]
			}
		}
		if last.AfterExtra != nil {
			commas = append(commas, last.EndOffset+len(last.AfterExtra))
		}
	}
	if len(comments) > 0 {
		comment = f.position(slices.Min(comments))
	}
	if len(commas) > 0 {
		comma = f.position(slices.Min(commas))
	}
	return comment, comma
}

// members returns those of an object, or none for any other value.
func members(value *hujson.Value) []hujson.ObjectMember {
	if value != nil {
		if object, ok := value.Value.(*hujson.Object); ok {
			return object.Members
		}
	}
	return nil
}

func nameOf(member hujson.ObjectMember) string { return textOf(member.Name.Value.(hujson.Literal)) }

// textOf returns a string's text, or any other literal as it is written.
func textOf(literal hujson.Literal) string {
	if literal.Kind() != '"' {
		return string(literal)
	}
	text, _ := jsontext.AppendUnquote(nil, literal) // mends broken UTF-8, as hosts do
	return string(text)
}

// plain returns a value as standard JSON on one line.
func plain(value hujson.Value) []byte {
	value = value.Clone()
	value.Minimize()
	return value.Pack()
}
