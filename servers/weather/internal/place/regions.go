package place

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// abbreviations lists the short forms of regions that people write after a
// city, by country, folded.
var abbreviations = [][2]string{
	{"US", `al alabama,ak alaska,az arizona,ar arkansas,ca california,co colorado,ct connecticut,de delaware,
		dc district of columbia,dc washington dc,fl florida,ga georgia,hi hawaii,id idaho,il illinois,in indiana,ia iowa,
		ks kansas,ky kentucky,la louisiana,me maine,md maryland,ma massachusetts,mi michigan,mn minnesota,ms mississippi,
		mo missouri,mt montana,ne nebraska,nv nevada,nh new hampshire,nj new jersey,nm new mexico,ny new york,
		nc north carolina,nd north dakota,oh ohio,ok oklahoma,or oregon,pa pennsylvania,ri rhode island,sc south carolina,
		sd south dakota,tn tennessee,tx texas,ut utah,vt vermont,va virginia,wa washington,wv west virginia,wi wisconsin,
		wy wyoming,calif california,mass massachusetts,fla florida`},
	{"CA", `ab alberta,bc british columbia,mb manitoba,nb new brunswick,nl newfoundland and labrador,ns nova scotia,
		nt northwest territories,nu nunavut,on ontario,pe prince edward island,pei prince edward island,qc quebec,
		sk saskatchewan,yt yukon`},
	{"AU", `act australian capital territory,nsw new south wales,nt northern territory,qld queensland,sa south australia,
		tas tasmania,vic victoria,wa western australia`},
	{"BR", `ac acre,al alagoas,ap amapa,am amazonas,ba bahia,ce ceara,df federal district,df distrito federal,
		es espirito santo,go goias,ma maranhao,mt mato grosso,ms mato grosso do sul,mg minas gerais,pa para,pb paraiba,
		pr parana,pe pernambuco,pi piaui,rj rio de janeiro,rn rio grande do norte,rs rio grande do sul,ro rondonia,
		rr roraima,sc santa catarina,sp sao paulo,se sergipe,to tocantins`},
}

// shortForms maps a country code and a folded region to its abbreviations.
var shortForms = sync.OnceValue(func() map[[2]string][]string {
	forms := map[[2]string][]string{}
	for _, country := range abbreviations {
		for entry := range strings.SplitSeq(country[1], ",") {
			short, region, _ := strings.Cut(strings.TrimSpace(entry), " ")
			key := [2]string{country[0], region}
			forms[key] = append(forms[key], short)
		}
	}
	return forms
})

// isRegion reports whether r names a region with an abbreviation, and at most its country.
func (r reading) isRegion() bool {
	qualifier := strings.Join(r.qualifier, " ")
	return slices.ContainsFunc(abbreviations, func(country [2]string) bool {
		return shortForms()[[2]string{country[0], r.folded}] != nil &&
			(qualifier == "" || strings.EqualFold(qualifier, country[0]) || countryCodes()[qualifier] == country[0])
	})
}

// countryCodes maps the folded names of countries, in widely used languages
// and in their own, to their codes.
var countryCodes = sync.OnceValue(func() map[string]string {
	codes := map[string]string{
		"america": "US", "united states of america": "US", "uk": "GB", "britain": "GB", "great britain": "GB",
		"uae": "AE", "holland": "NL", "the netherlands": "NL", "korea": "KR", "czech republic": "CZ",
		"turkey": "TR", "ivory coast": "CI", "burma": "MM", "hong kong": "HK",
	}
	var namers []display.Namer
	for tag := range strings.FieldsSeq("en es fr de pt it ru zh ja") {
		namers = append(namers, display.Regions(language.Make(tag)))
	}
	for i := range 26 * 26 {
		code := string([]byte{byte('A' + i/26), byte('A' + i%26)})
		region, err := language.ParseRegion(code)
		if err != nil || !region.IsCountry() || region.Canonicalize() != region {
			continue
		}
		names := []string{region.ISO3()}
		for _, namer := range append(namers, display.Regions(language.Make(spokenIn(region)))) {
			if namer != nil {
				names = append(names, namer.Name(region))
			}
		}
		for _, name := range names {
			if name = fold(name); name != "" && codes[name] == "" {
				codes[name] = code
			}
		}
	}
	return codes
})

// spokenIn returns the code of a country's main language.
func spokenIn(country language.Region) string {
	tag, _ := language.Compose(country) // "und-DE", whose likeliest language is German
	base, _ := tag.Base()
	return base.String()
}

// countryIn returns the code of the country that a qualifier ends with, or "".
func countryIn(qualifier []string) string {
	if len(qualifier) == 0 {
		return ""
	}
	for i := range qualifier {
		if code := countryCodes()[strings.Join(qualifier[i:], " ")]; code != "" {
			return code
		}
	}
	if last := qualifier[len(qualifier)-1]; len(last) == 2 {
		if region, err := language.ParseRegion(last); err == nil && region.IsCountry() {
			return region.String()
		}
	}
	return ""
}
