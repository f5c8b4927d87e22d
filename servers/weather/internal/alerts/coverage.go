package alerts

import (
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
)

// nwsCountries are the United States and its territories.
var nwsCountries = []string{"US", "PR", "VI", "GU", "MP", "AS"}

// canadianZones are the time zones that lie in Canada, former names included.
var canadianZones = strings.Fields(`America/St_Johns America/Halifax America/Glace_Bay America/Moncton America/Goose_Bay
	America/Blanc-Sablon America/Toronto America/Montreal America/Nipigon America/Thunder_Bay America/Iqaluit
	America/Pangnirtung America/Atikokan America/Winnipeg America/Rainy_River America/Resolute America/Rankin_Inlet
	America/Regina America/Swift_Current America/Edmonton America/Cambridge_Bay America/Yellowknife America/Inuvik
	America/Creston America/Dawson_Creek America/Fort_Nelson America/Whitehorse America/Dawson America/Vancouver`)

type box struct{ south, north, west, east float64 }

func (b box) holds(p *place.Place) bool {
	return p.Latitude >= b.south && p.Latitude <= b.north && p.Longitude >= b.west && p.Longitude <= b.east
}

// The boxes can only rule a point out: each takes in other countries too.
var (
	canada = box{41, 84, -142, -52}
	served = []box{
		canada,
		{15, 75, -180, -60},    // the states and the Caribbean
		{50, 56, 170, 180},     // the western Aleutians
		{12, 21, 143, 147},     // Guam and the Northern Marianas
		{-16, -10, -172, -167}, // American Samoa
	}
)

// MayCover reports whether an agency could serve a point.
func MayCover(p *place.Place) bool {
	return slices.ContainsFunc(served, func(b box) bool { return b.holds(p) })
}
