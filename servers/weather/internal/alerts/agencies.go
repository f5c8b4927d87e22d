package alerts

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

const (
	nwsHost    = "api.weather.gov"
	nwsCredit  = "US National Weather Service (https://weather.gov, public domain)"
	ecccHost   = "api.weather.gc.ca"
	ecccCredit = "Environment and Climate Change Canada (https://weather.gc.ca, Open Government Licence - Canada 2.0)"
)

func nwsPath(p *place.Place) string { return "/alerts/active?status=actual&point=" + p.Point() }

// ecccPath asks for a box of no area.
func ecccPath(p *place.Place) string {
	corner := place.Degrees(p.Longitude) + "," + place.Degrees(p.Latitude)
	return "/collections/weather-alerts/items?f=json&bbox=" + corner + "," + corner
}

// ParseNWS reads the National Weather Service's reply.
func ParseNWS(body []byte) ([]Alert, error) {
	type properties struct {
		Event       string    `json:"event"`
		Severity    string    `json:"severity"`
		Area        string    `json:"areaDesc"`
		Sender      string    `json:"senderName"`
		Headline    string    `json:"headline"`
		Description string    `json:"description"`
		Instruction string    `json:"instruction"`
		MessageType string    `json:"messageType"`
		Onset       time.Time `json:"onset"`
		Ends        time.Time `json:"ends"`
		Expires     time.Time `json:"expires"`
	}
	return parseFeatures(body, func(p properties) (Alert, bool) {
		rank := slices.Index([]string{"Minor", "Moderate", "Severe", "Extreme"}, p.Severity)
		return Alert{
			Event: p.Event, Severity: strings.ToLower(p.Severity), Area: p.Area, Sender: p.Sender,
			Description: cmp.Or(p.Description, p.Headline), Instruction: p.Instruction,
			Onset: p.Onset, Ends: p.Ends, Expires: p.Expires, rank: rank,
		}, p.MessageType != "Cancel"
	})
}

// ParseECCC reads Environment and Climate Change Canada's reply.
func ParseECCC(body []byte, french bool) ([]Alert, error) {
	type properties struct {
		Name       string    `json:"alert_name_en"`
		FrenchName string    `json:"alert_name_fr"`
		Text       string    `json:"alert_text_en"`
		FrenchText string    `json:"alert_text_fr"`
		Colour     string    `json:"risk_colour_en"`
		Area       string    `json:"feature_name_en"`
		Status     string    `json:"status_en"`
		Onset      time.Time `json:"validity_datetime"`
		Ends       time.Time `json:"event_end_datetime"`
		Expires    time.Time `json:"expiration_datetime"`
	}
	return parseFeatures(body, func(p properties) (Alert, bool) {
		if french {
			p.Name, p.Text = cmp.Or(p.FrenchName, p.Name), cmp.Or(p.FrenchText, p.Text)
		}
		return Alert{
			Event: p.Name, Severity: p.Colour, Area: p.Area, Description: p.Text,
			Onset: p.Onset, Ends: p.Ends, Expires: p.Expires,
			rank: slices.Index([]string{"yellow", "orange", "red"}, p.Colour),
		}, p.Status != "ended"
	})
}

// parseFeatures reads GeoJSON. convert reports whether a feature is in force.
func parseFeatures[P any](body []byte, convert func(P) (Alert, bool)) (alerts []Alert, err error) {
	var reply struct {
		Features upstream.List[struct {
			ID         string `json:"id"`
			Properties P      `json:"properties"`
		}] `json:"features"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	if reply.Features == nil {
		return nil, errors.New("not a list of alerts") // which must not read as "none"
	}
	seen := map[string]bool{}
	for _, feature := range reply.Features {
		a, inForce := convert(feature.Properties)
		if !inForce || feature.ID != "" && seen[feature.ID] {
			continue
		}
		seen[feature.ID] = true
		for _, text := range []*string{&a.Event, &a.Severity, &a.Area, &a.Sender, &a.Description, &a.Instruction} {
			*text = strings.Join(strings.Fields(*text), " ")
		}
		a.Event, a.Severity = cmp.Or(a.Event, "Unnamed alert"), cmp.Or(a.Severity, "unknown")
		alerts = append(alerts, a)
	}
	slices.SortStableFunc(alerts, func(a, b Alert) int { return b.rank - a.rank })
	return alerts, nil
}
