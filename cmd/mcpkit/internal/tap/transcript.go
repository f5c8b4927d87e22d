package tap

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

const (
	// patience is how long a request is open before it is flagged. A host may
	// kill the tap, so that cannot wait for the end.
	patience = 20 * time.Second
	// maxShown is how much of a message is logged, unless all is asked for.
	maxShown = 2000
)

// The marks that follow a line's time.
const (
	markFlag = "!!"
	markNote = "--"
)

var marks = [...]string{host: "->", stdout: "<-", stderr: "stderr"}

// A transcript turns the bytes of the three streams into timed lines.
type transcript struct {
	log  io.Writer
	full bool
	mask func(string) string
	// partial holds each stream's unfinished line, and skipped what that has
	// had beyond the limit.
	partial [ourselves][]byte
	skipped [ourselves]int
	open    map[requestKey]*request

	requests, strays int
}

// A requestKey has the asker too, since each side numbers its own requests.
type requestKey struct {
	asker source
	id    string
}

type request struct {
	requestKey
	at     time.Time
	method string
	// excused requests need no answer, and flagged ones are known to be late.
	excused, flagged bool
}

func newTranscript(log io.Writer, full bool, mask func(string) string) *transcript {
	return &transcript{log: log, full: full, mask: mask, open: map[requestKey]*request{}}
}

func (t *transcript) add(c chunk) {
	if c.source == ourselves {
		t.line(c.at, markNote, "%s", t.shown(c.data))
		return
	}
	partial := &t.partial[c.source]
	if c.data == nil && len(*partial) > 0 {
		if c.source != stderr {
			t.line(c.at, markFlag, "the next line has no line break, so it may never be read")
		}
		c.data = []byte("\n")
	}
	for piece := range bytes.Lines(c.data) {
		if len(*partial) < client.MaxMessageBytes {
			*partial = append(*partial, piece...)
		} else {
			t.skipped[c.source] += len(piece)
		}
		if piece[len(piece)-1] == '\n' {
			t.addLine(c.at, c.source, *partial)
			*partial, t.skipped[c.source] = (*partial)[:0], 0
		}
	}
}

func (t *transcript) addLine(at time.Time, from source, line []byte) {
	if skipped := t.skipped[from]; skipped > 0 {
		t.line(at, markFlag, "%s a line of %d bytes is too long to follow", marks[from], len(line)+skipped)
		return
	}
	line = bytes.TrimRight(line, "\r\n")
	if from == stderr {
		t.line(at, marks[from], "%s", t.shown(line))
		return
	}
	messages := client.ParseLine(line)
	for _, m := range messages {
		t.addMessage(at, from, m)
	}
	if len(messages) == 0 {
		t.strays++
		t.line(at, markFlag, "stray %s, not a message: %s", [...]string{host: "stdin", stdout: "stdout"}[from], cmp.Or(t.shown(line), "(an empty line)"))
	}
}

func (t *transcript) addMessage(at time.Time, from source, m client.Message) {
	switch {
	case m.Method == "":
		t.addReply(at, from, m)
	case m.ID != nil:
		key := requestKey{from, string(m.ID)}
		if earlier := t.open[key]; earlier != nil {
			t.line(at, markFlag, "#%s is still in use by %s", t.shown(m.ID), earlier.method)
		}
		t.requests++
		t.open[key] = &request{requestKey: key, at: at, method: t.shown([]byte(m.Method)), excused: m.Method == "subscriptions/listen"}
		t.line(at, marks[from], "#%s %s %s", t.shown(m.ID), t.open[key].method, t.shown(m.Params))
	default:
		t.line(at, marks[from], "%s %s", t.shown([]byte(m.Method)), t.shown(m.Params))
		var cancelled struct {
			ID jsontext.Value `json:"requestId"`
		}
		if m.Method == "notifications/cancelled" && json.Unmarshal(m.Params, &cancelled, jsonview.Lenient) == nil {
			delete(t.open, requestKey{from, string(cancelled.ID)})
		}
	}
}

func (t *transcript) addReply(at time.Time, from source, m client.Message) {
	body := t.shown(m.Result)
	if m.Error != nil {
		body = "error " + t.shown(fmt.Appendf(nil, "%d: %s %s", m.Error.Code, m.Error.Message, []byte(m.Error.Data)))
	}
	key := requestKey{host + stdout - from, string(m.ID)}
	asked := t.open[key]
	if asked == nil {
		t.line(at, markFlag, "%s #%s answers no open request: %s", marks[from], t.shown(m.ID), body)
		return
	}
	delete(t.open, key)
	t.line(at, marks[from], "#%s %s in %.2f ms: %s", t.shown(m.ID), asked.method, at.Sub(asked.at).Seconds()*1000, body)
}

// waiting returns the requests that should be answered, oldest first.
func (t *transcript) waiting() []*request {
	all := slices.SortedFunc(maps.Values(t.open), func(a, b *request) int { return cmp.Or(a.at.Compare(b.at), strings.Compare(a.id, b.id)) })
	return slices.DeleteFunc(all, func(r *request) bool { return r.excused })
}

func (t *transcript) flagOverdue(now time.Time) {
	for _, r := range t.waiting() {
		if !r.flagged && now.Sub(r.at) >= patience {
			r.flagged = true
			t.flagUnanswered(now, r, "so far")
		}
	}
}

func (t *transcript) flagUnanswered(now time.Time, r *request, when string) {
	t.line(now, markFlag, "unanswered %s: %s #%s %s, after %.1f s", when, marks[r.asker], t.shown([]byte(r.id)), r.method, now.Sub(r.at).Seconds())
}

func (t *transcript) finish(now time.Time) {
	for from := range ourselves {
		t.add(chunk{at: now, source: from})
	}
	waiting := t.waiting()
	for _, r := range waiting {
		t.flagUnanswered(now, r, "at the end")
	}
	t.line(now, markNote, "requests: %d, left open: %d, lines that were not messages: %d", t.requests, len(waiting), t.strays)
}

func (t *transcript) line(at time.Time, mark, format string, args ...any) {
	fmt.Fprintf(t.log, "%s %s %s\n", at.Format("15:04:05.000"), mark, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// shown returns others' text on one line, with no secret and nothing that a
// terminal obeys. It masks before it cuts, or half a secret could remain.
func (t *transcript) shown(data []byte) string {
	text, more := t.mask(string(data)), ""
	if !t.full && len(text) > maxShown {
		end := maxShown
		for end > maxShown-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		text, more = text[:end], fmt.Sprintf(" [and %d more bytes; --full logs them]", len(text)-end)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' || r == '\uFEFF' }) {
		return strconv.Quote(text) + more
	}
	return text + more
}
