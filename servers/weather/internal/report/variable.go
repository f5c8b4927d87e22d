package report

import (
	"math"
	"strconv"
)

// A Variable names a column, in Open-Meteo's words.
type Variable string

// Variables of an instant or an hour.
const (
	Code          Variable = "weather_code" // of a day, its worst
	Temperature   Variable = "temperature_2m"
	FeelsLike     Variable = "apparent_temperature"
	Humidity      Variable = "relative_humidity_2m"
	CloudCover    Variable = "cloud_cover"
	Pressure      Variable = "pressure_msl"
	Visibility    Variable = "visibility"
	Precipitation Variable = "precipitation"
	Chance        Variable = "precipitation_probability"
	Snowfall      Variable = "snowfall"
	SnowDepth     Variable = "snow_depth"
	Wind          Variable = "wind_speed_10m"
	Gusts         Variable = "wind_gusts_10m"
	WindFrom      Variable = "wind_direction_10m"
)

// Variables of a day.
const (
	Low              Variable = "temperature_2m_min"
	High             Variable = "temperature_2m_max"
	MeanTemperature  Variable = "temperature_2m_mean"
	DayPrecipitation Variable = "precipitation_sum"
	DayChance        Variable = "precipitation_probability_max"
	DaySnowfall      Variable = "snowfall_sum"
	DayWind          Variable = "wind_speed_10m_max"
	DayGusts         Variable = "wind_gusts_10m_max"
	DayWindFrom      Variable = "wind_direction_10m_dominant"
	DayUV            Variable = "uv_index_max"
	// Sunrise and Sunset are minutes on the local clock, or PolarDay or PolarNight.
	Sunrise Variable = "sunrise"
	Sunset  Variable = "sunset"
)

// The sunrise and sunset of a day that has neither.
const (
	PolarDay   = -1
	PolarNight = -2
)

// MaxValue is far above any real value. A reply that passes it is not data.
const MaxValue = 1e7

// conditions words the WMO codes. Those for sleet come only from MET Norway.
var conditions = [100]string{
	0: "clear", 1: "mostly clear", 2: "partly cloudy", 3: "overcast",
	45: "fog", 48: "rime fog",
	51: "light drizzle", 53: "drizzle", 55: "dense drizzle", 56: "light freezing drizzle", 57: "dense freezing drizzle",
	61: "light rain", 63: "rain", 65: "heavy rain", 66: "light freezing rain", 67: "heavy freezing rain",
	68: "light sleet", 69: "sleet",
	71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains",
	80: "light showers", 81: "showers", 82: "violent showers", 83: "light sleet showers", 84: "sleet showers",
	85: "light snow showers", 86: "heavy snow showers",
	95: "thunderstorm", 96: "strong thunderstorm (hail possible)", 99: "severe thunderstorm (hail possible)",
}

// Condition words a known weather code.
func Condition(code float64) string {
	if i := int(code); float64(i) == code && i >= 0 && i < len(conditions) && conditions[i] != "" {
		return conditions[i]
	}
	return "WMO code " + strconv.FormatFloat(code, 'f', -1, 64)
}

// Compass names a known direction in degrees.
func Compass(degrees float64) string {
	return [...]string{"N", "NE", "E", "SE", "S", "SW", "W", "NW"}[int(math.Round(degrees/45))&7]
}
