package place

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// tidy gives typed text plain punctuation and single spaces.
func tidy(text string) string {
	text = strings.Map(func(r rune) rune {
		switch r {
		case '−', '–', '—':
			return '-'
		case '′', '’', '‘':
			return '\''
		case '″', '”', '“':
			return '"'
		case 'º', '˚':
			return '°'
		case '、', '،':
			return ','
		case '\ufeff', '\u200b', '\u200e', '\u200f':
			return -1
		}
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return strings.Join(strings.Fields(norm.NFKC.String(text)), " ")
}

// fold returns text as it is compared: lower-case words with no accents or punctuation.
func fold(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '.' || r == '\'' || r == '’' || unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(text))
	return strings.Join(strings.Fields(text), " ")
}

// promote moves the item at i, if there is one, to the front.
func promote[T any](list []T, i int) {
	if i > 0 {
		item := list[i]
		copy(list[1:], list[:i])
		list[0] = item
	}
}

// isPostcode reports whether a name has a digit and no word of a real name.
func isPostcode(name string) bool {
	run := 0
	for _, r := range name {
		if run++; !unicode.IsLetter(r) {
			run = 0
		} else if run > 3 || r > unicode.MaxASCII {
			return false
		}
	}
	return strings.ContainsAny(name, "0123456789")
}
