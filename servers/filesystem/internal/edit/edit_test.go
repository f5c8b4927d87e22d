package edit

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

var cases = []struct{ name, text, old, new, want string }{
	{"CRLF", "a\r\nb\r\nc\r\n", "b", "x\ny", "a\r\nx\r\ny\r\nc\r\n"},
	{"CRLF given as LF", "a\r\nb\r\nc\r\n", "a\nb\n", "a\nB\n", "a\r\nB\r\nc\r\n"},
	{"CRLF given as CRLF", "a\r\nb\r\nc", "b\r\nc", "b\r\nC\nd", "a\r\nb\r\nC\r\nd"},
	{"mixed endings", "a\r\nb\nc\r\nd\ne\r\n", "a\nb\nc\nd\ne", "A\nb\nc\nD\nE", "A\r\nb\nc\r\nD\nE\r\n"},
	{"only the ending", "a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"},
	{"dollars", "x\n", "x", "$$5 $& $1", "$$5 $& $1\n"},
	{"a block without its indentation", "def f():\n    if x:\n        a()\n", "if x:\n    a()", "if y:\n    a()\n    b()\nc()", "def f():\n    if y:\n        a()\n        b()\n    c()\n"},
	{"spaces for tabs", "\tif x:\n\t\ta()\n", "if x:\n  a()", "if x:\n  if y:\n    a()", "\tif x:\n\t\tif y:\n\t\t\ta()\n"},
	{"tabs for spaces", "  if x:\n    a()\n", "if x:\n\ta()", "if x:\n\tif y:\n\t\ta()", "  if x:\n    if y:\n      a()\n"},
	{"a flat recipe", "all:\n\techo a\n\techo b\n", "all:\necho a", "all: x\necho A\necho c", "all: x\n\techo A\n\techo c\n\techo b\n"},
	{"a recipe in spaces", "all:\n\techo a\n", "    echo a\n", "    echo b\n    echo c\n", "all:\n\techo b\n\techo c\n"},
	{"too deep", "a\nb\n", "    a\n    b", "    a\n      x\n    b", "a\n  x\nb\n"},
	{"out of a block", "\t\ta\n\t\tb\n", "    a\n    b", "    a\nb", "\t\ta\n\tb\n"},
	{"final blanks and blank lines", "  a \n \n  b\n", "a\n\nb\n", "a\n\nc\n", "  a \n \n  c\n"},
	{"deleting lines", "x\r\n  a\r\n  b\r\ny", "a\nb\n", "", "x\r\ny"},
	{"no final ending", "  a\n  b", "a\nb\n", "a\nc\n", "  a\n  c"},
}

func TestReplace(t *testing.T) {
	for _, c := range cases {
		d := New(c.text)
		if err := d.Replace(c.old, c.new, false); err != nil || d.Text != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, d.Text, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, old, want string }{
		{"x\ny\nx\n", "x", "2 times, at lines 1, 3"},
		{"aaa", "aa", "2 times"},
		{" a\n b\n\ta\n\tb\n", "a\nb", "at lines 1, 3"},
		{strings.Repeat("x\n", 99), "x", "over 20 times"},
		{"x", "", "empty"},
		{"y = 2\nx  = 1\n", "x = 1", "line 2:\nx  = 1"},
		{"a()\nif one:\n  run(1)\nif two:\n  run(2)\n", "if two:\n  run(3)", "line 4:\nif two:\n  run(2)"},
		{"abc", "xyz", "nothing is like it"},
	} {
		d := New(c.text)
		if err := d.Replace(c.old, "new", false); err == nil || !strings.Contains(err.Error(), c.want) || d.Changed() {
			t.Errorf("%q in %q: got %v, want %q", c.old, c.text, err, c.want)
		}
	}
	if err := New(strings.Repeat("a", 1000)).Replace("a", strings.Repeat("b", 1<<20), true); err == nil {
		t.Error("made a text of a gigabyte")
	}
}

func TestSubstitute(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, want string }{
		{`(\w)=(\d)$`, "$2_$1", "1_a\r\n2_b\n"},
		{`(?P<key>\w)=`, "${key}$$", "a$1\r\nb$2\n"},
		{`^`, "# ", "# a=1\r\n# b=2\n"},
		{`1\nb`, "3\nc", "a=3\r\nc=2\n"},
	} {
		s, err := NewSubstitution(c.pattern, c.replacement, true)
		if err != nil {
			t.Fatal(err)
		}
		d := New("a=1\r\nb=2\n")
		if _, err := d.Substitute(s); err != nil || d.Text != c.want {
			t.Errorf("%s: got %q, %v", c.pattern, d.Text, err)
		}
	}
	for _, replacement := range []string{"$2", "$HOME", "${x}"} {
		if _, err := NewSubstitution("(a)", replacement, true); err == nil {
			t.Errorf("%s names no group, and was taken", replacement)
		}
	}
}

// checkDiff applies the draft's diff to the original, which must give its text.
func checkDiff(t *testing.T, d *Draft) {
	t.Helper()
	diff, whole := d.Diff("f", 1<<20)
	if !whole || strings.Contains(diff, "more bytes]") {
		return
	}
	old := strings.SplitAfter(d.original, "\n")
	var patched []string
	next := 0
	lines := strings.SplitAfter(diff, "\n")
	for i := 2; i < len(lines)-1; i++ {
		kind, body := lines[i][0], lines[i][1:]
		if strings.HasPrefix(lines[i+1], `\`) {
			body = strings.TrimSuffix(body, "\n")
		}
		switch kind {
		case '@':
			from, _, _ := strings.Cut(strings.Fields(lines[i])[1][1:], ",")
			first, _ := strconv.Atoi(from)
			patched, next = append(patched, old[next:max(first-1, 0)]...), max(first-1, 0)
		case ' ', '-':
			if old[next] != body {
				t.Fatalf("line %d of %q is not in the diff:\n%s", next+1, d.original, diff)
			}
			next++
		}
		if kind == ' ' || kind == '+' {
			patched = append(patched, body)
		}
	}
	if got := strings.Join(append(patched, old[next:]...), ""); got != d.Text {
		t.Fatalf("the diff turns %q into %q, not %q:\n%s", d.original, got, d.Text, diff)
	}
}

func TestTheDiffOfAnyEditsAppliesCleanly(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	words := func(n int) (text string) {
		for range random.IntN(n) {
			text += []string{"a", "b", " ", "\n", "\n", "\r\n", fmt.Sprint(random.IntN(30))}[random.IntN(7)]
		}
		return text
	}
	for range 3000 {
		d := New(words(120))
		for range 6 {
			_ = d.Replace(words(4), words(5), random.IntN(2) == 0) // a refusal must change nothing
		}
		checkDiff(t, d)
	}
}

func FuzzReplace(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text, c.old, c.new, false)
	}
	f.Fuzz(func(t *testing.T, text, oldText, newText string, all bool) {
		d := New(text)
		err := d.Replace(oldText, newText, all)
		isPlain := all && oldText != "" && strings.Contains(text, oldText) && !strings.Contains(text+oldText+newText, "\r")
		if err != nil && d.Changed() || isPlain && err == nil && d.Text != strings.ReplaceAll(text, oldText, newText) {
			t.Fatalf("got %q, %v", d.Text, err)
		}
		checkDiff(t, d)
	})
}

func TestIndentationThatCouldMeanTwoThingsIsRefused(t *testing.T) {
	d := New("\tif a {\n\t\tb()\n\t}\n")
	err := d.Replace("if a {\nb()\n}", "if a {\n    c()\n    b()\n}", false)
	if err == nil || !strings.Contains(err.Error(), "line 1:\n\tif a {\n\t\tb()") {
		t.Errorf("got %q, %v", d.Text, err)
	}
}

// Comparing oldText at each line would take 10^10 steps.
func TestABlockAmongLinesThatAreAllAlike(t *testing.T) {
	d := New(strings.Repeat(" 0\n", 1_000_000) + " 1\n")
	err := d.Replace(strings.Repeat("0\n", 10_000)+"1\n", "2\n", false)
	if err != nil || d.Text != strings.Repeat(" 0\n", 990_000)+" 2\n" {
		t.Errorf("got %d bytes, %v", len(d.Text), err)
	}
}

func TestReindentingEveryOccurrence(t *testing.T) {
	d := New("a\n a\n  a\n\ta\nb\n a\n a")
	if err := d.Replace("  a \n  a", "  c", true); err != nil || d.Text != "c\n  c\nb\n c" {
		t.Errorf("got %q, %v", d.Text, err)
	}
}
