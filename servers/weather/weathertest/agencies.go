package weathertest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// METLifetime is how far ahead MET Norway's Expires lies.
const METLifetime = 32 * time.Minute

// degrees reads a coordinate that has at most four decimals and no exponent.
func degrees(text string, limit float64) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	_, decimals, _ := strings.Cut(text, ".")
	return value, err == nil && value >= -limit && value <= limit && len(decimals) <= 4 && !strings.ContainsAny(text, "eE")
}

func point(latitude, longitude string) (s sky, ok bool) {
	lat, latOK := degrees(latitude, 90)
	lon, lonOK := degrees(longitude, 180)
	return sky{latitude: lat, longitude: lon}, latOK && lonOK
}

// metNorway gives about nine days: hourly steps for 60 hours, then 6-hourly ones.
func (w world) metNorway(r Request, header http.Header) response {
	s, ok := point(r.Query.Get("lat"), r.Query.Get("lon"))
	if agent := r.Header.Get("User-Agent"); !ok || !strings.Contains(agent, "://") && !strings.Contains(agent, "@") {
		return response{http.StatusForbidden, []byte("<html>Give a contact, and at most 4 decimals</html>")}
	}
	if unknownParameter(r.Query, "lat", "lon", "altitude") != "" {
		return response{http.StatusBadRequest, []byte("<html>Unknown parameter</html>")}
	}
	first := w.now.UTC().Truncate(time.Hour)
	header.Set("Expires", w.now.UTC().Add(METLifetime).Format(http.TimeFormat))
	header.Set("Last-Modified", first.Format(http.TimeFormat))
	if r.Header.Get("If-Modified-Since") == header.Get("Last-Modified") {
		return response{status: http.StatusNotModified}
	}
	var steps []string
	for t, step := first, time.Hour; step > 0; t = t.Add(step) {
		if t.Sub(first) >= 60*time.Hour && t.Hour()%6 == 0 {
			step = 6 * time.Hour
		}
		periods := s.metPeriod(t, 6)
		if step == time.Hour {
			periods += s.metPeriod(t, 1)
		}
		if t.Sub(first) >= 9*day {
			step, periods = 0, ""
		}
		steps = append(steps, fmt.Sprintf(`{"time":%q,"data":{"instant":{"details":{"air_pressure_at_sea_level":1011.0,"air_temperature":%.1f,`+
			`"cloud_area_fraction":40.0,"relative_humidity":66.0,"wind_from_direction":270.0,"wind_speed":5.0}}%s}}`,
			t.Format(time.RFC3339), s.temperature(t), periods))
	}
	return response{http.StatusOK, fmt.Appendf(nil, `{"type":"Feature","properties":{"meta":{"updated_at":%q},"timeseries":[%s]}}`,
		first.Format(time.RFC3339), strings.Join(steps, ","))}
}

func (s sky) metPeriod(start time.Time, hours int) string {
	amount, symbol := 0.0, "fair_day"
	for hour := range hours {
		amount += s.precipitation(start.Add(time.Duration(hour+1) * time.Hour))
	}
	if amount > 0 {
		symbol = "lightrain"
	}
	return fmt.Sprintf(`,"next_%d_hours":{"summary":{"symbol_code":%q},"details":{"precipitation_amount":%.1f}}`, hours, symbol, amount)
}

// nws covers the surroundings of US towns. Miami has two alerts.
func (w world) nws(r Request) response {
	invalid := func(detail string) response {
		return response{http.StatusBadRequest, fmt.Appendf(nil, `{"type":"https://api.weather.gov/problems/InvalidParameter","status":400,"detail":%q}`, detail)}
	}
	latitude, longitude, _ := strings.Cut(r.Query.Get("point"), ",")
	s, ok := point(latitude, longitude)
	if !ok || unknownParameter(r.Query, "point", "status", "message_type", "severity") != "" {
		return invalid("A parameter is unknown or malformed")
	}
	nearest := townNear(s.latitude, s.longitude)
	if nearest == nil || nearest.CountryCode != "US" {
		return invalid(`Parameter "point" is invalid: out of bounds`)
	}
	if nearest.Name != "Miami" {
		return features()
	}
	return features(
		fmt.Sprintf(`{"id":"a","geometry":null,"properties":{"event":"Air Quality Alert","severity":"Unknown","areaDesc":"Miami-Dade",`+
			`"description":"Synthetic smoke.","instruction":null,"onset":null,"ends":null,"expires":%q}}`, w.hoursOn(6)),
		fmt.Sprintf(`{"id":"b","geometry":null,"properties":{"event":"Hurricane Warning","severity":"Extreme","areaDesc":"Miami-Dade","senderName":"NWS Miami FL",`+
			`"description":"A synthetic\nhurricane.","instruction":"Take shelter.","onset":%q,"ends":%q,"expires":%q}}`, w.hoursOn(2), w.hoursOn(30), w.hoursOn(8)))
}

// eccc has one alert, in Halifax, and none anywhere else in the world.
func (w world) eccc(r Request) response {
	corners := strings.Split(r.Query.Get("bbox"), ",")
	if len(corners) != 4 || r.Query.Get("f") != "json" || unknownParameter(r.Query, "f", "bbox") != "" {
		return response{http.StatusBadRequest, []byte(`{"code":"InvalidParameterValue"}`)}
	}
	s, _ := point(corners[1], corners[0])
	if nearest := townNear(s.latitude, s.longitude); nearest == nil || nearest.Name != "Halifax" {
		return features()
	}
	return features(fmt.Sprintf(`{"id":"c","properties":{"alert_name_en":"wind warning","alert_name_fr":"avertissement de vent","alert_text_en":"A synthetic gale.",`+
		`"risk_colour_en":"orange","feature_name_en":"Halifax Metro","status_en":"issued","validity_datetime":%q,"expiration_datetime":%q,"event_end_datetime":%q}}`,
		w.hoursOn(0), w.hoursOn(8), w.hoursOn(30)))
}

func (w world) hoursOn(hours time.Duration) string {
	return w.now.UTC().Truncate(time.Hour).Add(hours * time.Hour).Format(time.RFC3339)
}

func features(list ...string) response {
	return response{http.StatusOK, []byte(`{"type":"FeatureCollection","features":[` + strings.Join(list, ",") + `]}`)}
}
