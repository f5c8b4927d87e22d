package sqltext

import (
	"strings"
	"testing"
)

func TestOnlyNamesAreMadeStrict(t *testing.T) {
	const sql = `SELECT "a", '"b"', "c""d" /* "e" */ -- "f"`
	if got, want := WithStrictNames(sql), strings.Replace(sql, `"a"`, "`a`", 1); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// FuzzTokens holds that offsets are kept, and that a quoted name is one token.
func FuzzTokens(f *testing.F) {
	for _, seed := range []string{`SELECT "a" -- b`, "/* x", "'it''s", "[a]`b``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(WithStrictNames(text)) != len(text) || SkipBlank(text, 0) > len(text) || len(OneLine(text)) > len(text) {
			t.Error("the text grew or shrank")
		}
		for _, name := range []string{Quote(text), Standard(text), Display(text)} {
			if tokenEnd(name+" x", 0) != len(name) {
				t.Errorf("%q is not one token", name)
			}
		}
	})
}
