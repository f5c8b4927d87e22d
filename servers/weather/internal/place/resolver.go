package place

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jellydator/ttlcache/v3"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// MaxLength bounds a location, in characters.
	MaxLength = 200
	// A namesake is a rival if it has at least this share of the chosen place's people.
	rivalShare = 100
	// A town of bigTown people is meant before a region of the same name, and
	// one of smallTown before a city whose name only begins with its own.
	bigTown, smallTown = 100_000, 1000
	// No further reading of a location is tried after maxSearches.
	maxSearches = 30
	// Matching is slow beside a cached answer, so its results are remembered.
	remembered    = 256
	rememberedFor = time.Hour
)

// A Search is one question to a geocoder. CountryCode is optional.
type Search struct{ Name, Language, CountryCode string }

// A Geocoder returns the places whose names begin with a search's, most
// relevant first, and when it learnt of them. The result must not be changed.
type Geocoder func(context.Context, Search) (places []*Place, fetched time.Time, err error)

// A Match is what a location can mean.
type Match struct {
	// Places has the chosen one first, and is never empty.
	Places []*Place
	// Rivals are the other places that the same words may well have meant.
	Rivals []*Place
	// Fetched is zero for coordinates.
	Fetched time.Time
}

// A Resolver finds places.
type Resolver struct {
	geocode  Geocoder
	language string
	recent   *ttlcache.Cache[string, Match]
}

// NewResolver returns a resolver that names places in a language where it can.
func NewResolver(geocode Geocoder, language string) *Resolver {
	return &Resolver{geocode, language, ttlcache.New(
		ttlcache.WithCapacity[string, Match](remembered),
		ttlcache.WithTTL[string, Match](rememberedFor),
		ttlcache.WithDisableTouchOnHit[string, Match](),
	)}
}

// Find reads a name, a postcode or coordinates. It never ignores a word: a
// region or country that no place of that name is in is an error.
func (r *Resolver) Find(ctx context.Context, location string) (Match, error) {
	if item := r.recent.Get(location); item != nil {
		return item.Value(), nil
	}
	if utf8.RuneCountInString(location) > MaxLength {
		return Match{}, fault.TooLarge.Errorf("a location has at most %d characters", MaxLength).Hint("Give a town and its country")
	}
	text := tidy(location)
	point, err := parseCoordinates(text)
	if err != nil {
		return Match{}, err
	}
	if point != nil {
		return Match{Places: []*Place{point}}, nil
	}
	if fold(text) == "" {
		return Match{}, fault.InvalidArgument.Errorf("%q names no place", location).Hint("Give a name, a postcode or lat,lon")
	}
	ways := readings(text)
	match, err := (&lookup{Resolver: r}).find(ctx, text, ways)
	// The geocoder has no states, and would answer "Texas" with a hamlet of that name.
	if slices.ContainsFunc(ways, reading.isRegion) && (errors.Is(err, fault.NotFound) || err == nil && match.Places[0].Population < bigTown) {
		return Match{}, fault.NotFound.Errorf("%q is a region, with weather of many kinds", text).
			Hint("Name a town in it; for a town of that name, add the region that it is in")
	}
	if err == nil {
		r.recent.Set(location, match, ttlcache.DefaultTTL)
	}
	return match, err
}

// A lookup is the searches for one location.
type lookup struct {
	*Resolver
	fetched  time.Time
	searches int
	// elsewhere are places that have the name but not the qualifier.
	elsewhere []*Place
}

func (l *lookup) find(ctx context.Context, text string, ways []reading) (Match, error) {
	for _, r := range ways {
		best, err := l.inAnyLanguage(ctx, r)
		if err != nil {
			return Match{}, err
		}
		if best != nil {
			return Match{best, rivals(best, r), l.fetched}, nil
		}
		if l.searches >= maxSearches {
			break
		}
	}
	missing := fault.NotFound.Errorf("no place matches %q", text)
	if len(l.elsewhere) == 0 {
		return Match{}, missing.Hint("Check the spelling, letters such as ø included, or give the English name, the nearest town or lat,lon")
	}
	var labels []string
	for _, p := range l.elsewhere[:min(len(l.elsewhere), 5)] {
		labels = append(labels, p.Label())
	}
	return Match{}, missing.Hint("Check the spelling, or use lat,lon or one of: %s", strings.Join(labels, "; "))
}

// inAnyLanguage goes on to the next language while it has only a doubtful
// place, which may be a city's namesake in the wrong one.
func (l *lookup) inAnyLanguage(ctx context.Context, r reading) (best []*Place, err error) {
	weight := func(places []*Place) int {
		switch {
		case len(places) == 0:
			return -2
		case r.stopsShort(places[0]):
			return -1
		}
		return places[0].Population
	}
	for _, language := range r.languages(l.language) {
		places, err := l.try(ctx, r, language)
		if err != nil {
			return nil, err
		}
		if weight(places) > weight(best) {
			best = places
		}
		if people := weight(best); people >= bigTown || people > 0 && (r.names(best[0]) || isPostcode(r.name)) {
			break
		}
	}
	return best, nil
}

// try matches the qualifier here, since the geocoder's own support for one
// varies. Only a place beyond the first page of results needs the geocoder's.
func (l *lookup) try(ctx context.Context, r reading, language string) ([]*Place, error) {
	all, err := l.search(ctx, Search{Name: r.name, Language: language})
	places := r.filter(all)
	if err != nil || len(places) > 0 || len(all) == 0 || len(r.qualifier) == 0 {
		return places, err
	}
	if l.elsewhere == nil {
		l.elsewhere = r.in("").filter(all)
	}
	if country := countryIn(r.qualifier); country != "" {
		found, err := l.search(ctx, Search{r.name, language, country})
		if places = r.filter(found); err != nil || len(places) > 0 {
			return places, err
		}
	}
	first, others, _ := strings.Cut(r.rest, ",") // the geocoder reads one qualifier
	found, err := l.search(ctx, Search{Name: r.name + ", " + first, Language: language})
	if slices.EqualFunc(found, all, func(a, b *Place) bool { return a.ID == b.ID }) {
		return nil, err // it ignored the qualifier
	}
	return r.in(others).filter(found), err
}

func (l *lookup) search(ctx context.Context, s Search) ([]*Place, error) {
	places, fetched, err := l.geocode(ctx, s)
	l.fetched, l.searches = fetched, l.searches+1
	if err != nil || !isTwoHan(s.Name) {
		return places, err
	}
	s.Name += "市"
	cities, _, err := l.geocode(ctx, s)
	places = slices.Concat(cities, slices.DeleteFunc(slices.Clone(places), func(p *Place) bool {
		return slices.ContainsFunc(cities, func(city *Place) bool { return city.ID == p.ID })
	}))
	slices.SortStableFunc(places, func(a, b *Place) int { return b.Population - a.Population })
	return places, err
}

func rivals(places []*Place, r reading) (rivals []*Place) {
	chosen := places[0]
	for _, p := range places[1:] {
		namesake := p.Name == chosen.Name || r.names(p)
		if p.hasPostcode(r.folded) || namesake && p.Population >= chosen.Population/rivalShare {
			rivals = append(rivals, p)
		}
	}
	return rivals
}
