package tokenfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

// formatOne must open in every later release. Its hash is that of "secret".
const formatOne = `version: 1
tokens:
  # for the dashboard
  - name: reports
    sha256: 2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b
    tools: [read_query, 'list_*']
    read_only: true
`

func TestFormatOneAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{formatOne, "\uFEFF" + formatOne, strings.ReplaceAll(formatOne, "\n", "\r\n"), strings.Replace(formatOne, "2bb80d", "2BB80D", 1)} {
		tokens, err := tokenfile.Parse("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := tokens[0]; got.SHA256 != tokenfile.Hash("secret") || !got.ReadOnly || !got.Allows("list_tables") || got.Allows("write_query") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestBlankListAllowsNothing(t *testing.T) {
	for _, blank := range []string{"", "[]", "null"} {
		tokens, err := tokenfile.Parse("f", []byte(strings.Replace(formatOne, "[read_query, 'list_*']", blank, 1)))
		if err != nil || tokens[0].Allows("read_query") {
			t.Errorf("tools: %s gave %+v, %v", blank, tokens, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for edit, want := range map[[2]string]string{
		{"version: 1", "version: 2\nnew: key"}: "upgrade",
		{"read_only", "readonly"}:              `line 7: unknown key "readonly"`,
		{"read_only: true", "read_only:"}:      "write true or false",
		{"2bb80d", ""}:                         "line 4: sha256",
		{"list_*", "list_["}:                   "not a name or a glob",
		{"reports", "local"}:                   "is kept for",
		{"reports", "../x"}:                    "letters, digits",
	} {
		_, err := tokenfile.Parse("f", []byte(strings.Replace(formatOne, edit[0], edit[1], 1)))
		servertest.Contains(t, fmt.Sprint(err), want)
	}
}

func TestEditsKeepTheRest(t *testing.T) {
	for _, start := range []string{"", "# for the dashboard\n", "version: 1\ntokens: []\n", "tokens: [] # none yet\n", "tokens:\n  # - name: old\n", "tokens:\n", formatOne} {
		added, secret, err := tokenfile.Add("f", []byte(start), tokenfile.Token{Name: "new"})
		if err != nil {
			t.Fatalf("%q: %v", start, err)
		}
		servertest.Contains(t, string(added), tokenfile.Hash(secret))
		servertest.Lacks(t, string(added), secret)
		if _, _, err := tokenfile.Add("f", added, tokenfile.Token{Name: "new"}); !errors.Is(err, fs.ErrExist) {
			t.Errorf("a second token of that name: %v", err)
		}
		removed, err := tokenfile.Remove("f", added, "new")
		if err != nil || start == formatOne && string(removed) != start || strings.Contains(start, "#") != strings.Contains(string(removed), "#") {
			t.Errorf("%q became %q, %v", start, removed, err)
		}
	}
}

var annotated = strings.ReplaceAll(`version: 1
tokens: # see the wiki
  # Alice's laptop
  - name: alice
    sha256: Ha # made in May
    tools: &usual [a, b]
    read_only: true
  # - name: suspended
  #   sha256: Hd
  - name: प्रिया
    sha256: Hb
    tools: *usual
  - name: carol
    sha256: Hc
    tools: []
  # more later
`, "H", strings.Repeat("a", 63))

func TestRemovingKeepsWhatIsOthers(t *testing.T) {
	data := []byte(annotated)
	for left, caller := range []string{"alice", "प्रिया", "carol"} {
		var err error
		if data, err = tokenfile.Remove("f", data, caller); err != nil {
			t.Fatal(err)
		}
		servertest.Contains(t, string(data), "# see the wiki", "# - name: suspended", "# more later")
		servertest.Lacks(t, string(data), "laptop")
		if tokens, _ := tokenfile.Parse("f", data); len(tokens) != 2-left || caller == "alice" && fmt.Sprint(tokens[0].Tools) != "[a b]" {
			t.Errorf("without %s:\n%s", caller, data)
		}
	}
}

func TestRenewingChangesOnlyWhatIsAsked(t *testing.T) {
	for _, c := range []struct {
		token       tokenfile.Token
		setReadOnly bool
		want        string
	}{
		{tokenfile.Token{Name: "alice"}, false, "[a b] true, [a b], false"},
		{tokenfile.Token{Name: "alice", Tools: []string{"z"}}, true, "[z] false, [a b], false"},
		{tokenfile.Token{Name: "carol"}, false, "[a b] true, [a b], false"},
	} {
		data, secret, err := tokenfile.Renew("f", []byte(annotated), c.token, c.setReadOnly)
		tokens, _ := tokenfile.Parse("f", data)
		if err != nil || len(tokens) != 3 {
			t.Fatalf("%v:\n%s", err, data)
		}
		if got := fmt.Sprintf("%v %t, %v, %t", tokens[0].Tools, tokens[0].ReadOnly, tokens[1].Tools, tokens[2].Allows("a")); got != c.want {
			t.Errorf("%+v gave %s, want %s", c.token, got, c.want)
		}
		servertest.Contains(t, string(data), tokenfile.Hash(secret), "# Alice's laptop", "# made in May")
	}
}

func TestRenewingWidensNoOtherToken(t *testing.T) {
	data := fmt.Appendf(nil, "tokens:\n- &base {name: a, sha256: %s, tools: [x]}\n- {<<: *base, name: b, sha256: %s}\n", tokenfile.Hash("a"), tokenfile.Hash("b"))
	_, _, err := tokenfile.Renew("f", data, tokenfile.Token{Name: "a", Tools: []string{"*"}}, false)
	servertest.Contains(t, fmt.Sprint(err), "would change too")
	if _, _, err := tokenfile.Renew("f", data, tokenfile.Token{Name: "a"}, false); err != nil {
		t.Error(err)
	}
}

// FuzzEdit checks that adding and removing a token leaves the others as they were.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"", "tokens: [] # none", formatOne, annotated} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		before, _ := tokenfile.Parse("f", []byte(text))
		data, _, err := tokenfile.Add("f", []byte(text), tokenfile.Token{Name: "added"})
		if err != nil {
			return
		}
		if len(before) > 0 {
			gone := before[0].Name
			if data, err = tokenfile.Remove("f", data, gone); err != nil {
				return
			}
			before = slices.DeleteFunc(before, func(token tokenfile.Token) bool { return token.Name == gone })
		}
		after, err := tokenfile.Parse("f", data)
		if err != nil || len(after) != len(before)+1 || len(before) > 0 && !reflect.DeepEqual(before, after[:len(before)]) {
			t.Fatalf("%+v became %+v: %v", before, after, err)
		}
	})
}
