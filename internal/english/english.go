// Package english words numbers for messages.
package english

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun, such as "1 row" or "2 entries".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
