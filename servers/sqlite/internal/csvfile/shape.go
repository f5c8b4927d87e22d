package csvfile

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	// sampleRecords is how many records decide a file's shape.
	sampleRecords = 200
	// maxPreamble is how many rows can stand above the header.
	maxPreamble = 50
	// separators are in the order that wins a tie: the rarest in text comes first.
	separators = "\t;,|"
)

// A sample is the first records of a file, as split at one separator.
type sample []record

// declaredSeparator reads the sep=; line that is written for Excel.
func declaredSeparator(line []byte) (byte, bool) {
	line = bytes.Trim(line, "\"\r\n")
	if len(line) == len("sep=;") && bytes.EqualFold(line[:4], []byte("sep=")) && line[4] < utf8.RuneSelf {
		return line[4], true
	}
	return 0, false
}

// commonest returns the most common size above 1, the larger in a tie, and how many records have it.
func (s sample) commonest(size func(record) int) (common, count int) {
	counts := map[int]int{}
	for _, r := range s {
		if n := size(r); n > 1 {
			if counts[n]++; counts[n] > count || counts[n] == count && n > common {
				common, count = n, counts[n]
			}
		}
	}
	return common, count
}

// fit says how well the separator splits the file, or 0 if it only occurs in
// the values of a file that has one column.
func (s sample) fit() int {
	width, count := s.commonest(func(r record) int { return len(r.cells) })
	first := slices.IndexFunc(s, func(r record) bool { return len(r.cells) > 1 })
	if first < 0 {
		return 0
	}
	if first > 0 && !s[first].afterBlank {
		split := 0
		for _, r := range s[first:] {
			split += min(1, len(r.cells)-1)
		}
		// One name above 1,5 and 2,5 is a header, not a title.
		if split < 2 || 2*split <= len(s)-first || width == 2 && first == 1 && isTyped(s[first].cell(0)) && isTyped(s[first].cell(1)) {
			return 0
		}
	}
	// A separator that is also in the first line beats one that is only in the values.
	return 2*count + min(1, len(s[0].cells)-1)
}

// findHeader returns the index of the record that names the columns. If there
// is none, it returns that of the first row and false.
func (s sample) findHeader() (index int, named bool) {
	width, _ := s.commonest(record.extent)
	isWide := func(r record) bool { return 2*r.filled() > width || r.extent() >= width && 2*r.filled() == width }
	top := s[:min(len(s), maxPreamble+1)]
	first := max(0, slices.IndexFunc(top, isWide))
	if width == 0 && len(s) > 2 && s[1].afterBlank && labels(s[1], s[2]) {
		first = 1
	} else if width == 0 {
		first = max(0, slices.IndexFunc(top, func(r record) bool { return !isRemark(r) }))
	}
	// Lines of details or of group names can be wide too. The real header is
	// then the row of words right above the first numbers or dates.
	narrowAbove := true
	for i := first + 1; i < len(top) && i+1 < len(s); i++ {
		above, below := s[i-1], s[i+1]
		narrowAbove = narrowAbove && above.filled() <= 2
		if !narrowAbove && hasTyped(above) {
			break
		}
		if i+2 < len(s) && isUnits(below, s[i+2]) {
			below = s[i+2]
		}
		belowDetails := s[i].afterBlank && narrowAbove && !labels(s[first], s[first+1]) && i+2 < len(s) && hasTyped(s[i+2])
		belowGroups := s[i].filled() > s[first].filled() || i == first+1 && (hasRepeats(s[first]) || namesAll(s[i], below))
		if (belowDetails || belowGroups) && isWide(s[i]) && labels(s[i], below) && !sameCells(s[i], s[first]) {
			return i, true
		}
	}
	isData := s[first:].startsWithData()
	if s.mayNameSome(first) && (isData || s[first:].startsWithValues() || hasUsualName(s[first-1]) && !hasUsualName(s[first])) {
		return first - 1, true
	}
	return first, !isData
}

// mayNameSome reports whether the record above s[i] could be a title or a header
// that leaves columns unnamed, as "Name,,," could, since no types tell.
func (s sample) mayNameSome(i int) bool {
	return i > 0 && !s[i].afterBlank && len(s[i-1].cells) >= max(2, s[i].extent()) && !isRemark(s[i-1]) && !hasTyped(s[i-1]) &&
		!slices.ContainsFunc(s[i+1:], func(row record) bool { return labels(s[i], row) })
}

// startsWithValues reports whether the first record has an address, or a word that comes again below it.
func (s sample) startsWithValues() bool {
	for i, cell := range s[0].cells {
		comesAgain := func(r record) bool { return bytes.Equal(r.cell(i), cell) && !sameCells(r, s[0]) }
		isAddress := bytes.IndexByte(cell, '@') > 0 && !bytes.Contains(cell, []byte(" @")) || bytes.Contains(cell, []byte("://"))
		if isAddress || len(cell) > 0 && !isYear(cell) && slices.ContainsFunc(s[1:], comesAgain) {
			return !hasUsualName(s[0])
		}
	}
	return false
}

// hasUsualName reports whether a cell is a word that names columns far more often than it is a title or a value.
func hasUsualName(r record) bool {
	return slices.ContainsFunc(r.cells, func(cell []byte) bool {
		return isOneOf(cell, "name", "first name", "last name", "full name", "id", "key", "code", "type", "category", "status",
			"description", "email", "address", "city", "country", "nom", "nombre", "nome", "naam")
	})
}

// labels reports whether r is words, with one above each number and date of a row that has some.
func labels(r, row record) bool {
	for i, cell := range row.cells {
		if isTyped(cell) && (isMissing(r.cell(i)) || len(r.cell(i)) == 0 && i > 0) {
			return false
		}
	}
	return !hasTyped(r) && hasTyped(row)
}

// namesAll reports whether r, and not as units, has a word above each of several
// cells of a row that holds only numbers and dates.
func namesAll(r, row record) bool {
	return len(row.cells) > 1 && r.filled() == len(row.cells) && !hasRepeats(r) && allTyped(row) && !isUnits(r, row)
}

// startsWithData reports whether the first record has numbers and dates just
// where the second has, and they are not years that name columns.
func (s sample) startsWithData() bool {
	if len(s) == 1 {
		return allTyped(s[0])
	}
	alike := false
	for i, cell := range s[0].cells {
		below := s[1].cell(i)
		if len(cell) == 0 || len(below) == 0 || isMissing(cell) || isMissing(below) {
			continue
		}
		if classify(cell) != classify(below) {
			return false
		}
		alike = alike || isTyped(cell) && (!isYear(cell) || isYear(below))
	}
	return alike
}

// isUnits reports whether r, below the header, only gives units for the numbers of row.
func isUnits(r, row record) bool {
	const longestUnit = 12
	hasUnit := false
	for i, cell := range r.cells {
		if len(cell) == 0 || string(cell) == "-" {
			hasUnit = hasUnit || len(cell) > 0
			continue
		}
		bracketed := cell[0] == '(' || cell[0] == '['
		if isTyped(cell) || isMissing(cell) || !bracketed && (len(cell) > longestUnit || classify(row.cell(i)) != numeric) {
			return false
		}
		hasUnit = true
	}
	return hasUnit && len(row.cells) > 1 && hasTyped(row)
}

func isRemark(r record) bool {
	return bytes.HasPrefix(r.cell(0), []byte("```")) || bytes.HasPrefix(r.cell(0), []byte("# "))
}

func isYear(cell []byte) bool {
	year, err := strconv.Atoi(string(cell))
	return err == nil && 1800 <= year && year <= 2200
}

func isTyped(cell []byte) bool { return classify(cell) != text }

func hasTyped(r record) bool { return slices.ContainsFunc(r.cells, isTyped) }

func allTyped(r record) bool {
	return !slices.ContainsFunc(r.cells, func(cell []byte) bool { return !isTyped(cell) })
}

func hasRepeats(r record) bool {
	for i := 1; i < len(r.cells); i++ {
		if len(r.cells[i]) > 0 && bytes.Equal(r.cells[i-1], r.cells[i]) {
			return true
		}
	}
	return false
}

func sameCells(a, b record) bool {
	return slices.EqualFunc(a.cells[:a.extent()], b.cells[:b.extent()], bytes.Equal)
}
