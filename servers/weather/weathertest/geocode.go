package weathertest

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A town is one of the geocoder's results. Empty fields are left out, as there.
type town struct {
	ID          int      `json:"id"`
	Name        string   `json:"name"`
	Feature     string   `json:"feature_code"`
	Region      string   `json:"admin1,omitzero"`
	Country     string   `json:"country,omitzero"`
	CountryCode string   `json:"country_code"`
	Latitude    float64  `json:"latitude,omitzero"`
	Longitude   float64  `json:"longitude,omitzero"`
	Zone        string   `json:"timezone,omitzero"`
	Population  int      `json:"population,omitzero"`
	Postcodes   []string `json:"postcodes,omitzero"`
	coastal     bool
	// names are other names, by language; those under "" are found in any.
	names map[string]string
}

// gazetteer is in the geocoder's order of relevance, and its figures are
// approximate. The last column holds postcodes, names by language, "coast" and "country".
const gazetteer = `Paris|Île-de-France|France|FR|48.85341|2.3488|Europe/Paris|2138551|75001
Paris|Texas|United States|US|33.66094|-95.55551|America/Chicago|24782|75460
Addison|Texas|United States|US|32.96179|-96.82917|America/Chicago|15518|75001
New York|New York|United States|US|40.71427|-74.00597|America/New_York|8804190|10001,=NYC,coast
White Plains|Maryland|United States|US|38.5904|-76.94025|America/New_York|3560|
White Plains|New York|United States|US|41.03399|-73.76291|America/New_York|58459|10601
Chicago|Illinois|United States|US|41.85003|-87.65005|America/Chicago|2720546|60601
Miami|Florida|United States|US|25.77427|-80.19366|America/New_York|441003|33101,coast
Springfield|Missouri|United States|US|37.21533|-93.29824|America/Chicago|170188|
Springfield|Illinois|United States|US|39.80172|-89.64371|America/Chicago|114394|
Springfield|Massachusetts|United States|US|42.10148|-72.58981|America/New_York|154341|
Jackson|Minnesota|United States|US|43.62079|-94.9886|America/Chicago|3234|=Springfield
Springfield|Minnesota|United States|US|44.23885|-94.97582|America/Chicago|2152|
Richmond|British Columbia|Canada|CA|49.17003|-123.13683|America/Vancouver|209937|
Richmond|California|United States|US|37.93576|-122.34775|America/Los_Angeles|109708|
Toronto|Ontario|Canada|CA|43.70643|-79.39864|America/Toronto|2794356|
Toronto|Ohio|United States|US|40.46423|-80.60091|America/New_York|4882|
Halifax|Nova Scotia|Canada|CA|44.64269|-63.57688|America/Halifax|439819|coast
London|England|United Kingdom|GB|51.50853|-0.12574|Europe/London|8961989|
London|Ontario|Canada|CA|42.98339|-81.23304|America/Toronto|346765|
London|California|United States|US|36.47606|-119.44318|America/Los_Angeles|1869|
Berlin|Land Berlin|Germany|DE|52.52437|13.41053|Europe/Berlin|3426354|10115
Munich|Bavaria|Germany|DE|48.13743|11.57549|Europe/Berlin|1260391|=München,de=München
Romania||Romania|RO|46|25||19020271|country
Canada||Canada|CA|60.10867|-113.64258||37058856|country
Rome|Lazio|Italy|IT|41.89193|12.51133|Europe/Rome|2318895|it=Roma
Warsaw|Mazovia|Poland|PL|52.22977|21.01178|Europe/Warsaw|1702139|pl=Warszawa
Warszawa|Ohio|United States|US|41.45|-81.64|America/New_York|5000|
Ostend|Flanders|Belgium|BE|51.21551|2.927|Europe/Brussels|69011|nl=Oostende,coast
Kostroma|Kostroma|Russia|RU|57.76647|40.92686|Europe/Moscow|277656|
Kos|South Aegean|Greece|GR|36.89333|27.28889|Europe/Athens|19244|coast
Saint-Tropez|Provence|France|FR|43.26764|6.64049|Europe/Paris|5737|coast
St. Louis|Missouri|United States|US|38.62727|-90.19789|America/Chicago|315685|
Texas|Maryland|United States|US|39.46|-76.64|America/New_York|0|
Roma|Texas|United States|US|26.40523|-99.01581|America/Chicago|10223|
Stockholm|Stockholm|Sweden|SE|59.32938|18.06871|Europe/Stockholm|1515017|114 55,coast
Longyearbyen|Svalbard||SJ|78.22334|15.64689|Arctic/Longyearbyen|2060|coast
Moscow|Moscow|Russia|RU|55.75222|37.61556|Europe/Moscow|10381222|ru=Москва
Cairo|Cairo|Egypt|EG|30.06263|31.24967|Africa/Cairo|9606916|ar=القاهرة
Mumbai|Maharashtra|India|IN|19.07283|72.88261|Asia/Kolkata|12691836|hi=मुंबई,coast
Beijing|Chongqing|China|CN|30.72608|108.67483|Asia/Shanghai|0|zh=北京
Beijing|Beijing|China|CN|39.9075|116.39723|Asia/Shanghai|18960744|zh=北京市
Tokyo|Tokyo|Japan|JP|35.6895|139.69171|Asia/Tokyo|9733276|ja=東京,coast
Seoul|Seoul|South Korea|KR|37.566|126.9784|Asia/Seoul|10349312|ko=서울특별시
Sydney|New South Wales|Australia|AU|-33.86785|151.20732|Australia/Sydney|5231147|coast
São Paulo|São Paulo|Brazil|BR|-23.5475|-46.63611|America/Sao_Paulo|12400232|
Santiago|Santiago Metropolitan|Chile|CL|-33.45694|-70.64827|America/Santiago|4837295|`

var towns = func() (towns []town) {
	for line := range strings.Lines(gazetteer) {
		f := strings.Split(strings.TrimSpace(line), "|")
		t := town{ID: len(towns) + 1, Name: f[0], Feature: "PPL", Region: f[1], Country: f[2], CountryCode: f[3], Zone: f[6], names: map[string]string{}}
		if _, err := fmt.Sscan(f[4]+" "+f[5]+" "+f[7], &t.Latitude, &t.Longitude, &t.Population); err != nil {
			panic(err)
		}
		for extra := range strings.SplitSeq(f[8], ",") {
			if language, name, ok := strings.Cut(extra, "="); ok {
				t.names[language] = name
			} else if extra == "coast" {
				t.coastal = true
			} else if extra == "country" {
				t.Feature = "PCLI"
			} else if extra != "" {
				t.Postcodes = append(t.Postcodes, extra)
			}
		}
		towns = append(towns, t)
	}
	return towns
}()

// townNear returns the nearest town within about 100 km. Anywhere else is open sea.
func townNear(latitude, longitude float64) (nearest *town) {
	least := 1.0
	for i, t := range towns {
		if distance := math.Hypot(t.Latitude-latitude, t.Longitude-longitude); distance < least && t.Zone != "" {
			least, nearest = distance, &towns[i]
		}
	}
	return nearest
}

// hamlets returns the places of a name that begins with "Hamlet", which are
// made up on demand: 150 of each, so that the last lie beyond any one reply.
func hamlets(name string) (found []town) {
	for i := range 150 {
		t := town{
			ID: 1000 + i, Name: name, Feature: "PPL", Region: fmt.Sprint("Shire ", i), Country: "France", CountryCode: "FR",
			Latitude: 44 + float64(i)/100, Longitude: 3, Zone: "Europe/Paris", Population: 500 - i,
		}
		if i == 149 {
			t.Country, t.CountryCode = "Belgium", "BE"
		}
		found = append(found, t)
	}
	return found
}

func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

// geocode takes one qualifier after a comma, a whole region or country, as
// the documentation describes. Words with no comma before them find nothing.
func geocode(query url.Values) response {
	count, err := strconv.Atoi(cmp.Or(query.Get("count"), "10"))
	if err != nil || count < 1 || count > 100 {
		return refusal(http.StatusBadRequest, "Parameter count must be between 1 and 100.")
	}
	if name := unknownParameter(query, "name", "count", "language", "countryCode", "format", "apikey"); name != "" || !query.Has("name") {
		return refusal(http.StatusBadRequest, "Unknown parameter %q, or no name", name)
	}
	typed, qualifier, _ := strings.Cut(query.Get("name"), ",")
	length, language := utf8.RuneCountInString(typed), cmp.Or(query.Get("language"), "en")
	typed, qualifier = plain(typed), plain(strings.TrimSpace(qualifier))
	candidates := towns
	if strings.HasPrefix(typed, "hamlet") && !strings.Contains(typed, " ") {
		candidates = hamlets("H" + typed[1:])
	}
	var reply struct {
		Results []town  `json:"results,omitzero"`
		Took    float64 `json:"generationtime_ms"`
	}
	for _, t := range candidates {
		named := slices.ContainsFunc(append([]string{t.Name, t.names[""], t.names[language]}, t.Postcodes...), func(name string) bool {
			return name != "" && (length == 2 && plain(name) == typed || length > 2 && strings.HasPrefix(plain(name), typed))
		})
		if named && len(reply.Results) < count && slices.Contains([]string{"", t.CountryCode}, query.Get("countryCode")) &&
			(qualifier == "" || qualifier == plain(t.Region) || qualifier == plain(t.Country)) {
			t.Name = cmp.Or(t.names[language], t.Name)
			reply.Results = append(reply.Results, t)
		}
	}
	body, _ := json.Marshal(reply) // plain fields only
	return response{http.StatusOK, body}
}
