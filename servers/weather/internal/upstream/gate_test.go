package upstream

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestNoWindowHoldsMoreThanItsQuota(t *testing.T) {
	quotas := []Quota{{600, time.Minute}, {5000, time.Hour}}
	g, random, now := newGate(quotas), rand.New(rand.NewPCG(1, 2)), time.Unix(0, 0)
	var admitted []charge
	waits := 0
	for range 2000 {
		now = now.Add(time.Duration(random.IntN(2000)) * time.Millisecond)
		cost := float64(1 + random.IntN(60))
		if wait := g.admit(now, cost); wait > 0 {
			waits++
			if now = now.Add(wait); g.admit(now.Add(-time.Millisecond), cost) == 0 || g.admit(now, cost) != 0 {
				t.Fatalf("the wait of %s was not exact", wait)
			}
		}
		for _, quota := range quotas {
			spent := 0.0
			for _, c := range admitted {
				if now.Sub(c.at) < quota.Window {
					spent += c.cost
				}
			}
			if spent >= quota.Cost {
				t.Fatalf("admitted after %v in %s", spent, quota.Window)
			}
		}
		admitted = append(admitted, charge{now, cost})
	}
	if waits == 0 {
		t.Error("the quotas were never reached")
	}
}
