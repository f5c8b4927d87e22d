package units

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestAppendAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, q := range []*Quantity{Temperature, Speed, Precipitation, Visibility, SnowDepth} {
		for _, unit := range []*Unit{q.In("metric"), q.In(Imperial)} {
			for range 2000 {
				metric := random.NormFloat64() * math.Pow10(random.IntN(6)-2)
				text := string(unit.Append(nil, metric))
				got, err := strconv.ParseFloat(text, 64)
				untidy := text == "-0" || strings.Contains(text, ".") && strings.HasSuffix(text, "0")
				if err != nil || untidy || math.Abs(got-unit.Convert(metric)) > 0.5001/math.Pow10(unit.decimals) {
					t.Fatalf("%v in %s is written %q", unit.Convert(metric), unit.Label, text)
				}
			}
		}
	}
}
