package csvfile

import (
	"bytes"
	"strings"
	"time"
)

const maxDateBytes = 48

// A date is a cell as it reads with the day first and with the month first.
type date struct {
	day   [2]time.Time
	valid [2]bool
	// clock is the time of day as SQLite reads it, after a space, or "".
	clock string
	// standard marks what SQLite's date functions take as it stands.
	standard bool
	// shortYear marks a date that does not say its century, and has no reading.
	shortYear bool
}

// read reports whether the cell is a date, perhaps with a time.
func (d *date) read(cell []byte) bool {
	if *d = (date{}); len(cell) < len("1/1/24") || len(cell) > maxDateBytes {
		return false
	}
	if isStandardDate(cell) {
		d.standard, d.valid = true, [2]bool{true, true}
		return true
	}
	var parts [3]string
	rest := withoutWeekday(string(cell))
	start := rest
	for i := range parts {
		if parts[i], rest = nextPart(rest, i > 0); parts[i] == "" {
			return false
		}
	}
	if !d.readClock(strings.TrimPrefix(rest, "日")) {
		return false
	}
	first, second, last := parts[0], parts[1], parts[2]
	switch {
	case len(first) == 4 && isDigit(first[0]):
		d.setBoth(first, second, last)
	case len(last) == 2:
		// 1.2.10 is more often a version.
		d.setBoth("20"+last, second, first)
		d.set(monthFirst, "20"+last, first, second)
		*d = date{shortYear: (d.valid[0] || d.valid[1]) && (start[len(first)] != '.' || len(first) == 2 && len(second) == 2)}
	case !isDigit(first[0]):
		d.setBoth(last, first, second)
	case !isDigit(second[0]) || start[len(first)] == '.':
		d.setBoth(last, second, first)
	default:
		d.set(dayFirst, last, second, first)
		d.set(monthFirst, last, first, second)
	}
	return d.valid[dayFirst] || d.valid[monthFirst] || d.shortYear
}

func isStandardDate(cell []byte) bool {
	const pattern = "0000-00-00 00:00"
	if len(cell) != len(time.DateOnly) && len(cell) < len(pattern) {
		return false
	}
	for i := range min(len(cell), len(pattern)) {
		if b, want := cell[i], pattern[i]; b != want && (want != '0' || !isDigit(b)) && (want != ' ' || b != 'T') {
			return false
		}
	}
	zone := bytes.TrimLeft(cell[min(len(cell), len(pattern)):], "0123456789:.")
	return len(zone) == 0 || string(zone) == "Z" || len(zone) == len("+00:00") && (zone[0] == '+' || zone[0] == '-') && zone[3] == ':'
}

// withoutWeekday takes the day's name off "Monday, 15 January 2024" or "Mon 15/01/2024".
func withoutWeekday(text string) string {
	name, rest := nextPart(text, false)
	for day := time.Sunday; day <= time.Saturday && len(name) >= len("Sun"); day++ {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:len("Sun")]) {
			return strings.TrimLeft(rest, ",. ")
		}
	}
	return text
}

// hasT reports whether a standard date has T before its time, which would not
// compare rightly with the space that SQLite's functions write.
func hasT(cell []byte) bool { return len(cell) > len(time.DateOnly) && cell[len(time.DateOnly)] == 'T' }

// nextPart returns the run of digits or of letters that starts text, after any punctuation.
func nextPart(text string, afterPunctuation bool) (part, rest string) {
	if afterPunctuation {
		text = strings.TrimLeft(text, "-/., 年月")
	}
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == 0 {
		for end < len(text) && 'a' <= text[end]|' ' && text[end]|' ' <= 'z' {
			end++
		}
		return text[:end], text[end:]
	}
	part, rest = text[:end], text[end:]
	for _, ordinal := range []string{"st", "nd", "rd", "th"} {
		rest = strings.TrimPrefix(rest, ordinal)
	}
	return part, rest
}

func (d *date) readClock(text string) bool {
	if text == "" {
		return true
	}
	text = strings.ToUpper(strings.Join(strings.Fields(strings.TrimLeft(text, ",T")), ""))
	text, zone := cutZone(text)
	if start, dotted := strings.CutSuffix(text, ".M."); dotted {
		text = start + "M"
	}
	for _, layout := range []struct{ read, write string }{
		{"15:04", " 15:04"}, {"15:04:05", " 15:04:05.999999999"}, {"3:04PM", " 15:04"}, {"3:04:05PM", " 15:04:05.999999999"},
	} {
		if clock, err := time.Parse(layout.read, text); err == nil {
			d.clock = clock.Format(layout.write) + zone
			return true
		}
	}
	return false
}

// cutZone takes a time zone off a clock, and spells it as SQLite needs: Z or +01:00.
func cutZone(text string) (clock, zone string) {
	for _, utc := range []string{"Z", "UTC", "GMT"} {
		if clock, found := strings.CutSuffix(text, utc); found {
			return clock, "Z"
		}
	}
	sign := strings.IndexAny(text, "+-")
	digits := strings.Replace(text[sign+1:], ":", "", 1)
	if sign < 0 || !allDigits(digits) || len(digits) != 2 && len(digits) != 4 {
		return text, ""
	}
	return text[:sign], text[sign:sign+1] + digits[:2] + ":" + (digits + "00")[2:4]
}

func (d *date) setBoth(year, month, day string) {
	d.set(dayFirst, year, month, day)
	d.day[monthFirst], d.valid[monthFirst] = d.day[dayFirst], d.valid[dayFirst]
}

func (d *date) set(reading int, year, month, day string) {
	layout := "2006 1 2"
	switch {
	case strings.EqualFold(month, "Sept"):
		layout, month = "2006 Jan 2", "Sep"
	case len(month) == len("Jan"):
		layout = "2006 Jan 2"
	case !isDigit(month[0]):
		layout = "2006 January 2"
	}
	if parsed, err := time.Parse(layout, year+" "+month+" "+day); err == nil {
		d.day[reading], d.valid[reading] = parsed, true
	}
}

// appendTo appends the date as SQLite's date functions take it.
func (d *date) appendTo(dst []byte, reading int) []byte {
	return append(d.day[reading].AppendFormat(dst, time.DateOnly), d.clock...)
}
