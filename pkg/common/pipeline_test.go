package common_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const fixture = "test/fixture"

type args = servertest.Args

func startRaw(t *testing.T, flags ...string) *servertest.Raw {
	t.Helper()
	return servertest.StartRaw(t, servertest.Command(t, fixture, flags...))
}

// textOf returns the first text block of a reply.
func textOf(t *testing.T, reply string) string {
	t.Helper()
	var message struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"result"`
	}
	if err := json.Unmarshal([]byte(reply), &message); err != nil || len(message.Result.Content) == 0 {
		t.Fatalf("not a tool result: %.500s", reply)
	}
	return message.Result.Content[0].Text
}

func TestArgumentsAreCoercedTowardTheirType(t *testing.T) {
	server := startRaw(t)
	for sent, want := range map[string]string{
		`{"name":"a"}`: `{"name":"a","count":3}`,
		`{"name":"a","count":"5","flag":"True","ratio":" 0.5"}`:       `{"name":"a","count":5,"ratio":0.5,"flag":true}`,
		`{"name":"a","count":null,"flag":"","mode":"","tags":"null"}`: `{"name":"a","count":3}`,
		`{"name":"null","count":5.0,"mode":"FAST"}`:                   `{"name":"null","count":5,"mode":"fast"}`,
		`{"name":"[1, 2]","big":9007199254740993}`:                    `{"name":"[1, 2]","count":3,"big":9007199254740993}`,
		`{"name":10001,"big":"9007199254740993.0","count":1e1}`:       `{"name":"10001","count":10,"big":9007199254740993}`,
		`{"name":"a","tags":"[\"x\",\"y\"]"}`:                         `{"name":"a","count":3,"tags":["x","y"]}`,
		`{"name":"a","tags":"[ab]*.go"}`:                              `{"name":"a","count":3,"tags":["[ab]*.go"]}`,
		`{"name":"a","edits":"[{\"old\":\"5\"}]"}`:                    `{"name":"a","count":3,"edits":[{"old":"5"}]}`,
		`{"name":"a","edits":{"old":"x"}}`:                            `{"name":"a","count":3,"edits":[{"old":"x"}]}`,
		`{"name":"a","params":[9007199254740993]}`:                    `{"name":"a","count":3,"params":"[9007199254740993]"}`,
		`"{\"name\":\"a\"}"`:                                          `{"name":"a","count":3}`,
	} {
		if got := textOf(t, server.Ask(servertest.CallLine(1, "show_typed", sent))); got != want {
			t.Errorf("%s became %s, want %s", sent, got, want)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	server := startRaw(t)
	for sent, want := range map[string]string{
		`{}`:                                      "name is required. A name.",
		`null`:                                    "name is required",
		`[1]`:                                     "the arguments must be an object, not [1].",
		`{"name":{"a":1}}`:                        `name must be a string, not {"a":1}.`,
		`{"name":"a","count":1.9}`:                "count must be a whole number",
		`{"name":"a","count":"many"}`:             `not "many"`,
		`{"name":"a","count":0}`:                  "count must be at least 1, not 0.",
		`{"name":"a","count":101}`:                "count must be at most 100",
		`{"name":"a","big":9223372036854775808}`:  "within 64 bits",
		`{"name":"a","big":1e-999999999}`:         "whole number",
		`{"name":"a","ratio":"NaN"}`:              "ratio must be a number",
		`{"name":"a","ratio":1e999}`:              "ratio must be a number",
		`{"name":"a","flag":"yes"}`:               "flag must be true or false",
		`{"name":"a","mode":"medium"}`:            "mode must be one of fast, slow",
		`{"name":"a","tags":5}`:                   "tags must be an array",
		`{"name":"a","tags":[null]}`:              "tags[0] must be a string",
		`{"name":"a","edits":[{"old":"x"},{}]}`:   "edits[1].old is required",
		`{"name":"a","cuont":1}`:                  `unknown argument "cuont". Did you mean count? The valid ones are name, count, big`,
		`{"name":"a","name":"b"}`:                 "duplicate",
		`{"name":"half a pair \ud83d of emojis"}`: "surrogate",
	} {
		reply := server.Ask(servertest.CallLine(1, "show_typed", sent))
		servertest.Contains(t, reply, `"isError":true`, `"id":1`)
		servertest.Contains(t, textOf(t, reply), "invalid_argument: ", want)
	}
}

func TestRawToolSkipsCoercionAndBudget(t *testing.T) {
	sent := `{"n": 9007199254740993,"s":"5","long":"` + strings.Repeat("x", 40_000) + `"}`
	if got := textOf(t, startRaw(t).Ask(servertest.CallLine(1, "show_raw", sent))); got != sent {
		t.Errorf("got %.100s", got)
	}
}

func TestFailuresLeaveTheServerWorking(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		s := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, fixture))
		if got := s.Fails(fault.NotFound, "fail", args{"n": 0}); got != "not_found: no such thing. Try another." {
			t.Errorf("got %q", got)
		}
		servertest.Lacks(t, s.Fails(fault.Internal, "panic", nil), "private detail")
		s.Fails(fault.Internal, "show_record", args{"infinite": true})
		for tool, want := range map[string]string{"show_typd": "Did you mean show_typed?", "write_note": "without --write"} {
			_, err := s.Try(t.Context(), tool, nil)
			servertest.Contains(t, fmt.Sprint(err), tool, want)
		}
		_, err := s.Try(t.Context(), "fail", args{"n": -32001})
		servertest.Contains(t, fmt.Sprint(err), "as asked")

		var record struct{ Caller string }
		if s.Record("show_record", nil, &record); record.Caller != "local" {
			t.Errorf("caller %q", record.Caller)
		}
		servertest.Contains(t, s.Text("show_record", nil), `"caller":"local"`)
		servertest.Eventually(t, "the panic is logged", func() bool { return strings.Contains(s.Stderr.String(), "private detail") })
	})
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, fixture, "--timeout", "50ms", "--timeout", "sleep_ms=80ms", "--timeout", "show_counts=30s")
	servertest.Contains(t, s.Fails(fault.Timeout, "sleep_ms", args{"n": 60_000}), "80ms")
	servertest.Contains(t, s.Fails(fault.Timeout, "hang", nil), "50ms")
	servertest.Contains(t, s.Text("show_counts", nil), "cancelled=1")
}

func TestBudgetCutsOnACharacterAndSaysSo(t *testing.T) {
	s := servertest.Start(t, fixture, "--max-result-bytes", "2KiB")
	text := s.Text("repeat", args{"n": 1000})
	if len(text) > 2048 || !regexp.MustCompile(`^語+\n\[cut: \d+ of 3000 bytes`).MatchString(text) {
		t.Errorf("%d bytes: %s", len(text), text)
	}
	servertest.Lacks(t, s.Text("repeat", args{"n": 682}), "cut")
}

func TestPagesJoinToTheWhole(t *testing.T) {
	s := servertest.Start(t, fixture, "--max-result-bytes", "1024")
	var lines []string
	for next := 0; next >= 0; {
		page, note, more := strings.Cut(s.Text("page_lines", args{"n": next}), "\n[more: call again with n=")
		lines = append(lines, strings.Split(page, "\n")...)
		if next, _ = strconv.Atoi(strings.TrimSuffix(note, "]")); !more {
			next = -1
		}
	}
	for i := range 1000 {
		if len(lines) != 1000 || lines[i] != fmt.Sprint("line ", i) {
			t.Fatalf("%d lines, and number %d is wrong", len(lines), i)
		}
	}
}

func TestAuditHasALineForEachCallAndNoValues(t *testing.T) {
	path := filepath.Join(t.TempDir(), "logs", "audit.jsonl")
	s := servertest.Start(t, fixture, "--audit-log", path, "--log-level", "error")
	s.Text("show_typed", args{"name": "a\nforged line", "tags": []string{"private value"}})
	s.Fails(fault.NotFound, "fail", args{"n": 0})
	trail, err := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(trail)), "\n")
	if err != nil || len(lines) != 2 || !jsontext.Value(lines[0]).IsValid() {
		t.Fatalf("%v: %s", err, trail)
	}
	servertest.Contains(t, lines[0], `"tool":"show_typed","caller":"local","target":"a\nforged line","outcome":"ok","duration_ms":`)
	servertest.Contains(t, lines[1], `"outcome":"not_found"`)
	servertest.Lacks(t, string(trail), "private value")
}

func TestFlagsDecideWhichToolsExist(t *testing.T) {
	for flags, want := range map[string]bool{"": false, "--write": true, "--write --read-only": false, "--write --disable-tool write_note": false} {
		names := servertest.Start(t, fixture, strings.Fields(flags)...).ToolNames()
		if slices.Contains(names, "write_note") != want || !slices.Contains(names, "show_typed") {
			t.Errorf("with %q the tools are %v", flags, names)
		}
	}
}

func TestSchemasAndAnnotationsDeriveFromTheDeclaration(t *testing.T) {
	servertest.Contains(t, startRaw(t, "--write").Ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`),
		`{"type":"object","properties":{"name":{"type":"string","description":"A name"},"count":{"type":"integer","default":3,"minimum":1,"maximum":100}`,
		`"edits":{"type":"array","items":{"type":"object","properties":{"old":{"type":"string"}},"required":["old"]}}},"required":["name"]}`,
		`"inputSchema":{"type":"object","properties":{}}`,
		`"outputSchema":{"type":"object","properties":{"caller"`,
		`{"readOnlyHint":true,"openWorldHint":false}`,
		`{"readOnlyHint":false,"destructiveHint":true,"openWorldHint":false}`)
}
