package preset

import (
	"strconv"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/servers/shell/internal/workdir"
)

// Whatever git printed before a protected file's patch, and whatever the file holds, its lines are dropped.
func FuzzPatchFilter(f *testing.F) {
	f.Add("commit 1\n\n    message", "-- a/x\n++ b/x", false)
	f.Add(" --- a/.env\n +++ \"b/\\303\"\n @@ -1 +1 @@\n  x", "diff --git a/x b/x", true)
	f.Add("index 1,2..000\n--- x\n+++ \"\n@@@", strings.Repeat("x", maxLineBytes-len("-")), false)
	guard, err := safepath.New(safepath.Config{ReadOnly: []string{f.TempDir()}})
	if err != nil {
		f.Fatal(err)
	}
	dir := workdir.Dir{Guard: guard, Path: guard.Roots()[0].Real}
	f.Fuzz(func(t *testing.T, before, content string, graph bool) {
		if strings.Contains(before, "SECRET") {
			t.Skip()
		}
		patch := "diff --git a/.env b/x\nindex 1..2\n--- a/.env\n+++ b/x\n@@ -1," + strconv.Itoa(strings.Count(content, "\n")+1) + " +0,0 @@ SECRET\n-" +
			strings.ReplaceAll(content, "\n", "SECRET\n-") +
			"SECRET\n@@ -9,0 +9 @@\n+SECRET\ndiff --git a/y b/y\nindex 1..2\n--- a/y\n+++ b/y\n@@ -1 +1 @@\n+shown"
		if patch = "\n" + patch; graph {
			patch = "\n* | commit" + strings.ReplaceAll(patch, "\n", "\n| | ")
		}
		var out strings.Builder
		(&patchFilter{survey: newSurvey(dir, false), graph: graph, counted: true}).run(&out, strings.NewReader(before+patch+"\n"))
		if strings.Contains(out.String(), "SECRET") || !strings.HasSuffix(out.String(), "+shown\n") {
			t.Errorf("got %q", out.String())
		}
	})
}
