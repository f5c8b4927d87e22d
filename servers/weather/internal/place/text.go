package place

import (
	"slices"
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

// scripts gives the languages to search a name in, since the geocoder finds a
// name in another script only under a language that uses it. Kana precede Han,
// which Japanese names mix them with.
var scripts = []struct {
	letters   *unicode.RangeTable
	languages string
}{
	{unicode.Hiragana, "ja"},
	{unicode.Katakana, "ja"},
	{unicode.Han, "zh ja"},
	{unicode.Hangul, "ko"},
	{unicode.Cyrillic, "ru uk bg sr"},
	{unicode.Arabic, "ar fa ur"},
	{unicode.Hebrew, "he"},
	{unicode.Greek, "el"},
	{unicode.Thai, "th"},
	{unicode.Devanagari, "hi mr ne"},
	{unicode.Bengali, "bn"},
	{unicode.Tamil, "ta"},
	{unicode.Telugu, "te"},
	{unicode.Kannada, "kn"},
	{unicode.Malayalam, "ml"},
	{unicode.Gujarati, "gu"},
	{unicode.Gurmukhi, "pa"},
	{unicode.Sinhala, "si"},
	{unicode.Georgian, "ka"},
	{unicode.Armenian, "hy"},
	{unicode.Ethiopic, "am"},
	{unicode.Khmer, "km"},
	{unicode.Lao, "lo"},
	{unicode.Myanmar, "my"},
}

// languagesFor returns the languages to search a name in, likeliest first.
func languagesFor(name, preferred string) []string {
	for _, script := range scripts {
		if !strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(script.letters, r) }) {
			continue
		}
		languages := strings.Fields(script.languages)
		promote(languages, slices.Index(languages, preferred))
		return languages
	}
	return slices.Compact([]string{preferred, "en"})
}

// promote moves the item at i, if there is one, to the front.
func promote[T any](list []T, i int) {
	if i > 0 {
		item := list[i]
		copy(list[1:], list[:i])
		list[0] = item
	}
}

// isTwoHan reports whether name is like 北京. The geocoder matches two
// characters exactly, and stores most such cities with 市 after them.
func isTwoHan(name string) bool {
	letters := []rune(name)
	return len(letters) == 2 && unicode.Is(unicode.Han, letters[0]) && unicode.Is(unicode.Han, letters[1])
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
