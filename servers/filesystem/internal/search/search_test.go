package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

var patterns = []string{
	"foo", "Foo bar", "ПРИВЕТ", "é", "straße", "日本", `^foo$`, `\bbar\b`, `\Boo`, `foo|bar|baz`, `(foo)?bar`, `f.o`, `^$`, `x*`, `\d{2,3}`, `[^a-z ]+$`,
	`(a|b)*a(a|b){12}`, `foo\s+bar`, `(?i)FOO.*bar`, `(foo){0,2}z`, `o\r`, `\Afoo`, `bar\z`, `\pL\PL`,
}

// check holds a scan against package regexp, run on one line at a time.
func check(t *testing.T, text, pattern string, isRegex, ignoreCase bool, around int) {
	t.Helper()
	q, err := Compile(pattern, isRegex, ignoreCase)
	if err != nil {
		return
	}
	source := pattern
	if !isRegex {
		source = regexp.QuoteMeta(pattern)
	}
	if ignoreCase {
		source = "(?i)" + source
	}
	re, err := regexp.Compile(source)
	if err != nil {
		return
	}
	var lines, want, got []string
	var matches []bool
	for line := range strings.Lines(text) {
		if body, ok := strings.CutSuffix(line, "\n"); ok {
			line = strings.TrimSuffix(body, "\r")
		}
		lines, matches = append(lines, line), append(matches, re.MatchString(line))
	}
	for i, line := range lines {
		if slices.Contains(matches[max(0, i-around):min(len(lines), i+around+1)], true) {
			want = append(want, fmt.Sprint(i+1, matches[i], line))
		}
	}
	err = q.Scan(t.Context(), strings.NewReader(text), int64(len(text)), around, func(l Line) bool {
		got = append(got, fmt.Sprint(l.Number, l.IsMatch, string(l.Text)))
		return q.Locate(l.Text) <= len(l.Text)
	})
	if err == nil && !slices.Equal(got, want) {
		t.Fatalf("%q in %.200q: got %d lines %.300q, want %d %.300q", source, text, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
	if slices.Contains(matches, true) && !new(filterBuilder).build([]byte(text)).mayMatch(newProbe(q.needs)) {
		t.Fatalf("%q is in %.200q, and the filter denies it", source, text)
	}
}

func TestScanAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	words := []string{"foo", "FOO", "bar", "baz", " ", " ", "\n", "\n", "\r\n", "\r", "12", "привет", "É", "STRAẞE", "日本", "\xff", "abbab", "baaba"}
	for i := range 400 {
		var text strings.Builder
		for size := []int{60, 400_000}[min(i%50, 1)^1]; text.Len() < size; {
			if text.WriteString(words[random.IntN(len(words))]); random.IntN(50_000) == 0 {
				text.WriteString(strings.Repeat("long ", 60_000))
			}
		}
		check(t, "x"+text.String(), patterns[random.IntN(len(patterns))], random.IntN(4) > 0, random.IntN(2) == 0, random.IntN(3))
	}
	manyStates := make([]byte, 30_000)
	for i := range manyStates {
		manyStates[i] = "ab"[random.IntN(2)]
	}
	check(t, string(manyStates)+"\n"+string(manyStates)+"abbbbbbbbbbbb1", `a[ab]{12}\d`, true, false, 0)
}

func FuzzScan(f *testing.F) {
	for _, pattern := range patterns {
		f.Add("foo bar\r\nПривет 123\n\nbaz foo", pattern, true, true, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text, pattern string, isRegex, ignoreCase bool, around uint8) {
		if !strings.ContainsAny(text, "\u017f\u212a") { // which Go takes for cases of s and k
			check(t, "x"+text, pattern, isRegex, ignoreCase, int(around%4))
		}
	})
}

func TestTheIndexIsUsedAndNeverStale(t *testing.T) {
	files := map[string]string{}
	for i := range 2 * worthBuilding {
		files[fmt.Sprint("f", i)] = fmt.Sprintf("plain text %04d\n", i)
	}
	root := servertest.Tree(t, files)
	file, err := os.Open(filepath.Join(root, "f7"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if !hasTrueStamps(file) {
		t.Skip("this file system is not indexed")
	}
	guard, err := safepath.New(safepath.Config{Writable: []string{root}})
	if err != nil {
		t.Fatal(err)
	}
	start, _ := guard.Resolve(".", safepath.Read)
	find := func(x *Index, pattern string) (names []string) {
		q, _ := Compile(pattern, false, false)
		if _, err := (Search{Query: q, Index: x}).Files(context.Background(), start, func(h Hit) bool {
			names = append(names, filepath.Base(h.Path))
			return true
		}); err != nil {
			t.Fatal(err)
		}
		return names
	}
	const smallBytes = 20 * entryBytes
	index, small := NewIndex(t.Context(), 1<<20), NewIndex(t.Context(), smallBytes)
	find(index, "first")
	find(small, "first")
	servertest.Eventually(t, "the builds", func() bool { return !index.isBuilding.Load() && !small.isBuilding.Load() })
	if len(index.entries) != len(files) || len(small.entries) == 0 || 2*small.bytes > smallBytes {
		t.Fatalf("%d entries; in the small index %d, of %d bytes", len(index.entries), len(small.entries), small.bytes)
	}
	info, _ := file.Stat()
	if err := os.WriteFile(file.Name(), []byte("fresh word 0007\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(file.Name(), info.ModTime(), info.ModTime()); err != nil {
		t.Fatal(err)
	}
	if got := slices.Concat(find(index, "fresh word"), find(index, "text 0042"), find(small, "text 0099")); !slices.Equal(got, []string{"f7", "f42", "f99"}) {
		t.Errorf("got %q", got)
	}
	for _, e := range index.entries {
		e.filter = nil
	}
	if got := find(index, "text 0042"); got != nil {
		t.Errorf("the filters are not consulted: got %q", got)
	}
}
