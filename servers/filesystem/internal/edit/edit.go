// Package edit replaces text in a file's content and leaves every other byte
// alone. It forgives the line endings and the indentation that a model gets
// wrong, and refuses what is ambiguous. Start at [Draft].
package edit

import (
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const (
	// MaxBytes is the size of the largest text, before or after an edit.
	MaxBytes = 128 << 20
	// maxReplacements is the most that one edit makes in one file.
	maxReplacements = 1_000_000
)

func tooLarge() error {
	return fault.TooLarge.Errorf("the edit makes over %d replacements or over %d MiB of text", maxReplacements, MaxBytes>>20)
}

// A Draft is a text with the edits made to it so far.
type Draft struct {
	Text     string
	original string
	changed  []region
}

// A span is new text for the bytes from start to end.
type span struct {
	start, end int
	text       string
}

// A region is where the original and the draft may differ.
type region struct{ oldStart, oldEnd, start, end int }

// New returns a draft without edits.
func New(text string) *Draft { return &Draft{Text: text, original: text} }

// Changed reports whether the text differs from the original.
func (d *Draft) Changed() bool { return d.Text != d.original }

// Replace replaces oldText, which must occur exactly once unless all is set.
func (d *Draft) Replace(oldText, newText string, all bool) error {
	if oldText == "" {
		return fault.InvalidArgument.Errorf("oldText is empty").Hint("Give the text to replace; to add at the end, use write_file with append")
	}
	view, plainOld, plainNew := d.view(oldText, newText)
	spans := findExact(view.text, plainOld, plainNew, all)
	if len(spans) == 0 {
		spans = findReindented(view.text, plainOld, plainNew, all)
	}
	switch {
	case len(spans) == 0:
		return notFound(view.text, plainOld)
	case len(spans) > 1 && !all:
		return ambiguous(view.text, spans)
	}
	return d.apply(view, spans)
}

// findExact finds overlapping occurrences too, unless all are to be replaced.
func findExact(text, oldText, newText string, all bool) (spans []span) {
	for from := 0; len(spans) <= searchLimit(all); {
		i := strings.Index(text[from:], oldText)
		if i < 0 {
			break
		}
		spans = append(spans, span{from + i, from + i + len(oldText), newText})
		if from += i + 1; all {
			from += len(oldText) - 1
		}
	}
	return spans
}

// searchLimit is how many occurrences are worth finding.
func searchLimit(all bool) int {
	if all {
		return maxReplacements
	}
	return maxListed
}

// apply makes replacements that were found in a view, in order and apart.
func (d *Draft) apply(v view, spans []span) error {
	size := len(d.Text)
	for _, s := range spans {
		size += len(s.text) - (s.end - s.start)
	}
	if size > MaxBytes || len(spans) > maxReplacements {
		return tooLarge()
	}
	spans = v.restore(spans)
	var text strings.Builder
	text.Grow(size)
	done := 0
	for _, s := range spans {
		text.WriteString(d.Text[done:s.start])
		text.WriteString(s.text)
		done = s.end
	}
	text.WriteString(d.Text[done:])
	d.Text, d.changed = text.String(), merge(d.changed, spans)
	return nil
}

// merge returns the changed regions once spans are applied. Both come in the
// positions of the text between the earlier edits and these.
func merge(regions []region, spans []span) (merged []region) {
	toOld, toNew := 0, 0
	for len(regions)+len(spans) > 0 {
		var start int
		if len(spans) == 0 || len(regions) > 0 && regions[0].start < spans[0].start {
			start = regions[0].start
		} else {
			start = spans[0].start
		}
		r, end := region{oldStart: start + toOld, start: start + toNew}, start
		for touching := true; touching; {
			switch {
			case len(regions) > 0 && regions[0].start <= end:
				end, toOld = max(end, regions[0].end), regions[0].oldEnd-regions[0].end
				regions = regions[1:]
			case len(spans) > 0 && spans[0].start <= end:
				end, toNew = max(end, spans[0].end), toNew+len(spans[0].text)-(spans[0].end-spans[0].start)
				spans = spans[1:]
			default:
				touching = false
			}
		}
		r.oldEnd, r.end = end+toOld, end+toNew
		merged = append(merged, r)
	}
	return merged
}
