package place

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// anglesPattern matches two angles, each as sign, degrees, minutes, seconds
// and hemisphere, with their separator between them.
var anglesPattern = sync.OnceValue(func() *regexp.Regexp {
	const number = `(\d+(?:\.\d*)?|\.\d+)`
	const angle = `([-+]?)` + number + `(?: ?°(?: ?` + number + ` ?'(?: ?` + number + ` ?(?:"|''))?)?)?(?: ?([NSEW]))?`
	return regexp.MustCompile(`^` + angle + `( ?[,;/] ?| )` + angle + `$`)
})

// A rewrite brings another way to write a pair into the form of [anglesPattern].
type rewrite struct {
	from *regexp.Regexp
	to   string
}

var rewrites = sync.OnceValue(func() []rewrite {
	return []rewrite{
		{regexp.MustCompile(`^LAT(?:ITUDE)?[:= ]*([^L]+?)[,; ]*L(?:ONGITUDE|ONG|ON|NG)[:= ]*([^L]+)$`), "$1; $2"},
		{regexp.MustCompile(`^([NS]) ?(\d[^EW]*?)[,; ]+([EW]) ?(\d.*)$`), "$2$1; $4$3"},                               // N48.85 E2.35
		{regexp.MustCompile(`^([-+]?\d+),(\d+[^,; ]*(?: [NS])?)(?: ?; ?|,? )([-+]?\d+),(\d+[^,;]*)$`), "$1.$2,$3.$4"}, // 48,85; 2,35
	}
})

// parseCoordinates reads tidied text as a point. It returns nil and no error
// for text that is something else.
func parseCoordinates(text string) (*Place, error) {
	text = strings.TrimPrefix(strings.ToUpper(strings.Trim(text, "()[] ")), "GEO:")
	if strings.IndexAny(text, "+-.0123456789LNS") != 0 || !strings.ContainsAny(text, "0123456789") {
		return nil, nil
	}
	latitude, longitude, ok := plainPair(text)
	if !ok {
		if latitude, longitude, ok = anglePair(text); !ok {
			return nil, nil
		}
	}
	if math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180 {
		return &Place{Latitude: latitude, Longitude: longitude}, nil
	}
	return nil, fault.InvalidArgument.Errorf("%s is not on the map", text).
		Hint("Give latitude (-90 to 90), then longitude (-180 to 180), as in 48.85,2.35")
}

// plainPair reads the usual form without the cost of a pattern.
func plainPair(text string) (latitude, longitude float64, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	latitude, err1 := strconv.ParseFloat(strings.TrimSpace(first), 64)
	longitude, err2 := strconv.ParseFloat(strings.TrimSpace(second), 64)
	return latitude, longitude, err1 == nil && err2 == nil
}

func anglePair(text string) (latitude, longitude float64, ok bool) {
	for _, r := range rewrites() {
		text = r.from.ReplaceAllString(text, r.to)
	}
	m := anglesPattern().FindStringSubmatch(text)
	// Two whole numbers with a space between are a postcode, such as "114 55".
	if m == nil || m[6] == " " && !strings.ContainsAny(text, ".°NS+-") {
		return 0, 0, false
	}
	first, second := m[1:6], m[7:]
	if strings.ContainsAny(first[4], "EW") || strings.ContainsAny(second[4], "NS") {
		first, second = second, first
	}
	return angle(first, "N", "S"), angle(second, "E", "W"), true
}

// angle returns NaN for parts that contradict each other.
func angle(parts []string, positive, negative string) float64 {
	sign, hemisphere := parts[0], parts[4]
	var degrees float64
	for i, divisor := range []float64{1, 60, 3600} {
		value, _ := strconv.ParseFloat(parts[1+i], 64) // an absent part is 0
		if i > 0 && value >= 60 {
			return math.NaN()
		}
		degrees += value / divisor
	}
	switch {
	case hemisphere == negative, hemisphere == "" && sign == "-":
		return -degrees
	case hemisphere == "", hemisphere == positive && sign != "-":
		return degrees
	}
	return math.NaN()
}
