package place

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"
)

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

// ownNames are large places as their own people name them, folded, after their
// language. In English the geocoder answers Roma with Romania, and Warszawa
// with a district in Ohio.
var ownNames = [][2]string{
	{"it", "roma,milano,napoli,torino,firenze,venezia,genova,padova,mantova,siracusa,sicilia,sardegna"},
	{"de", "wien,munchen,koln,nurnberg,hannover,braunschweig,luzern"},
	{"nl", "antwerpen,brussel,brugge,gent,den haag"},
	{"es", "sevilla,ciudad de mexico,la habana"},
	{"fr", "bruxelles,geneve,corse"},
	{"cs", "praha,plzen"},
	{"pt", "lisboa"},
	{"pl", "warszawa"},
	{"da", "københavn"},
	{"sv", "goteborg"},
	{"ro", "bucuresti"},
	{"hr", "beograd"},
}

// languages returns the languages to search the name in, likeliest first.
func (r reading) languages(preferred string) (all []string) {
	for _, script := range scripts {
		if strings.ContainsFunc(r.name, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(script.letters, r) }) {
			all = strings.Fields(script.languages)
			promote(all, slices.Index(all, preferred))
			return all
		}
	}
	add := func(code string) {
		if !slices.Contains(all, code) {
			all = append(all, code)
		}
	}
	for _, own := range ownNames {
		if slices.Contains(strings.Split(own[1], ","), r.folded) {
			add(own[0])
		}
	}
	add(preferred)
	add("en")
	if country := countryIn(r.qualifier); country != "" {
		add(spokenIn(language.MustParseRegion(country)))
	}
	return all
}

// firstWords are the ways to write the first word of many names.
var firstWords = [][]string{{"saint", "st", "st."}, {"sainte", "ste", "ste."}, {"mount", "mt", "mt."}, {"fort", "ft", "ft."}}

// respellings returns the other ways to write a name, which the geocoder tells
// apart: "St Tropez" is "Saint-Tropez" there.
func respellings(name string) []string {
	name = strings.ToLower(name)
	words := strings.Fields(strings.ReplaceAll(name, "-", " "))
	if len(words) < 2 {
		return nil
	}
	var all []string
	for _, forms := range firstWords {
		if slices.Contains(forms, words[0]) {
			for _, form := range forms {
				all = append(all, form+" "+strings.Join(words[1:], " "))
			}
			words[0] = forms[0]
		}
	}
	if all == nil {
		all = []string{strings.Join(words, " ")}
	}
	return slices.DeleteFunc(append(all, strings.Join(words, "-")), func(other string) bool { return other == name })
}

// isTwoHan reports whether name is like 北京. The geocoder matches two
// characters exactly, and stores most such cities with 市 after them.
func isTwoHan(name string) bool {
	letters := []rune(name)
	return len(letters) == 2 && unicode.Is(unicode.Han, letters[0]) && unicode.Is(unicode.Han, letters[1])
}
