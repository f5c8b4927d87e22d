package edit

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const contextLines = 3

// Diff returns the changes as a unified diff of at most room bytes, and whether
// that is all of them. Very long lines are clipped, and say so.
func (d *Draft) Diff(name string, room int) (diff string, whole bool) {
	var edits []udiff.Edit
	regions, first, last, size := d.changed, 0, 0, 0
	for len(regions) > 0 && size <= room {
		// Widen the region to whole lines, and take in those that it then meets.
		r := regions[0]
		oldStart := lineStart(d.original, r.oldStart)
		start, oldEnd := r.start-(r.oldStart-oldStart), r.oldStart+1
		for len(regions) > 0 && (regions[0].oldStart < oldEnd || oldEnd == len(d.original)) {
			if r, regions = regions[0], regions[1:]; r.oldEnd+1 >= oldEnd {
				oldEnd = lineEnd(d.original, r.oldEnd)
			}
		}
		if len(edits) == 0 {
			first = oldStart
		}
		for _, e := range udiff.Lines(d.original[oldStart:oldEnd], d.Text[start:r.end+oldEnd-r.oldEnd]) {
			if n := len(edits) - 1; n >= 0 && edits[n].End == oldStart+e.Start { // neighbours read better as one
				edits[n].End, edits[n].New = oldStart+e.End, edits[n].New+e.New
			} else {
				edits = append(edits, udiff.Edit{Start: oldStart + e.Start, End: oldStart + e.End, New: e.New})
			}
			size += min(e.End-e.Start, maxLineBytes) + min(len(e.New), maxLineBytes)
		}
		last = oldEnd
	}
	// Only the lines that are shown need splitting.
	for range contextLines {
		first, last = lineStart(d.original, max(first-1, 0)), lineEnd(d.original, last)
	}
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start-first, edits[i].End-first
	}
	unified, _ := udiff.ToUnifiedDiff(name, name, d.original[first:last], edits, contextLines) // the edits are in order and in range
	linesBefore := strings.Count(d.original[:first], "\n")
	for _, hunk := range unified.Hunks {
		hunk.FromLine, hunk.ToLine = hunk.FromLine+linesBefore, hunk.ToLine+linesBefore
		for i, line := range hunk.Lines {
			if body := strings.TrimSuffix(line.Content, "\n"); len(body) > maxLineBytes {
				hunk.Lines[i].Content = clip(body) + line.Content[len(body):]
			}
		}
	}
	var out strings.Builder
	for line := range strings.Lines(unified.String()) {
		if out.Len()+len(line) > room {
			return out.String(), false
		}
		out.WriteString(line)
	}
	return out.String(), len(regions) == 0
}
