package place

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// dominance is how many times larger a place must be to be chosen over one
// that fits the text better: "Bombay" is Mumbai, not Bombay in New York.
const dominance = 10

// A reading is one way to split a location into a name and the words after it.
type reading struct {
	name, folded string
	// rest is what follows the name as typed, and qualifier its folded words.
	rest      string
	qualifier []string
}

// maxPeeled is how many last words are tried as a qualifier in text with no comma.
const maxPeeled = 4

// readings returns the ways to read tidied text, likeliest first.
func readings(text string) (all []reading) {
	add := func(name, rest string) {
		name = strings.Trim(name, ` "`)
		if zip, plus4, _ := strings.Cut(name, "-"); len(zip) == 5 && len(plus4) == 4 && strings.Trim(zip+plus4, "0123456789") == "" {
			name = zip
		}
		if name != "" {
			all = append(all, reading{name, fold(name), strings.Trim(rest, " ,"), strings.Fields(fold(rest))})
		}
	}
	head, rest, qualified := strings.Cut(strings.NewReplacer("(", ",", ")", "").Replace(text), ",")
	add(head, rest)
	words := strings.Fields(head)
	peeled := maxPeeled
	if qualified {
		peeled = 1 // as in "75001 Paris, France"
	}
	for n := len(words) - 1; n >= max(1, len(words)-peeled); n-- {
		add(strings.Join(words[:n], " "), strings.Join(words[n:], " ")+","+rest)
	}
	for _, r := range all {
		for _, name := range respellings(r.name) {
			add(name, r.rest)
		}
	}
	return all
}

// in returns the reading with another qualifier.
func (r reading) in(qualifier string) reading {
	r.rest, r.qualifier = qualifier, strings.Fields(fold(qualifier))
	return r
}

// names reports whether the name is all of p's.
func (r reading) names(p *Place) bool {
	return strings.EqualFold(p.Name, r.name) || fold(p.Name) == r.folded
}

// stopsShort reports whether the name ends within a word of p's, as Kos does in Kostroma.
func (r reading) stopsShort(p *Place) bool {
	rest, ok := strings.CutPrefix(fold(p.Name), r.folded)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && unicode.IsLower(next)
}

// filter returns the places that fit the reading, best first.
func (r reading) filter(places []*Place) []*Place {
	postcode := isPostcode(r.name)
	// A postcode may be followed by its town.
	town := func(p *Place) string {
		if postcode {
			return p.Name
		}
		return ""
	}
	places = slices.DeleteFunc(slices.Clone(places), func(p *Place) bool {
		// The geocoder matches by prefix, but 1000 is not 10001.
		return postcode && !p.hasPostcode(r.folded) && !r.names(p) || !p.within(r.qualifier, p.CountryCode, town(p))
	})
	// The geocoder ranks by size, but a town's whole name is not the start of a city's.
	if len(places) > 0 && r.stopsShort(places[0]) && slices.ContainsFunc(places, func(p *Place) bool { return p.Population >= smallTown && r.names(p) }) {
		promote(places, slices.IndexFunc(places, func(p *Place) bool { return !r.stopsShort(p) }))
	}
	prefer(places, r.names)
	// "Richmond, CA" is in California before it is in Canada.
	prefer(places, func(p *Place) bool { return len(r.qualifier) > 0 && r.names(p) && p.within(r.qualifier) })
	return places
}

// prefer moves the first place that fits to the front, unless the one there dominates it.
func prefer(places []*Place, fits func(*Place) bool) {
	if i := slices.IndexFunc(places, fits); i > 0 && places[i].Population >= places[0].Population/dominance {
		promote(places, i)
	}
}

// within reports whether every word is part of a name of where p lies, or of also.
func (p *Place) within(words []string, also ...string) bool {
	if len(words) == 0 {
		return true
	}
	names := slices.Clone(shortForms()[[2]string{p.CountryCode, fold(p.Region)}])
	for _, area := range append(also, p.Country, p.Region, p.District, p.Admin3, p.Admin4) {
		area = fold(area)
		names = append(names, area, bareArea(area))
	}
	// covered[i] says that the first i words are accounted for.
	covered := make([]bool, len(words)+1)
	covered[0] = true
	for end := 1; end <= len(words); end++ {
		for start := 0; start < end && !covered[end]; start++ {
			if covered[start] {
				phrase := strings.Join(words[start:end], " ")
				covered[end] = slices.Contains(names, phrase) || p.hasPostcode(phrase) || p.inCountry(phrase)
			}
		}
	}
	return covered[len(words)]
}

func (p *Place) inCountry(name string) bool {
	return p.CountryCode != "" && countryCodes()[name] == p.CountryCode
}

// bareArea drops the kind from a folded name such as "lamar county".
func bareArea(area string) string {
	for _, kind := range []string{"county", "province", "prefecture", "district", "region", "state", "oblast"} {
		area = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(area, " "+kind), kind+" of "), kind+" ")
	}
	return strings.TrimRight(area, "省市県")
}

func (p *Place) hasPostcode(folded string) bool {
	if !isPostcode(folded) {
		return false
	}
	folded = strings.ReplaceAll(folded, " ", "")
	return slices.ContainsFunc(p.Postcodes, func(code string) bool { return strings.ReplaceAll(fold(code), " ", "") == folded })
}
