package edit

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// maxListed is how many occurrences an error lists.
	maxListed = 20
	// maxQuotedLines and maxLineBytes bound the text that an error or a diff shows.
	maxQuotedLines, maxLineBytes = 20, 1000
)

func ambiguous(text string, spans []span) error {
	var numbers []string
	number, counted := 1, 0
	for _, s := range spans[:min(len(spans), maxListed)] {
		number, counted = number+strings.Count(text[counted:s.start], "\n"), s.start
		numbers = append(numbers, strconv.Itoa(number))
	}
	times := strconv.Itoa(len(spans))
	if len(spans) > maxListed {
		times, numbers = "over "+strconv.Itoa(maxListed), append(numbers, "and more")
	}
	return fault.Conflict.Errorf("oldText occurs %s times, at lines %s", times, strings.Join(numbers, ", ")).
		Hint("Add lines around it to pick one, or set replaceAll")
}

func notFound(text, oldText string) error {
	old := parseLines(strings.TrimSuffix(oldText, "\n"))
	old = old[:min(len(old), maxQuotedLines)]
	first := nearest(text, old)
	if first < 0 {
		return fault.NotFound.Errorf("oldText is not in the file, and nothing is like it").Hint("Read the file again")
	}
	var quote strings.Builder
	number := 0
	for raw := range strings.Lines(text) {
		if number++; number > first+len(old) {
			break
		} else if number > first {
			fmt.Fprintf(&quote, "\n%s", clip(strings.TrimSuffix(raw, "\n")))
		}
	}
	return fault.NotFound.Errorf("oldText is not in the file. The nearest text is at line %d:%s", first+1, quote.String())
}

func clip(line string) string {
	if len(line) <= maxLineBytes {
		return line
	}
	return fmt.Sprintf("%s [and %d more bytes]", strings.ToValidUTF8(line[:maxLineBytes], ""), len(line)-maxLineBytes)
}

// nearest returns the index of the first of the lines that are most like old, or
// -1. Likeness is the share of pairs of neighbouring non-blank bytes in common.
func nearest(text string, old []line) int {
	const pairs, leastLikeness = 1 << 16, 0.3
	// holders has a bit for each old line that holds a pair.
	holders, sizes := make([]uint32, pairs), make([]int, len(old))
	for i, l := range old {
		sizes[i] = eachPair(l.body, func(pair uint16) { holders[pair] |= 1 << i })
	}
	// scores[i] is for the run of lines in which the present line stands for old[i].
	scores, shared := make([]float64, len(old)), make([]int, len(old))
	best, bestScore, index := -1, leastLikeness, 0
	for raw := range strings.Lines(text) {
		clear(shared)
		size := eachPair(raw, func(pair uint16) {
			for set := holders[pair]; set != 0; set &= set - 1 {
				shared[bits.TrailingZeros32(set)]++
			}
		})
		copy(scores[1:], scores)
		scores[0] = 0
		for i := range scores {
			scores[i] += 2 * float64(min(shared[i], sizes[i])) / float64(max(size+sizes[i], 1))
			if scores[i] > bestScore && index >= i {
				best, bestScore = index-i, scores[i]
			}
		}
		index++
	}
	return best
}

func eachPair(text string, visit func(uint16)) (count int) {
	var pair uint16
	for i := range len(text) {
		if text[i] > ' ' {
			pair = pair<<8 | uint16(text[i])
			visit(pair)
			count++
		}
	}
	return count
}
