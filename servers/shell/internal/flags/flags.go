// Package flags reads a command's arguments against a list of what is allowed.
// [Grammar.Parse] undoes bundles and refuses abbreviations, and [Args.Words]
// writes the result out again, so the program sees what was checked.
package flags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// A Grammar lists the allowed flags, each list separated by spaces.
type Grammar struct {
	// Switches take no value.
	Switches string
	// Values take text, and Paths the name of a file to read.
	Values, Paths string
	// Optional flags take a value only when it is joined to them.
	Optional string
	// Disputed flags take a value in only one of GNU's and BSD's programs, so
	// the other reads that value as a file.
	Disputed string
	// Pairs take two words, and PathPairs a word and a file.
	Pairs, PathPairs string
	// Number is the flag that a bare -20 stands for, if any.
	Number string
	// Spaced says that the program does not understand --flag=value.
	Spaced bool
	// EndsAtOperand says that the first operand and all after it are another command.
	EndsAtOperand bool
}

// A Kind says which of a [Grammar]'s lists holds a flag.
type Kind int

// The kinds of argument.
const (
	Operand Kind = iota
	// End is "--".
	End
	Switch
	Value
	Path
	Optional
	Disputed
	Pair
	PathPair
)

// An Arg is one flag with its value, or one operand.
type Arg struct {
	Kind Kind
	// Flag is empty for an operand.
	Flag string
	// Value is the operand, or the flag's last value.
	Value string
	words []string
}

// Args are a command's arguments, in order.
type Args []Arg

// An UnknownError names a flag that is not on the lists.
type UnknownError struct {
	// Flag is as typed, without a value. In a bundle, Letter is the one at fault.
	Flag, Letter string
}

func (e *UnknownError) Error() string { return "the flag " + e.Flag + " is not allowed" }

func (g Grammar) lists() [PathPair + 1]string {
	return [...]string{Switch: g.Switches, Value: g.Values, Path: g.Paths, Optional: g.Optional, Disputed: g.Disputed, Pair: g.Pairs, PathPair: g.PathPairs}
}

// All returns every allowed flag.
func (g Grammar) All() []string {
	lists := g.lists()
	return strings.Fields(strings.Join(lists[:], " "))
}

// Listed reports whether word is in a list separated by spaces.
func Listed(list, word string) bool {
	if word == "" || !strings.Contains(list, word) {
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func (g Grammar) kind(flag string) (Kind, bool) {
	for kind, list := range g.lists() {
		if Listed(list, flag) {
			return Kind(kind), true
		}
	}
	return Operand, false
}

// Parse reads words, which follow the command's name. Flags may follow operands.
func (g Grammar) Parse(words []string) (Args, error) {
	p := parser{Grammar: g, rest: words, args: make(Args, 0, len(words))}
	for ended := false; len(p.rest) > 0; {
		word := p.rest[0]
		p.rest = p.rest[1:]
		switch {
		case ended || word == "-" || !strings.HasPrefix(word, "-"):
			ended, p.args = ended || g.EndsAtOperand, append(p.args, Arg{Value: word, words: []string{word}})
		case word == "--":
			ended, p.args = true, append(p.args, Arg{Kind: End, Flag: word, words: []string{word}})
		default:
			if err := p.flag(word); err != nil {
				return nil, err
			}
		}
	}
	return p.args, nil
}

type parser struct {
	Grammar
	rest []string
	args Args
}

func (p *parser) flag(word string) error {
	name, value, joined := strings.Cut(word, "=")
	if kind, ok := p.kind(name); ok && (len(name) > 2 || !joined) {
		return p.add(kind, name, value, joined)
	}
	if kind, ok := p.kind(p.Number); ok && strings.Trim(word[1:], "0123456789") == "" {
		return p.add(kind, p.Number, word[1:], true)
	}
	if strings.HasPrefix(word, "--") {
		return &UnknownError{Flag: name}
	}
	for i := 1; i < len(word); i++ {
		letter := "-" + word[i:i+1]
		kind, ok := p.kind(letter)
		switch {
		case !ok:
			return &UnknownError{Flag: name, Letter: letter}
		case kind != Switch:
			return p.add(kind, letter, word[i+1:], i+1 < len(word))
		}
		p.args = append(p.args, Arg{Kind: Switch, Flag: letter, words: []string{letter}})
	}
	return nil
}

// add records a flag, and takes the values that were not joined to it.
func (p *parser) add(kind Kind, flag, value string, joined bool) error {
	var values []string
	if joined {
		values = []string{value}
	}
	want := 1
	switch kind {
	case Switch:
		want = 0
	case Optional:
		want = len(values)
	case Pair, PathPair:
		want = 2
	}
	missing := want - len(values)
	if missing < 0 || missing > len(p.rest) {
		return fault.InvalidArgument.Errorf("%s takes %s", flag, [...]string{"no value", "a value", "two values"}[want])
	}
	values, p.rest = append(values, p.rest[:missing]...), p.rest[missing:]
	arg := Arg{Kind: kind, Flag: flag, words: append([]string{flag}, values...)}
	if want > 0 {
		arg.Value = values[want-1]
	}
	// A value that could be taken for a flag or an operand is tied to its flag.
	switch dashed := len(arg.Value) > 1 && arg.Value[0] == '-'; {
	case kind == Disputed && dashed:
		return fault.InvalidArgument.Errorf("the value of %s must not start with -", flag)
	case want != 1, p.Spaced && !joined:
	case len(flag) > 2:
		arg.words = []string{fmt.Sprintf("%s=%s", flag, arg.Value)}
	case kind == Optional, dashed && !p.Spaced, strings.HasPrefix(arg.Value, "=") && joined:
		arg.words = []string{flag + arg.Value}
	}
	p.args = append(p.args, arg)
	return nil
}

// Words returns the arguments as the program gets them.
func (a Args) Words() (words []string) {
	for _, arg := range a {
		words = append(words, arg.words...)
	}
	return words
}

// Where returns the arguments that keep accepts.
func (a Args) Where(keep func(Arg) bool) Args {
	return slices.DeleteFunc(slices.Clone(a), func(arg Arg) bool { return !keep(arg) })
}

// Only returns the uses of the flags in a list separated by spaces.
func (a Args) Only(list string) Args {
	return a.Where(func(arg Arg) bool { return Listed(list, arg.Flag) })
}

// Has reports whether any of the flags in a list separated by spaces is used.
func (a Args) Has(list string) bool {
	return slices.ContainsFunc(a, func(arg Arg) bool { return Listed(list, arg.Flag) })
}

// Flags returns the flags with their values.
func (a Args) Flags() Args { return a.Where(func(arg Arg) bool { return arg.Kind > End }) }

// Operands returns what is neither a flag nor a flag's value.
func (a Args) Operands() []string {
	return a.Where(func(arg Arg) bool { return arg.Kind == Operand }).Words()
}

// Files returns the flags' values that a program may open.
func (a Args) Files() (names []string) {
	for _, arg := range a {
		if arg.Kind == Path || arg.Kind == PathPair || arg.Kind == Disputed {
			names = append(names, arg.Value)
		}
	}
	return names
}
