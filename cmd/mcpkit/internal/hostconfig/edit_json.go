package hostconfig

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"

	"github.com/tailscale/hujson"
)

// setJSON splices bytes, because hujson's own formatting would indent the whole
// file anew and add trailing commas.
func (f *File) setJSON(key, name string, entry []byte) ([]byte, error) {
	quoted, err := jsontext.AppendQuote(nil, name)
	if err != nil {
		return nil, err
	}
	servers := fmt.Appendf(nil, "{%s:%s}", quoted, entry)
	var splices []splice
	switch object := f.value([]string{key}); {
	case f.root.EndOffset == 0: // no JSON yet, though perhaps comments
		whole := f.ended() + f.indented(fmt.Appendf(nil, "{%q:%s}", key, servers), "") + "\n"
		splices = []splice{{len(f.text), len(f.text), f.inStyle(whole)}}
	case object == nil:
		splices = f.insert(&f.root, fmt.Sprintf("%q", key), servers)
	case object.Value.Kind() == 'n':
		splices = f.replace(f.member(&f.root, key), servers)
	case f.Has(key, name):
		splices = f.replace(f.member(object, name), entry)
	default:
		splices = f.insert(object, string(quoted), entry)
	}
	return apply(f.text, splices...), nil
}

func (f *File) replace(member *hujson.ObjectMember, value []byte) []splice {
	if margin, starts := f.margin(member.Name.StartOffset); starts {
		value = []byte(f.inStyle(f.indented(value, margin)))
	}
	return []splice{{member.Value.StartOffset, member.Value.EndOffset, string(value)}}
}

// insert adds a last member, after any comments, laid out like the one before it.
func (f *File) insert(object *hujson.Value, name string, value []byte) (splices []splice) {
	brace := object.EndOffset - 1
	at := len(bytes.TrimRight(f.text[:brace], " \t\r\n"))
	lineBreak := bytes.IndexAny(f.text[at:brace], "\r\n")
	outer, _ := f.margin(object.StartOffset)
	margin, ownLine, closing := outer+f.indentUnit(), true, ""
	if all := members(object); len(all) > 0 {
		last := all[len(all)-1]
		if last.Value.AfterExtra != nil {
			closing = ","
		} else {
			splices = []splice{{last.Value.EndOffset, last.Value.EndOffset, ","}}
		}
		if before, starts := f.margin(last.Name.StartOffset); starts {
			margin = before
		} else {
			ownLine = lineBreak >= 0
		}
	}
	if !ownLine {
		return append(splices, splice{at, at, name + ":" + string(value) + closing})
	}
	if lineBreak < 0 {
		closing += "\n" + outer
	} else {
		at += lineBreak
	}
	return append(splices, splice{at, at, f.inStyle("\n" + margin + name + ": " + f.indented(value, margin) + closing)})
}

// cutJSON removes each member of that name, and a comma for each.
func (f *File) cutJSON(object *hujson.Value, name string) (cuts []splice) {
	all := members(object)
	commaOf := func(i int) splice {
		at := all[i].Value.EndOffset + len(all[i].Value.AfterExtra)
		return splice{start: at, end: at + 1}
	}
	trailing := len(all) > 0 && all[len(all)-1].Value.AfterExtra != nil
	lastKept := -1
	for i, member := range all {
		if nameOf(member) != name {
			lastKept = i
			continue
		}
		cut := splice{start: member.Name.StartOffset, end: member.Value.EndOffset}
		if i < len(all)-1 || trailing {
			cut.end, cut.with = commaOf(i).end, string(member.Value.AfterExtra)
		}
		start, end := lineStart(f.text, cut.start), lineEnd(f.text, cut.end)
		if isBlank(f.text[start:cut.start]) && isBlank(f.text[cut.end:end]) && isBlank([]byte(cut.with)) {
			cut = splice{start: start, end: end}
		}
		cuts = append(cuts, cut)
	}
	if lastKept >= 0 && lastKept < len(all)-1 && !trailing {
		cuts = append(cuts, commaOf(lastKept))
	}
	if lastKept < 0 && len(cuts) == 1 && isBlank(all[0].Name.BeforeExtra) && isBlank(f.text[cuts[0].end:object.EndOffset-1]) && cuts[0].with == "" {
		return []splice{{start: object.StartOffset + 1, end: object.EndOffset - 1}} // back to {}
	}
	return cuts
}

// margin returns the indentation of the line that holds at, and whether at is
// the first thing on it.
func (f *File) margin(at int) (margin string, starts bool) {
	before := f.text[lineStart(f.text, at):at]
	rest := bytes.TrimLeft(before, " \t")
	return string(before[:len(before)-len(rest)]), len(rest) == 0
}

func (f *File) indentUnit() string {
	var unit string
	if top := members(&f.root); len(top) > 0 {
		unit, _ = f.margin(top[0].Name.StartOffset)
	}
	return cmp.Or(unit, "  ")
}

// indented lays out valid JSON whose first line follows other text at margin.
func (f *File) indented(compact jsontext.Value, margin string) string {
	laid := compact.Clone()
	_ = laid.Indent(jsontext.WithIndent(f.indentUnit()), jsontext.WithIndentPrefix(margin))
	return string(laid)
}
