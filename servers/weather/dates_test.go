package main

import (
	"strings"
	"testing"
	"time"
)

func TestDatesAsPeopleTypeThem(t *testing.T) {
	today := time.Date(2026, 12, 30, 0, 0, 0, 0, time.UTC) // a Wednesday
	for want, texts := range map[string][]string{
		"2024-05-23 2024-05-23": {
			"2024-05-23", " 2024/5/23 ", "2024.5.23", "20240523", "2024-05-23T23:30:00-07:00", "2024-05-23 10:00", "23.05.2024", "5/23/2024",
			"23 May 2024", "May 23rd, 2024", "Thursday the 23rd of MAY 2024", "23-may-2024", "2024年5月23日",
		},
		"2024-05-05 2024-05-05": {"05/05/2024"},
		"2024-09-01 2024-09-30": {"2024-09", "September 2024", "Sept. 2024", "9/2024"},
		"2024-01-01 2024-12-31": {"2024"},
		"2026-12-29 2026-12-29": {"yesterday", "Dec 29"},
		"2026-12-30 2026-12-30": {"Today", "wednesday"},
		"2026-12-31 2026-12-31": {"tomorrow ", "Thurs"},
		"2027-01-02 2027-01-02": {"this Saturday", "sat", "2 January", "Sat Jan 2nd"},
		"can be":                {"01/02/2024", "1.2.2024"},
		"is not a date":         {"next Saturday", "2023-02-29", "29 Feb", "1/2/24", "3/5", "May", "2024-05-23 to 2024-05-25", "2024-05-23 10:00 to 2024-05-25", strings.Repeat("9", 1e6)},
	} {
		for _, text := range texts {
			first, last, err := parseDates("date", text, today)
			got := first.Format(time.DateOnly) + " " + last.Format(time.DateOnly)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%.60q is %s, want %s", text, got, want)
			}
		}
	}
}
