package place

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// points gives the point that a text means, "" for no point, or "error".
var points = map[string]string{
	"48.85,2.35": "48.85,2.35", "-33.9, +151": "-33.9,151", "−33.9，151": "-33.9,151", "0,0": "0,0", "-0.00001,1e-7": "0,0",
	"48.85 2.35": "48.85,2.35", "48.85;2.35": "48.85,2.35", "[48.85/2.35]": "48.85,2.35", "geo:48.85,2.35": "48.85,2.35",
	"48,85 2,35": "48.85,2.35", "48,85, 2,35": "48.85,2.35", "48,85° N; 2,35° W": "48.85,-2.35",
	"33.9s 70.6w": "-33.9,-70.6", "2.35E, 48.85N": "48.85,2.35", "48 N 2 E": "48,2", "90,-180": "90,-180",
	`40°42'46"N 74°00'22"W`: "40.7128,-74.0061", "40º 42′ 46″ N, 74º 0′ 22″ W": "40.7128,-74.0061", "-0°30' 0°": "-0.5,0",
	"lat 48.85, lon -2.35": "48.85,-2.35", "Latitude: 48,85 Longitude: 2,35": "48.85,2.35", "S33.9 W70.6": "-33.9,-70.6", "N 48°51' E 2°21'": "48.85,2.35",
	"90.1,0": "error", "1N 2N": "error", "-1N,2E": "error", "1°61'N 2°E": "error", "1,NaN": "error", "1,Inf": "error",
	"114 55": "", "100-0001": "", "75001": "", "75001, FR": "", "1,2,3": "", "N1 9GU": "", "29 Palms": "", "": "",
}

func TestCoordinates(t *testing.T) {
	for text, want := range points {
		got := ""
		if p, err := parseCoordinates(tidy(text)); err != nil {
			got = "error"
		} else if p != nil {
			got = p.Point()
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestAnyPointReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sexagesimal := func(degrees float64, hemispheres string) string {
		seconds := int(math.Round(math.Abs(degrees) * 3600))
		return fmt.Sprintf(`%d°%d'%d"%c`, seconds/3600, seconds/60%60, seconds%60, hemispheres[max(0, int(-math.Copysign(1, degrees)))])
	}
	for range 500 {
		want := Place{Latitude: random.Float64()*180 - 90, Longitude: random.Float64()*360 - 180}
		for _, text := range []string{
			want.Point(),
			strings.ReplaceAll(fmt.Sprintf("%.4f %.4f", want.Latitude, want.Longitude), ".", ","),
			sexagesimal(want.Latitude, "NS") + " " + sexagesimal(want.Longitude, "EW"),
		} {
			if p, err := parseCoordinates(text); p == nil || math.Hypot(p.Latitude-want.Latitude, p.Longitude-want.Longitude) > 2e-4 {
				t.Fatalf("%q is %v (%v)", text, p, err)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for text := range points {
		f.Add(text)
	}
	for _, text := range []string{"Paris, TX", "Paris Texas USA", "北京", "75460-1234 (US)", ",,Paris", "Paris, a b c d e f g h", "St Мир-а b c d e f", "\xff"} {
		f.Add(text)
	}
	known := []*Place{
		{ID: 1, Name: "Paris", Country: "France", CountryCode: "FR", Latitude: 48.85, Population: 2e6},
		{ID: 2, Name: "Paris", Region: "Texas", CountryCode: "US", Latitude: 33.66, Postcodes: []string{"75460"}},
	}
	f.Fuzz(func(t *testing.T, text string) {
		searches := 0
		match, err := NewResolver(func(_ context.Context, s Search) ([]*Place, time.Time, error) {
			if searches++; s.Name == "" || searches > 60 {
				t.Fatalf("search %d is %+v", searches, s)
			}
			return known[:len(s.Name)%3], time.Now(), nil
		}, "en").Find(t.Context(), text)
		if err != nil {
			if fault.CodeOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		if p := match.Places[0]; !(math.Abs(p.Latitude) <= 90 && math.Abs(p.Longitude) <= 180) || strings.ContainsAny(p.Point(), "eE") {
			t.Fatalf("found %+v", p)
		}
		if known[0].ID != 1 {
			t.Fatal("the geocoder's list was changed")
		}
	})
}
