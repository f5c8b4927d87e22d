package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

func writeJSON(w io.Writer, value any) error {
	encoded, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true), jsonview.Lenient)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", printable(string(encoded)))
	}
	return err
}

// writeLine writes a line that may hold others' text.
func writeLine(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, printable(fmt.Sprintf(format, args...)))
}

// writeTable aligns rows under a header of tab-separated titles. Without rows
// it writes nothing.
func writeTable(w io.Writer, header string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(strings.Join(strings.Fields(cell), " "))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // into memory
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// firstSentence shortens a description for a table.
func firstSentence(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	if sentence, _, more := strings.Cut(text, ". "); more {
		return sentence + "."
	}
	return text
}

// printable spells out the characters in others' text that a terminal would
// obey: controls, and overrides of the text's direction. Tabs and line breaks
// stay, and JSON keeps its meaning.
func printable(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202D' || r == '\u202E' {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// oneLine keeps others' text from passing for a line of ours.
func oneLine(text string) string { return strings.ReplaceAll(printable(text), "\n", `\n`) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
