package client

import (
	"strings"
	"testing"
)

func TestListsHaveALimitButDataDoesNot(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for result, want := range map[string]bool{
		`{"content":` + list("{}", maxItems) + `,"isError":false}`:    false,
		`{"content":` + list("{}", maxItems+1) + `,"isError":false}`:  true,
		`{"_meta":{` + strings.Repeat(`"a":1,`, maxItems) + `"b":1}}`: true,
		`{"structuredContent":` + list("0", 2*maxItems) + "}":         false,
		`{"content":[{"text":"` + list("0", 2*maxItems) + `"}]}`:      false,
	} {
		if hasLongList([]byte(result)) != want {
			t.Errorf("%.30s should be too long: %t", result, want)
		}
	}
	const ping = `{"jsonrpc":"2.0","method":"ping"}`
	if len(ParseLine([]byte(list(ping, maxItems)))) != maxItems || ParseLine([]byte(list(ping, maxItems+1))) != nil {
		t.Error("a batch's limit is not maxItems")
	}
}
