package edit

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const crlf = "\r\n"

// A view is a text with LF for each CRLF. Edits are found in it, and then
// restored to the text's own positions and line endings.
type view struct{ text, source string }

func withLF(text string) string { return strings.ReplaceAll(text, crlf, "\n") }

// view returns what to match in, and oldText and newText to suit. An edit that
// is about line endings is taken as typed.
func (d *Draft) view(oldText, newText string) (v view, plainOld, plainNew string) {
	plainOld, plainNew = withLF(oldText), withLF(newText)
	if plainOld == plainNew && oldText != newText || strings.Contains(plainOld, "\r") {
		return view{d.Text, d.Text}, oldText, newText
	}
	if v = (view{withLF(d.Text), d.Text}); len(v.text) == len(v.source) && plainOld == oldText {
		plainNew = newText
	}
	return v, plainOld, plainNew
}

func (v view) restore(spans []span) (restored []span) {
	if len(v.text) == len(v.source) {
		return spans
	}
	at := cursor{source: v.source, nextCRLF: -1, nextLF: -1, lastLF: strings.LastIndexByte(v.source, '\n')}
	for _, s := range spans {
		// Lines that an edit leaves alone must keep their endings.
		parts := []udiff.Edit{{End: s.end - s.start, New: s.text}}
		if old := v.text[s.start:s.end]; strings.Contains(old, "\n") {
			parts = udiff.Lines(old, s.text)
		}
		for _, part := range parts {
			start, end := at.moveTo(s.start+part.Start), at.moveTo(s.start+part.End)
			restored = append(restored, span{start, end, withEndings(part.New, v.source[start:end], &at)})
		}
	}
	return restored
}

// withEndings gives each line of text the ending of the line of old that it
// replaces, or else that of its neighbour.
func withEndings(text, old string, at *cursor) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var out strings.Builder
	isCRLF := at.lineHasCRLF()
	for line := range strings.Lines(text) {
		if oldLine, rest, ok := strings.Cut(old, "\n"); ok {
			isCRLF, old = strings.HasSuffix(oldLine, "\r"), rest
		}
		if body, ok := strings.CutSuffix(line, "\n"); ok && isCRLF {
			line = body + crlf
		}
		out.WriteString(line)
	}
	return out.String()
}

// A cursor turns rising positions in a view into positions in its source.
type cursor struct {
	source                   string
	inView, inSource         int
	nextCRLF, nextLF, lastLF int
}

func (c *cursor) find(s string, known *int) int {
	if *known < c.inSource {
		*known = len(c.source)
		if i := strings.Index(c.source[c.inSource:], s); i >= 0 {
			*known = c.inSource + i
		}
	}
	return *known
}

func (c *cursor) moveTo(position int) int {
	for {
		gap := c.find(crlf, &c.nextCRLF) - c.inSource
		if position-c.inView <= gap {
			c.inView, c.inSource = position, c.inSource+position-c.inView
			return c.inSource
		}
		c.inView, c.inSource = c.inView+gap+1, c.inSource+gap+len(crlf)
	}
}

// lineHasCRLF reports how the line at the cursor ends, or else the last one that does.
func (c *cursor) lineHasCRLF() bool {
	end := min(c.find("\n", &c.nextLF), c.lastLF)
	return end > 0 && c.source[end-1] == '\r'
}
