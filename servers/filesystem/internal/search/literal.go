package search

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxChoices is how many literals are worth a pass over the text each.
const maxChoices = 12

// A literal is text that a match must hold. If folds is set, its ASCII letters
// are in lower case and match either.
type literal struct {
	text  string
	folds bool
}

// A choice is literals of which a match holds at least one.
type choice []literal

// required returns what every match of a pattern holds.
func required(re *syntax.Regexp) (needs []choice) {
	switch re.Op {
	case syntax.OpLiteral:
		return requiredOfLiteral(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpRepeat:
		if re.Min == 0 {
			return nil
		}
		fallthrough
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			needs = append(needs, required(sub)...)
		}
	case syntax.OpAlternate:
		var anyOf choice
		for _, sub := range re.Sub {
			one := best(required(sub))
			if anyOf = append(anyOf, one...); one == nil || len(anyOf) > maxChoices {
				return nil
			}
		}
		return []choice{anyOf}
	default:
	}
	return needs
}

// requiredOfLiteral splits a literal where bytes cannot stand for it: at line
// endings, which vary, and at letters outside ASCII that have another case.
func requiredOfLiteral(runes []rune, folds bool) (needs []choice) {
	var run []byte
	endRun := func() {
		if len(run) > 0 {
			needs, run = append(needs, choice{{string(run), folds}}), nil
		}
	}
	for i, r := range runes {
		switch cases := casesOf(r, folds); {
		case r == '\n' || r == '\r' || r == utf8.RuneError:
			endRun()
		case folds && r < utf8.RuneSelf:
			run = append(run, lower(byte(r)))
		case len(cases) == 1:
			run = utf8.AppendRune(run, r)
		default:
			endRun()
			if i+1 < len(runes) && unicode.IsLetter(runes[i+1]) {
				var pairs choice
				for _, first := range cases {
					for _, second := range casesOf(runes[i+1], true) {
						pairs = append(pairs, literal{text: string([]rune{first, second})})
					}
				}
				needs = append(needs, pairs)
			}
		}
	}
	endRun()
	return needs
}

func casesOf(r rune, folds bool) []rune {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); folds && other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	return cases
}

// best returns the choice that is likely to rule out the most lines, or nil.
func best(needs []choice) choice {
	if len(needs) == 0 {
		return nil
	}
	score := func(c choice) int {
		return slices.MinFunc(c, func(a, b literal) int { return a.worth() - b.worth() }).worth() - len(c)
	}
	return slices.MaxFunc(needs, func(a, b choice) int { return score(a) - score(b) })
}

// worth grows with a literal's length, and with the rarity of its rarest byte.
func (l literal) worth() int {
	const longEnough = 12
	rarest := 0
	for i := range len(l.text) {
		rarest = max(rarest, rarity(l.text[i]))
	}
	return min(len(l.text), longEnough)*4 + rarest/2
}

func lower(b byte) byte {
	if b-'A' < 26 {
		return b + 'a' - 'A'
	}
	return b
}

// commonBytes are those of source code and prose, roughly the commonest first.
const commonBytes = " etarnis\tol\n0c,dup.f()hm/g_=b1v\"x:y2SATwECIR{}-kDOPMLNF346V8*B5[]U97GH&W;'qz!<>XjK+Y\\%Z|QJ#`"

func rarity(b byte) int {
	if i := strings.IndexByte(commonBytes, b); i >= 0 {
		return i
	} else if b >= 0xc0 { // begins most letters of its script
		return 0
	}
	return len(commonBytes) / 2
}

// A needle finds a literal by its rarest byte, which vector instructions seek
// far faster than anything can seek a string.
type needle struct {
	literal
	rare byte
	// rareAt is that byte's position, and nextAt that of the next rarest.
	rareAt, nextAt int
}

func (l literal) needles() []needle {
	order := make([]int, len(l.text))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rarity(l.text[b]) - rarity(l.text[a]) })
	n := needle{literal: l, rare: l.text[order[0]], rareAt: order[0], nextAt: order[min(1, len(order)-1)]}
	if capital := n; l.folds && n.rare-'a' < 26 {
		capital.rare -= 'a' - 'A'
		return []needle{n, capital}
	}
	return []needle{n}
}

// find returns the literal's first position at or after from, or len(data).
func (n *needle) find(data []byte, from int) int {
	const caseBit = 'a' - 'A'
	last, next := len(data)-len(n.text), n.text[n.nextAt]|caseBit
	for at := from; at <= last; at++ {
		i := bytes.IndexByte(data[at+n.rareAt:last+n.rareAt+1], n.rare)
		if i < 0 {
			break
		}
		if at += i; data[at+n.nextAt]|caseBit == next && n.equals(data[at:at+len(n.text)]) {
			return at
		}
	}
	return len(data)
}

func (l *literal) equals(data []byte) bool {
	if !l.folds {
		return string(data) == l.text
	}
	for i, b := range data {
		if lower(b) != l.text[i] {
			return false
		}
	}
	return true
}
