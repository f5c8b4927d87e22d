package csvfile

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A class is what a cell or a column holds.
type class uint8

const (
	text class = iota
	numeric
	dated
	boolean
)

// classify tells numbers and dates from text.
func classify(cell []byte) class {
	switch {
	case new(number).read(cell):
		return numeric
	case new(date).read(cell):
		return dated
	}
	return text
}

var (
	// missingMarks stand for no value among numbers or dates.
	missingMarks = []string{
		"-", "–", "—", "?", ".", `\N`, "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil",
		"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
	}
	totalLabels = []string{
		"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme", "totaal", "totale",
		"total général", "total general", "suma", "summa", "итого", "合计", "总计", "合計", "합계",
	}
)

func isOneOf(cell []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(cell) && bytes.EqualFold(cell, []byte(word)) })
}

func isMissing(cell []byte) bool { return isOneOf(cell, missingMarks...) }

func isBoolean(cell []byte) bool { return isOneOf(cell, "true", "false") }

// composed joins accents to their letters, which macOS stores apart, so that
// the text equals what is typed. Other text keeps its exact characters.
func composed(cell []byte) []byte {
	isCombining := func(r rune) bool { return unicode.Is(unicode.Mn, r) || 0x1160 <= r && r <= 0x11ff } // or a Hangul vowel or final
	if norm.NFC.QuickSpan(cell) == len(cell) || !bytes.ContainsFunc(cell, isCombining) {
		return cell
	}
	return norm.NFC.Bytes(cell)
}

// A tally counts cells or rows of one kind, and keeps the first for a message.
type tally struct {
	count, line int
	first       string
}

func (t *tally) add(cell []byte, line int) {
	if t.count++; t.count == 1 {
		t.first, t.line = fmt.Sprintf("%.40q", cell), line
	}
}

func (t tally) any() bool { return t.count > 0 }

func (t tally) String() string { return fmt.Sprintf("%s on line %d", t.first, t.line) }

// all describes the first and counts the others.
func (t tally) all() string {
	if t.count > 1 {
		return fmt.Sprintf("%s and %d more", t, t.count-1)
	}
	return t.String()
}
