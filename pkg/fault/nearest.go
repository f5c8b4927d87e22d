package fault

import "strings"

// Nearest returns the candidate that word most likely misspells, ignoring
// letter case, or "" when none is close.
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, limit := "", len(typed)/3+1
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if max(len(known)-len(typed), len(typed)-len(known)) > limit {
			continue
		}
		if d := editDistance(typed, known); d <= limit && d < len(known) {
			best, limit = candidate, d-1
		}
	}
	return best
}

// DidYouMean returns a sentence and a space that offer the [Nearest]
// candidate, or "" when none is close.
func DidYouMean(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "Did you mean " + nearest + "? "
	}
	return ""
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			substitution := diagonal
			if a[i] != b[j] {
				substitution++
			}
			diagonal = row[j+1]
			row[j+1] = min(substitution, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
