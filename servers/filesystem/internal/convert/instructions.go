package convert

import (
	"cmp"
	"encoding/hex"
	"io"
	"strconv"
	"strings"

	"github.com/ledongthuc/pdf"
)

const (
	// maxStreamBytes bounds the instructions of one page, form or font.
	maxStreamBytes = 32 << 20
	// maxOperands bounds what one instruction collects.
	maxOperands = 1 << 16

	whitespace = " \t\r\n\f\x00"
	delimiters = whitespace + "()<>[]{}/%"
)

// readStreams inflates a stream, or an array of them. A damaged one gives what it can.
func readStreams(v pdf.Value) (content string, err error) {
	streams := []pdf.Value{v}
	for i := range v.Len() {
		streams = append(streams[:i], v.Index(i))
	}
	var all strings.Builder
	for _, stream := range streams {
		if stream.Kind() != pdf.Stream {
			continue
		}
		_, readErr := io.Copy(&all, io.LimitReader(stream.Reader(), int64(maxStreamBytes-all.Len())))
		if err = cmp.Or(err, readErr); all.Len() >= maxStreamBytes {
			return "", expandsTooFar()
		}
		all.WriteByte('\n')
	}
	return all.String(), err
}

// An operand is a number, or a string or name as text, or the bracket that opens an array.
type operand struct {
	number           float64
	text             string
	isString, isOpen bool
}

// operands are those of one instruction, with arrays laid flat.
type operands []operand

// at returns a zero operand in place of one that is missing.
func (o operands) at(i int) operand {
	if i >= len(o) {
		return operand{}
	}
	return o[i]
}

func (o operands) number(i int) float64 { return o.at(i).number }

// interpret calls do for each instruction. The library's own interpreter never
// returns from a string that is not closed, and stumbles over inline images.
func interpret(content string, do func(operator string, args operands)) {
	var args operands
	for {
		if content = strings.TrimLeft(content, whitespace); content == "" {
			return
		}
		var arg operand
		switch first, rest := content[0], content[1:]; first {
		case '%':
			content = rest[indexOrEnd(rest, "\r\n"):]
			continue
		case ']', ')', '>', '{', '}':
			content = rest
			continue
		case '[':
			arg.isOpen, content = true, rest
		case '(':
			arg.isString = true
			arg.text, content = literalString(rest)
		case '<':
			if content = strings.TrimPrefix(rest, "<"); content != rest { // a dictionary
				continue
			}
			arg.isString = true
			arg.text, content, _ = strings.Cut(rest, ">")
			arg.text = unhex(arg.text)
		case '/':
			end := indexOrEnd(rest, delimiters)
			arg.text, content = unescapeName(rest[:end]), rest[end:]
		default:
			word := content[:indexOrEnd(content, delimiters)]
			if content = content[len(word):]; first > '9' || first == '\'' || first == '"' {
				if word == "ID" {
					content = afterImage(content)
				}
				do(word, args)
				args = args[:0]
				continue
			}
			arg.number, _ = strconv.ParseFloat(word, 64) // a malformed number counts as 0
		}
		if len(args) < maxOperands {
			args = append(args, arg)
		}
	}
}

func indexOrEnd(s, anyOf string) int {
	for i := range len(s) {
		if (s[i] <= '/' || s[i] > '9') && strings.IndexByte(anyOf, s[i]) >= 0 {
			return i
		}
	}
	return len(s)
}

func unhex(digits string) string {
	if digits = strings.Join(strings.Fields(digits), ""); len(digits)%2 == 1 {
		digits += "0"
	}
	raw, _ := hex.DecodeString(digits) // up to the first fault
	return string(raw)
}

func unescapeName(name string) string {
	before, after, isEscaped := strings.Cut(name, "#")
	if !isEscaped || len(after) < 2 || len(name) > 256 {
		return name
	}
	return before + unhex(after[:2]) + unescapeName(after[2:])
}

// literalString reads what follows a "(".
func literalString(s string) (text, rest string) {
	var out []byte
	for i, depth := 0, 1; i < len(s); i++ {
		c := s[i]
		switch {
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				return string(out), s[i+1:]
			}
		case c == '\\' && i+1 < len(s):
			i++
			escape := s[i:min(i+3, len(s))]
			if digits := len(escape) - len(strings.TrimLeft(escape, "01234567")); digits > 0 {
				code, _ := strconv.ParseUint(escape[:digits], 8, 16)
				c, i = byte(code), i+digits-1
			} else if letter := strings.IndexByte("nrtbf", s[i]); letter >= 0 {
				c = "\n\r\t\b\f"[letter]
			} else if c = s[i]; c == '\r' || c == '\n' { // the string goes on in the next line
				if strings.HasPrefix(escape, "\r\n") {
					i++
				}
				continue
			}
		}
		out = append(out, c)
	}
	return string(out), ""
}

// afterImage passes over the bytes of an inline image, which end at a lone "EI".
func afterImage(s string) string {
	for {
		before, after, found := strings.Cut(s, "EI")
		if !found || after == "" {
			return ""
		}
		if s = after; before != "" && strings.IndexByte(whitespace+">", before[len(before)-1]) >= 0 && strings.IndexByte(whitespace, after[0]) >= 0 {
			return after
		}
	}
}
