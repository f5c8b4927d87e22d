package openmeteo

import (
	"encoding/json/v2"
	"math"
	"testing"
)

func FuzzCellAgreesWithJSON(f *testing.F) {
	for _, cell := range []string{"0", "-0.0", "12.5", "-273.15", "0.00001", "9999999", "1e3", "1E-2", "48.123456789"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		var want *float64
		if json.Unmarshal([]byte(cell), &want) != nil || want == nil {
			return
		}
		if got, ok := shortDecimal([]byte(cell)); ok && math.Float64bits(got) != math.Float64bits(*want) {
			t.Fatalf("%s is read as %v", cell, got)
		}
	})
}
