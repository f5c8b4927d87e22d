package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
)

// turns is how often the sides alternate, so that noise hits all alike.
const turns = 20

// A side is one contender in a comparison.
type side struct {
	name string
	// run does the work once, and returns the reply and the time that it took.
	run func() ([]byte, time.Duration)
	// check fails the benchmark on a wrong reply. It is not timed.
	check func(reply []byte)
	// peak, if set, returns the most memory that the side has held.
	peak func() int64
}

// A measure is what one side did.
type measure struct {
	name        string
	median, p99 time.Duration
	replyBytes  int
	peak        int64
}

// compare runs each side about n times and prints the results. The first side
// is ours, and target is how many times faster than the best other it should
// be, or 0 for none.
func compare(b *testing.B, title string, n int, target float64, sides ...side) []measure {
	b.Helper()
	times := make([][]time.Duration, len(sides))
	measures := make([]measure, len(sides))
	for turn := range min(n, turns) + 1 {
		for i, s := range sides {
			var reply []byte
			for range max(1, n/turns) {
				var took time.Duration
				reply, took = s.run()
				if turn > 0 { // the first turn warms up
					times[i] = append(times[i], took)
				}
			}
			s.check(reply)
			measures[i].replyBytes = len(reply)
		}
	}
	fmt.Printf("\n%s\n", title)
	var best time.Duration
	for i, s := range sides {
		slices.Sort(times[i])
		m := &measures[i]
		m.name, m.median, m.p99 = s.name, times[i][len(times[i])/2], times[i][len(times[i])*99/100]
		fmt.Printf("  %-22s median %9s  p99 %9s  reply %9s", s.name, short(m.median), short(m.p99), common.Size(m.replyBytes))
		if s.peak != nil {
			m.peak = s.peak()
			fmt.Printf("  peak %9s", common.Size(m.peak))
		}
		fmt.Println()
		if i > 0 && (best == 0 || m.median < best) {
			best = m.median
		}
	}
	if len(sides) > 1 {
		atLeast("times as fast", float64(best)/float64(measures[0].median), target)
	}
	return measures
}

// atLeast prints a figure beside its lower target, or alone if that is 0.
func atLeast(unit string, figure, target float64) {
	verdict(unit, figure, "at least", target, figure >= target)
}

// atMost prints a figure beside its upper target.
func atMost(unit string, figure, target float64) {
	verdict(unit, figure, "at most", target, figure <= target)
}

func verdict(unit string, figure float64, bound string, target float64, met bool) {
	fmt.Printf("  => %.2f %s", figure, unit)
	switch {
	case target == 0:
		fmt.Println()
	case met:
		fmt.Printf(" (target %s %.4g: met)\n", bound, target)
	default:
		fmt.Printf(" (target %s %.4g: MISSED)\n", bound, target)
	}
}

func short(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%.1f us", float64(d)/float64(time.Microsecond))
	}
	return fmt.Sprintf("%.2f ms", float64(d)/float64(time.Millisecond))
}
