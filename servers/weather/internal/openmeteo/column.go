package openmeteo

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
)

// readColumn reads a value, or an array of about so many, as numbers. The
// longest history has a quarter of a million.
func readColumn(d *jsontext.Decoder, length int) ([]float64, error) {
	raw, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	if raw.Kind() == '[' {
		raw = bytes.TrimSpace(raw[1 : len(raw)-1])
	}
	// The decoder has checked the syntax, and no valid cell holds a comma.
	column := make([]float64, 0, min(length, len(raw)))
	for len(raw) > 0 {
		var cell []byte
		cell, raw, _ = bytes.Cut(raw, []byte{','})
		value, err := readCell(bytes.TrimSpace(cell))
		if err != nil {
			return nil, err
		}
		column = append(column, value)
	}
	return column, nil
}

func readCell(cell []byte) (float64, error) {
	if string(cell) == "null" {
		return report.Unknown(), nil
	}
	if len(cell) > 0 && cell[0] == '"' {
		// Completing the label lets time.Parse take its fast path for RFC 3339.
		const rest = "0000-00-00T00:00:00Z"
		label := bytes.TrimSuffix(cell[1:], []byte{'"'})
		t, err := time.Parse(time.RFC3339, string(label)+rest[min(len(label), len(rest)):])
		return float64(t.Unix()), err
	}
	if value, ok := shortDecimal(cell); ok {
		return value, nil
	}
	value, err := strconv.ParseFloat(string(cell), 64)
	if math.Abs(value) > report.MaxValue {
		return 0, errors.New("a value is out of range")
	}
	return value, err
}

// shortDecimal reads a valid number such as -12.5 exactly as ParseFloat would, in a third of the time.
func shortDecimal(cell []byte) (value float64, ok bool) {
	digits, divisor := 0, 0.0
	for _, c := range cell {
		switch {
		case c >= '0' && c <= '9':
			digits, divisor = digits*10+int(c-'0'), divisor*10
		case c == '.':
			divisor = 1
		case c != '-':
			return 0, false
		}
	}
	if len(cell) == 0 || len(cell) > 7 {
		return 0, false
	}
	if value = float64(digits); divisor > 0 {
		value /= divisor
	}
	if cell[0] == '-' {
		value = -value
	}
	return value, true
}
