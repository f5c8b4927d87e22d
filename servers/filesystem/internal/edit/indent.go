package edit

import (
	"cmp"
	"slices"
	"strings"
)

const (
	blanks = " \t"
	// nearLines is how far, each way, old lines are asked how to indent a new one.
	nearLines = 200
)

// A line is split into its indentation and the rest, without final blanks.
type line struct{ indent, body, raw string }

func parseLine(raw string) line {
	body := strings.TrimLeft(raw, blanks)
	return line{raw[:len(raw)-len(body)], strings.TrimRight(body, blanks), raw}
}

func parseLines(text string) (lines []line) {
	for raw := range strings.SplitSeq(text, "\n") {
		lines = append(lines, parseLine(raw))
	}
	return lines
}

// findReindented finds oldText as whole lines whose blanks at each end may
// differ, and gives newText the indentation that the text has there.
func findReindented(text, oldText, newText string, all bool) (spans []span) {
	oldText, wholeLines := strings.CutSuffix(oldText, "\n")
	if strings.Trim(oldText, blanks+"\n") == "" {
		return nil
	}
	old, wanted := parseLines(oldText), parseLines(newText)
	bodies, sought := bodiesOf(text), bodiesOf(oldText)
	// start is where the line begins in text that follows position at in bodies.
	for start, at, from := 0, 0, 0; len(spans) <= searchLimit(all); {
		i := strings.Index(bodies[from:], sought)
		if i < 0 {
			break
		}
		for range strings.Count(bodies[at:from+i], "\n") {
			start = lineEnd(text, start)
		}
		if at, from = from+i, from+i+1; all {
			from = at + len(sought) - 1
		}
		found, end := linesAt(text, start, len(old))
		if isFlat(old) && !isFlat(found) && !isFlat(wanted) {
			return nil // newText's indentation may repeat the file's, or add to it
		}
		replacement := reindent(old, found, wanted)
		if wholeLines && end < len(text) {
			end++
		} else if wholeLines {
			replacement = strings.TrimSuffix(replacement, "\n")
		}
		spans = append(spans, span{start, end, replacement})
	}
	return spans
}

// bodiesOf returns the lines without their blanks, each between two line breaks.
func bodiesOf(text string) string {
	var bodies strings.Builder
	bodies.Grow(len(text) + 2)
	bodies.WriteByte('\n')
	for raw := range strings.SplitSeq(text, "\n") {
		bodies.WriteString(parseLine(raw).body)
		bodies.WriteByte('\n')
	}
	return bodies.String()
}

// isFlat reports whether all lines that are not blank have one indentation.
func isFlat(lines []line) bool {
	first := slices.IndexFunc(lines, func(l line) bool { return l.body != "" })
	return !slices.ContainsFunc(lines, func(l line) bool { return l.body != "" && l.indent != lines[first].indent })
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the position after the line's ending.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// linesAt returns n lines from start, and where the last one ends.
func linesAt(text string, start, n int) (found []line, end int) {
	for range n {
		raw, _, _ := strings.Cut(text[start:], "\n")
		found, start = append(found, parseLine(raw)), start+len(raw)+1
	}
	return found, start - 1
}

// reindent writes the lines of replacement as the file would: old is how the
// model wrote the lines that the file has as found.
func reindent(old, found, replacement []line) string {
	lastUse, lastOld := lastPlaces(replacement), lastPlaces(old)
	out := make([]string, len(replacement))
	next := 0 // the first old line that has no counterpart yet
	for i, l := range replacement {
		counterpart := min(next, len(old)-1)
		if last, isOld := lastOld[l.body]; isOld && last >= next && (l.body != "" || old[next].body == "") {
			counterpart = next + slices.IndexFunc(old[next:], func(o line) bool { return o.body == l.body })
			next = counterpart + 1
		} else if l.body != "" && next < len(old) && lastUse[old[next].body] <= i {
			next++ // it replaces that line, and is not put before it
		}
		switch {
		case l.raw == old[counterpart].raw && (l.body != "" || i < len(replacement)-1):
			out[i] = found[counterpart].raw
		case l.body == "":
			out[i] = l.raw
		default:
			from, to := max(counterpart-nearLines, 0), min(counterpart+nearLines, len(old))
			out[i] = translate(l.indent, old[from:to], found[from:to], counterpart-from) + l.raw[len(l.indent):]
		}
	}
	return strings.Join(out, "\n")
}

func lastPlaces(lines []line) map[string]int {
	places := map[string]int{}
	for i, l := range lines {
		places[l.body] = i
	}
	return places
}

// translate returns the file's indentation for the model's, going by the old
// line that is most like it, and among those the nearest to line near.
func translate(indent string, old, found []line, near int) string {
	distance := func(a, b int) int { return max(a-b, b-a) }
	best, bestScore := -1, 0
	for i, l := range old {
		score := distance(len(l.indent), len(indent))*len(old) + distance(i, near)
		if l.body != "" && (best < 0 || score < bestScore) {
			best, bestScore = i, score
		}
	}
	if best < 0 {
		return indent
	}
	base, extra := found[best].indent, len(indent)-len(old[best].indent)
	if extra == 0 {
		return base
	}
	modelStep, fileStep := steps(indent, old, found)
	width := distance(extra, 0)
	change := strings.Repeat(fileStep, width/modelStep) + strings.Repeat(" ", width%modelStep)
	if extra > 0 {
		return base + change
	}
	return base[:max(0, len(base)-len(change))]
}

// steps returns how many of the model's blanks make which of the file's.
func steps(indent string, old, found []line) (modelStep int, fileStep string) {
	usesTabs, usesSpaces := false, false
	for i, l := range old {
		if l.body == "" {
			continue
		}
		usesTabs, usesSpaces = usesTabs || strings.HasPrefix(found[i].indent, "\t"), usesSpaces || strings.HasPrefix(found[i].indent, " ")
		if i == 0 || old[i-1].body == "" {
			continue
		}
		outer, inner := i-1, i
		if len(old[outer].indent) > len(old[inner].indent) {
			outer, inner = inner, outer
		}
		width := len(old[inner].indent) - len(old[outer].indent)
		if step, ok := strings.CutPrefix(found[inner].indent, found[outer].indent); ok && step != "" && width > 0 && (modelStep == 0 || width < modelStep) {
			modelStep, fileStep = width, step
		}
	}
	const spacesInTab = 4
	modelUsesTabs := strings.HasPrefix(indent, "\t")
	switch {
	case modelStep > 0:
		return modelStep, fileStep
	case usesTabs && !modelUsesTabs:
		return min(spacesInTab, cmp.Or(len(indent), spacesInTab)), "\t"
	case usesSpaces && modelUsesTabs:
		return 1, strings.Repeat(" ", spacesInTab)
	case modelUsesTabs:
		return 1, "\t"
	}
	return 1, " "
}
