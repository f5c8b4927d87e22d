package main

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
)

// maxDateLength is above that of any date with a time and a zone.
const maxDateLength = 60

// dateLayouts are the spellings of a day, a month and a year, after [plainDate].
var dateLayouts = []struct {
	layouts             []string
	years, months, days int
}{
	{layouts: []string{"2006 1 2", "20060102", "2 Jan 2006", "Jan 2 2006", "2006 Jan 2", "2 1 2006", "1 2 2006"}, days: 1},
	{layouts: []string{"2006 1", "Jan 2006", "1 2006"}, months: 1},
	{layouts: []string{"2006"}, years: 1},
}

func todayInUTC() time.Time { return report.Date(time.Now().UTC()) }

// parseDates returns the first and last date of a day, a month or a year.
func parseDates(argument, text string, today time.Time) (first, last time.Time, err error) {
	text = cut(text, maxDateLength)
	if date, ok := relativeDate(text, today); ok {
		return date, date, nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date, date, nil
	}
	plain := plainDate(text)
	for _, kind := range dateLayouts {
		for _, layout := range kind.layouts {
			date, err := time.Parse(layout, plain)
			if err != nil {
				continue
			}
			if !last.IsZero() && !date.Equal(first) {
				return first, last, fault.InvalidArgument.Errorf("%s %q can be %s or %s", argument, text, first.Format(time.DateOnly), date.Format(time.DateOnly)).
					Hint("Give one of those")
			}
			first, last = date, date.AddDate(kind.years, kind.months, kind.days-1)
		}
	}
	if !last.IsZero() {
		return first, last, nil
	}
	// A day with no year is the one nearest to today.
	for _, layout := range []string{"2 Jan", "Jan 2"} {
		if day, err := time.Parse(layout, plain); err == nil {
			for _, years := range []int{0, 1, -1} {
				if date := day.AddDate(today.Year()+years, 0, 0); date.Day() == day.Day() && date.Sub(today).Abs() <= 183*report.Day {
					return date, date, nil
				}
			}
		}
	}
	hint := "Write it as YYYY-MM-DD"
	if _, err := time.Parse("Jan", plain); err == nil {
		hint = "Add a year, or call get_history with no dates for what each month is usually like"
	}
	return first, last, fault.InvalidArgument.Errorf("%s %q is not a date", argument, text).Hint("%s", hint)
}

// relativeDate reads a word such as tomorrow. A weekday is today or within the next six days.
func relativeDate(text string, today time.Time) (time.Time, bool) {
	word := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "this ")
	if i := slices.Index([]string{"yesterday", "today", "tomorrow"}, word); i >= 0 {
		return today.Add(time.Duration(i-1) * report.Day), true
	}
	for days := range time.Duration(7) {
		if date := today.Add(days * report.Day); abbreviates(word, date.Weekday().String()) {
			return date, true
		}
	}
	return today, false
}

// abbreviates reports whether word is a name, or three or more of its first letters.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

// plainDate reduces "Friday, May 3rd, 2024 10:00" to "may 3 2024".
func plainDate(text string) string {
	if date, rest, timed := strings.Cut(text, ":"); timed && strings.Trim(strings.ToUpper(rest), "0123456789:.+- ZAPM") == "" {
		text = strings.TrimSuffix(strings.TrimRight(date, "0123456789"), "T")
	}
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("-/.,年月日", r) || unicode.IsSpace(r) }) {
		if number := strings.TrimRight(word, "stndrh"); number != "" && unicode.IsDigit(rune(number[0])) {
			word = number
		}
		for month := time.January; month <= time.December; month++ {
			if abbreviates(word, month.String()) {
				word = word[:3]
			}
		}
		weekday := false
		for day := time.Sunday; day <= time.Saturday; day++ {
			weekday = weekday || abbreviates(word, day.String())
		}
		if !weekday && word != "of" && word != "the" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
