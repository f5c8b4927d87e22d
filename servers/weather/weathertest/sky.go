package weathertest

import (
	"maps"
	"math"
	"strings"
	"time"
)

// A sky is the synthetic weather of a point: smooth, varied and the same every time.
type sky struct {
	latitude, longitude float64
	atSea               bool
}

// days returns local solar time, in days since 1970.
func (s sky) days(t time.Time) float64 { return float64(t.Unix())/86400 + s.longitude/360 }

func (s sky) wave(t time.Time, period float64) float64 {
	return math.Sin(2 * math.Pi * (s.days(t)/period + s.latitude/7))
}

func (s sky) season(t time.Time) float64 { return math.Cos(2 * math.Pi * (s.days(t) - 172) / 365.2422) }

func (s sky) temperature(t time.Time) float64 {
	daily := math.Cos(2 * math.Pi * (s.days(t) - 15.0/24))
	return 28 - s.latitude*s.latitude/150 + s.latitude/5*s.season(t) + 3*s.wave(t, 6.3) + 4*daily
}

func (s sky) precipitation(t time.Time) float64 {
	return math.Round(max(0, 3*s.wave(t, 4.1)+s.wave(t, 0.43)-2.6)*10) / 10
}

func (s sky) snowfall(t time.Time) float64 {
	if amount := s.precipitation(t); amount > 0 && s.temperature(t) < 0.5 {
		return 0.7 * amount
	}
	return 0
}

func (s sky) code(t time.Time) float64 {
	switch amount := s.precipitation(t); {
	case amount == 0:
		return math.Round(1.5 + 1.5*s.wave(t, 4.1))
	case s.snowfall(t) > 0:
		return 71 + 2*math.Floor(amount)
	default:
		return 61 + 2*math.Floor(amount)
	}
}

// sun returns sunrise and sunset on the day that starts at midnight, as Open-Meteo gives them.
func (s sky) sun(midnight time.Time) (rise, set time.Time) {
	const radian = math.Pi / 180
	cosine := -math.Tan(s.latitude*radian) * math.Tan(23.44*radian*s.season(midnight))
	switch {
	case cosine >= 1:
		return midnight, midnight
	case cosine <= -1:
		return midnight, midnight.Add(24 * time.Hour)
	}
	hours := func(h float64) time.Duration { return time.Duration(h * float64(time.Hour)) }
	_, fraction := math.Modf(s.days(midnight) + 0.5)
	noon, half := midnight.Add(hours(24*(1-fraction))), hours(math.Acos(cosine)/radian/15)
	return noon.Add(-half), noon.Add(half)
}

// A variable is one that a product knows.
type variable struct {
	unit     string
	decimals int
	value    func(s sky, at time.Time) float64
}

// around returns a variable that swings about a middle.
func around(unit string, decimals int, middle, swing float64) variable {
	return variable{unit, decimals, func(s sky, t time.Time) float64 { return middle + swing*s.wave(t, 3.7) }}
}

// atHour returns the daily variable that is v at one hour of the day.
func atHour(v variable, hour time.Duration) variable {
	return variable{v.unit, v.decimals, func(s sky, t time.Time) float64 { return v.value(s, t.Add(hour*time.Hour)) }}
}

// overDay returns the daily variable that combines v's hours, if any is wet.
func overDay(v variable, combine func(a, b float64) float64) variable {
	return variable{v.unit, v.decimals, func(s sky, t time.Time) (total float64) {
		if noon := t.Add(12 * time.Hour); s.wave(noon, 4.1) < -0.3 {
			return v.value(s, noon) // dry all day, which spares a long history most of the sums
		}
		for hour := range time.Duration(24) {
			total = combine(total, v.value(s, t.Add((hour+1)*time.Hour)))
		}
		return total
	}}
}

// where returns v with nulls outside the places that have it.
func where(has func(sky) bool, v variable) variable {
	return variable{v.unit, v.decimals, func(s sky, t time.Time) float64 {
		if !has(s) {
			return math.NaN()
		}
		return v.value(s, t)
	}}
}

// A product is one of Open-Meteo's APIs.
type product struct {
	hourly, daily        map[string]variable
	defaultDays, maxDays int
}

var products = func() map[string]*product {
	sum := func(a, b float64) float64 { return a + b }
	temperature := variable{"°C", 1, sky.temperature}
	precipitation, snowfall := variable{"mm", 2, sky.precipitation}, variable{"cm", 2, sky.snowfall}
	code := variable{"wmo code", 0, sky.code}
	wind, gusts, direction := around("km/h", 1, 15, 9), around("km/h", 1, 30, 16), around("°", 0, 220, 110)
	chance := variable{"%", 0, func(s sky, t time.Time) float64 { return max(0, 95*s.wave(t, 4.1)) }}

	archive := &product{
		hourly: map[string]variable{
			"temperature_2m": temperature, "apparent_temperature": atHour(temperature, -1), "weather_code": code,
			"relative_humidity_2m": around("%", 0, 70, 20), "cloud_cover": around("%", 0, 50, 50),
			"precipitation": precipitation, "snowfall": snowfall, "snow_depth": around("m", 2, 0, 0),
			"pressure_msl":   around("hPa", 1, 1013, 12),
			"wind_speed_10m": wind, "wind_gusts_10m": gusts, "wind_direction_10m": direction,
		},
		daily: map[string]variable{
			"temperature_2m_min": atHour(temperature, 3), "temperature_2m_max": atHour(temperature, 15),
			"temperature_2m_mean": atHour(temperature, 9), "weather_code": overDay(code, math.Max),
			"precipitation_sum": overDay(precipitation, sum), "snowfall_sum": overDay(snowfall, sum),
			"wind_speed_10m_max": wind, "wind_gusts_10m_max": gusts, "wind_direction_10m_dominant": direction,
			"sunrise": {unit: "iso8601"}, "sunset": {unit: "iso8601"},
		},
	}
	forecast := &product{
		defaultDays: 7, maxDays: 16,
		hourly: map[string]variable{"precipitation_probability": chance, "visibility": around("m", 2, 20000, 9000), "uv_index": around("", 2, 3, 3)},
		daily:  map[string]variable{"precipitation_probability_max": atHour(chance, 12), "uv_index_max": around("", 2, 4, 3)},
	}
	maps.Copy(forecast.hourly, archive.hourly)
	maps.Copy(forecast.daily, archive.daily)

	air := &product{defaultDays: 5, maxDays: 7, hourly: map[string]variable{"european_aqi": around("EAQI", 0, 35, 20), "us_aqi": around("USAQI", 0, 55, 30)}}
	for name := range strings.FieldsSeq("pm2_5 pm10 ozone nitrogen_dioxide sulphur_dioxide carbon_monoxide dust") {
		air.hourly[name] = around("μg/m³", 1, float64(3*len(name)), 8)
	}
	inEurope := func(s sky) bool { return s.latitude > 30 && s.longitude > -25 && s.longitude < 45 }
	for plant := range strings.FieldsSeq("alder birch mugwort olive ragweed") {
		air.hourly[plant+"_pollen"] = where(inEurope, around("grains/m³", 1, 0, 0))
	}
	air.hourly["grass_pollen"] = where(inEurope, around("grains/m³", 1, 12, 10))

	sea := func(v variable) variable { return where(func(s sky) bool { return s.atSea }, v) }
	waves, period := sea(around("m", 2, 1.4, 0.9)), sea(around("s", 2, 8, 3))
	marine := &product{
		defaultDays: 7, maxDays: 8,
		hourly: map[string]variable{
			"sea_surface_temperature": sea(around("°C", 1, 19, 1)),
			"ocean_current_velocity":  sea(around("km/h", 1, 0.9, 0.6)), "ocean_current_direction": sea(direction),
		},
		daily: map[string]variable{},
	}
	for _, kind := range []string{"", "swell_", "wind_"} {
		h, d := marine.hourly, marine.daily
		h[kind+"wave_height"], h[kind+"wave_period"], h[kind+"wave_direction"] = waves, period, sea(direction)
		d[kind+"wave_height_max"], d[kind+"wave_period_max"], d[kind+"wave_direction_dominant"] = waves, period, sea(direction)
	}
	return map[string]*product{Forecast: forecast, Archive: archive, AirQuality: air, Marine: marine}
}()
