// Package units converts metric values for display. Start at [Quantity].
package units

import (
	"math"
	"slices"
	"strings"
)

// A System is "metric" or "imperial".
type System string

// Imperial is the system of °F, mph and inches.
const Imperial System = "imperial"

// A Unit shows a metric value as value*scale + shift.
type Unit struct {
	Label        string
	scale, shift float64
	decimals     int
}

// A Quantity is a kind of value, with its unit in each system.
type Quantity struct{ metric, imperial Unit }

const (
	inch = 25.4   // mm
	foot = 0.3048 // m
	mile = 1609.344
)

// The quantities, each from the unit that reports hold it in.
var (
	Temperature   = &Quantity{Unit{"°C", 1, 0, 1}, Unit{"°F", 1.8, 32, 1}}
	Speed         = &Quantity{Unit{"km/h", 1, 0, 0}, Unit{"mph", 1000 / mile, 0, 0}}
	Current       = &Quantity{Unit{"km/h", 1, 0, 1}, Unit{"mph", 1000 / mile, 0, 1}}
	Precipitation = &Quantity{Unit{"mm", 1, 0, 1}, Unit{"in", 1 / inch, 0, 2}}
	Snowfall      = &Quantity{Unit{"cm", 1, 0, 1}, Unit{"in", 10 / inch, 0, 1}}
	SnowDepth     = &Quantity{Unit{"cm", 100, 0, 0}, Unit{"in", 1000 / inch, 0, 1}} // from m
	Visibility    = &Quantity{Unit{"km", 0.001, 0, 2}, Unit{"mi", 1 / mile, 0, 2}}  // from m
	Height        = &Quantity{Unit{"m", 1, 0, 1}, Unit{"ft", 1 / foot, 0, 1}}
	Pressure      = &Quantity{Unit{"hPa", 1, 0, 0}, Unit{"inHg", 1 / 33.8639, 0, 2}}
	Percent       = same("%", 0)
	Seconds       = same("s", 0)
	Concentration = same("µg/m³", 1)
	Pollen        = same("grains/m³", 1)
	Number        = same("", 0)
)

func same(label string, decimals int) *Quantity {
	unit := Unit{label, 1, 0, decimals}
	return &Quantity{unit, unit}
}

// In returns the quantity's unit in a system.
func (q *Quantity) In(s System) *Unit {
	if s == Imperial {
		return &q.imperial
	}
	return &q.metric
}

// Convert returns a metric value in this unit.
func (u *Unit) Convert(metric float64) float64 { return metric*u.scale + u.shift }

// Append appends a known metric value in this unit, with no label and no
// trailing zeros. A trace that would round to 0 gets one more decimal.
func (u *Unit) Append(dst []byte, metric float64) []byte {
	value := u.Convert(metric)
	if math.Abs(value)*math.Pow10(u.decimals) < 0.5 && u.decimals > 0 && !u.isDegrees() {
		return AppendDecimal(dst, value, u.decimals+1)
	}
	return AppendDecimal(dst, value, u.decimals)
}

// AppendDecimal appends a value of a weather report's size with at most so many
// decimals, and no exponent, trailing zero or negative zero.
func AppendDecimal(dst []byte, value float64, decimals int) []byte {
	digits := uint64(math.Abs(value)*math.Pow10(decimals) + 0.5)
	negative := value < 0 && digits > 0
	for decimals > 0 && digits%10 == 0 {
		digits, decimals = digits/10, decimals-1
	}
	start := len(dst)
	for n := 0; n <= decimals || digits > 0; n, digits = n+1, digits/10 {
		if n == decimals && n > 0 {
			dst = append(dst, '.')
		}
		dst = append(dst, byte('0'+digits%10))
	}
	if negative {
		dst = append(dst, '-')
	}
	slices.Reverse(dst[start:])
	return dst
}

func (u *Unit) isDegrees() bool { return strings.HasPrefix(u.Label, "°") }

// AppendLabelled is Append with the label.
func (u *Unit) AppendLabelled(dst []byte, metric float64) []byte {
	dst = u.Append(dst, metric)
	if u.Label != "" && u.Label != "%" && !u.isDegrees() {
		dst = append(dst, ' ')
	}
	return append(dst, u.Label...)
}
