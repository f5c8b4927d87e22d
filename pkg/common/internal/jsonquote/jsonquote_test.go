package jsonquote

import (
	"encoding/json/v2"
	"strings"
	"testing"
)

func checkRoundTrip(t *testing.T, s string) {
	t.Helper()
	var got string
	if err := json.Unmarshal(Append(nil, s), &got); err != nil || got != strings.ToValidUTF8(s, "\uFFFD") {
		t.Fatalf("%q came back as %q, %v", s, got, err)
	}
}

func TestEveryByteAtEveryOffset(t *testing.T) {
	for b := range 256 {
		for offset := range 36 {
			checkRoundTrip(t, strings.Repeat("a", offset)+string([]byte{byte(b)})+"é and sixteen more")
		}
	}
}

func FuzzAppend(f *testing.F) {
	f.Add("\tif s == \"\\n\" {\r\n\x00\xff りんご")
	f.Fuzz(checkRoundTrip)
}
