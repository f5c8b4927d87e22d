package settings

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Size is a number of bytes, written as 4096, 32KiB or 1GB.
type Size int64

// String returns the size in the largest binary unit that fits.
func (s Size) String() string {
	if s < 1024 {
		return strconv.FormatInt(int64(s), 10) + " B"
	}
	amount, unit := float64(s)/1024, 0
	for ; amount >= 1024; unit++ {
		amount /= 1024
	}
	return strings.TrimSuffix(strconv.FormatFloat(amount, 'f', 1, 64), ".0") + " " + "KMGTPE"[unit:unit+1] + "iB"
}

func parseSize(text string) (Size, error) {
	digits := strings.TrimRight(text, "BbIiKkMmGgTt ")
	scale, known := map[string]float64{
		"": 1, "b": 1,
		"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
		"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
		"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
		"t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
	}[strings.ToLower(strings.TrimSpace(text[len(digits):]))]
	amount, err := strconv.ParseFloat(digits, 64)
	if bytes := amount * scale; err == nil && known && bytes >= 0 && bytes < math.MaxInt64 {
		return Size(bytes), nil
	}
	return 0, fmt.Errorf("%q is not a size such as 4096, 64KiB or 1GiB", text)
}

// ParseDuration reads a positive duration as Go writes it, or in days as 14d,
// or as a bare number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	digits, unit := text, time.Second
	if days, ok := strings.CutSuffix(text, "d"); ok {
		digits, unit = days, 24*time.Hour
	}
	if amount, err := strconv.ParseFloat(digits, 64); err == nil {
		if nanoseconds := amount * float64(unit); nanoseconds >= 1 && nanoseconds < math.MaxInt64 {
			return time.Duration(nanoseconds), nil
		}
	} else if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a duration such as 500ms, 30s or 14d", text)
}
