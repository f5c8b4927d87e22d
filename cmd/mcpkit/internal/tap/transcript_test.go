package tap

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func TestTranscript(t *testing.T) {
	var log strings.Builder
	script := newTranscript(&log, false, strings.Clone)
	at := noon
	say := func(from source, text string) {
		at = at.Add(time.Millisecond)
		script.add(chunk{at, from, []byte(strings.ReplaceAll(text, "V", `"jsonrpc":"2.0"`))})
	}
	say(host, `{V,"id":1,"method":"tools/ca`)
	say(host, `ll","params":{}}`+"\r\n"+`{V,"id":2,"method":"slow"}`+"\n")
	say(stdout, `{V,"id":1,"method":"roots/list"}`+"\n")
	say(host, `{V,"id":1,"error":{"code":-1,"message":"no"}}`+"\n")
	say(stdout, "\x1b[1mReady\n"+`{"level":"info"}`+"\n"+`[{V,"id":1,"result":{}}]`+"\n")
	say(host, `{V,"id":3,"method":"a"}`+"\n"+`{V,"method":"notifications/cancelled","params":{"requestId":3}}`+"\n")
	say(stdout, `{V,"id":3,"result":{}}`+"\n")
	say(host, `{V,"id":4,"method":"subscriptions/listen"}`+"\n")
	script.flagOverdue(at)
	script.flagOverdue(at.Add(patience))
	script.flagOverdue(at.Add(2 * patience))
	say(stderr, "last words")
	script.finish(noon.Add(time.Minute))

	const want = `12:00:00.002 -> #1 tools/call {}
12:00:00.002 -> #2 slow
12:00:00.003 <- #1 roots/list
12:00:00.004 -> #1 roots/list in 1.00 ms: error -1: no
12:00:00.005 !! stray stdout, not a message: "\x1b[1mReady"
12:00:00.005 !! stray stdout, not a message: {"level":"info"}
12:00:00.005 <- #1 tools/call in 3.00 ms: {}
12:00:00.006 -> #3 a
12:00:00.006 -> notifications/cancelled {"requestId":3}
12:00:00.007 !! <- #3 answers no open request: {}
12:00:00.008 -> #4 subscriptions/listen
12:00:20.008 !! unanswered so far: -> #2 slow, after 20.0 s
12:01:00.000 stderr last words
12:01:00.000 !! unanswered at the end: -> #2 slow, after 60.0 s
12:01:00.000 -- requests: 5, left open: 1, lines that were not messages: 2
`
	if diff := cmp.Diff(want, log.String()); diff != "" {
		t.Error(diff)
	}
}

func TestLongMessagesAreCutOnlyWithANote(t *testing.T) {
	long := "x" + strings.Repeat("é", maxShown)
	for full, want := range map[bool]string{false: "é [and 2002 more bytes; --full logs them]\n", true: long + "\n"} {
		var log strings.Builder
		newTranscript(&log, full, strings.Clone).add(chunk{noon, stderr, []byte(long + "\n")})
		servertest.Contains(t, log.String(), want)
	}
}

// FuzzTranscript checks that no traffic can forge a line or reach the terminal.
func FuzzTranscript(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":"\n","method":"a\nb\u001b"}`+"\n", `{"jsonrpc":"2.0","id":"\n","error":{"message":"\r"}}`)
	f.Add("[]\n\n", "\xff\x1b[2J")
	f.Fuzz(func(t *testing.T, fromHost, fromServer string) {
		var log strings.Builder
		script := newTranscript(&log, false, strings.Clone)
		script.add(chunk{noon, host, []byte(fromHost)})
		script.add(chunk{noon, stdout, []byte(fromServer)})
		script.finish(noon)
		for line := range strings.Lines(log.String()) {
			if !strings.HasPrefix(line, "12:00:00.000 ") || strings.ContainsFunc(line[:len(line)-1], func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
				t.Fatalf("the log has the line %q", line)
			}
		}
	})
}
