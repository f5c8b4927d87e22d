package flags

import (
	"slices"
	"strings"
	"testing"
)

var grammar = Grammar{Switches: "-a -b --all", Values: "-n --name", Paths: "-f", Optional: "-U --color", Pairs: "--arg", Number: "-n"}

func TestWords(t *testing.T) {
	for typed, want := range map[string]string{
		"-abn5 x": "-a -b -n 5 x", "-20": "-n 20", "--name -a": "--name=-a", "-n -a": "-n-a", "-U3 -U 3": "-U3 -U 3", "-- -z": "-- -z",
		"--al": "error", "-az": "error", "-n": "error", "--all=1": "error", "--arg x": "error",
	} {
		args, err := grammar.Parse(strings.Fields(typed))
		if got := strings.Join(args.Words(), " "); err != nil && want != "error" || err == nil && got != want {
			t.Errorf("%s gave %q, %v", typed, got, err)
		}
	}
}

// FuzzParse holds that what is written out means what was checked.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-abn5 x", "-f -- -- -f", "--arg -a -b --color=x -U", "-n=1 -f=x --name="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args, err := grammar.Parse(strings.Split(line, " "))
		if err != nil {
			return
		}
		again, err := grammar.Parse(args.Words())
		if err != nil || !slices.EqualFunc(args, again, func(a, b Arg) bool { return a.Flag == b.Flag && a.Value == b.Value }) {
			t.Errorf("%v was read back as %v, %v", args, again, err)
		}
	})
}
