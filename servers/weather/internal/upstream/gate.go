package upstream

import (
	"sync"
	"time"
)

// parallel is how many requests one host gets at once. Open-Meteo refuses a
// sixth from one address, so two instances together stay below that.
const parallel = 2

// A Quota is the most that requests may cost within any window of time.
type Quota struct {
	Cost   float64
	Window time.Duration
}

// A gate decides when a host may be asked.
type gate struct {
	slots chan struct{}

	mu      sync.Mutex
	ledgers []ledger
	closed  time.Time
}

// A ledger holds the charges within a quota's window. A token bucket would
// not do: it admits up to twice its size in a window, and no single charge
// above its size, which a long history is.
type ledger struct {
	Quota
	charges []charge
	total   float64
}

type charge struct {
	at   time.Time
	cost float64
}

func newGate(quotas []Quota) *gate {
	g := &gate{slots: make(chan struct{}, parallel)}
	for _, quota := range quotas {
		g.ledgers = append(g.ledgers, ledger{Quota: quota})
	}
	return g
}

// admit charges cost and returns 0, or returns how long to wait first.
func (g *gate) admit(now time.Time, cost float64) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	wait := g.closed.Sub(now)
	for i := range g.ledgers {
		wait = max(wait, g.ledgers[i].wait(now))
	}
	if wait > 0 {
		return wait
	}
	for i := range g.ledgers {
		l := &g.ledgers[i]
		l.charges, l.total = append(l.charges, charge{now, cost}), l.total+cost
	}
	return 0
}

func (g *gate) closeUntil(t time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.After(g.closed) {
		g.closed = t
	}
}

// wait returns the time until the total is below the quota. As at Open-Meteo,
// the request that crosses the line is still served.
func (l *ledger) wait(now time.Time) (wait time.Duration) {
	for len(l.charges) > 0 && now.Sub(l.charges[0].at) >= l.Window {
		l.charges, l.total = l.charges[1:], l.total-l.charges[0].cost
	}
	left := l.total
	for _, c := range l.charges {
		if left < l.Cost {
			break
		}
		left, wait = left-c.cost, c.at.Add(l.Window).Sub(now)
	}
	return wait
}
