package tokenfile_test

import (
	"errors"
	"fmt"
	"io/fs"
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
	for _, start := range []string{"", "# for the dashboard\n", "version: 1\ntokens: []\n", "tokens:\n", formatOne} {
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
