package search

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// maxSteps bounds a compiled pattern, and so the time that one byte can take.
const maxSteps = 20_000

// A Query says which lines match. It is safe for concurrent use.
type Query struct {
	// needs are sets of literals; a matching line holds one from each set.
	needs []choice
	// needles find the literals of the best set.
	needles []needle
	// isExact says that a line with a needle needs no further test.
	isExact  bool
	machines sync.Pool
	locator  func() *regexp.Regexp
}

// Compile takes a literal, or a regular expression in RE2 syntax.
func Compile(pattern string, isRegex, ignoreCase bool) (*Query, error) {
	tree, err := parse(pattern, isRegex, ignoreCase)
	if err != nil {
		return nil, err
	}
	if strings.Contains(pattern, "\n") || needsLineBreak(tree) {
		return nil, fault.InvalidArgument.Errorf("a pattern matches within one line, and this one has a line break").Hint("Search for one of its lines, with context")
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	q := newQuery(tree)
	q.isExact = tree.Op == syntax.OpLiteral && len(q.needs) == 1 && len(q.needs[0]) == 1 && len(q.needs[0][0].text) == len(string(tree.Rune))
	q.machines.New = func() any { return newMachine(program) }
	q.locator = sync.OnceValue(func() *regexp.Regexp {
		re, _ := regexp.Compile(tree.String()) // without it, a long line is shown from its start
		return re
	})
	return q, nil
}

// steps returns about how many instructions a pattern compiles to.
func steps(re *syntax.Regexp) int {
	n := 0
	for _, sub := range re.Sub {
		n += steps(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpRepeat:
		return n * max(re.Min, re.Max, 1)
	default:
		return n + 1
	}
}

// needsLineBreak reports whether every match of a pattern holds one.
func needsLineBreak(re *syntax.Regexp) bool {
	if re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0 {
		return slices.ContainsFunc(re.Sub, needsLineBreak)
	}
	return re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n')
}

// CompileLoose is for a pattern that may span lines. Its query matches some line
// of each file in which the pattern could match, and perhaps of others.
func CompileLoose(pattern string, isRegex bool) (*Query, error) {
	tree, err := parse(pattern, isRegex, false)
	if err != nil {
		return nil, err
	}
	q := newQuery(tree)
	q.isExact = true
	return q, nil
}

func parse(pattern string, isRegex, ignoreCase bool) (*syntax.Regexp, error) {
	flags := syntax.Perl
	if !isRegex {
		flags |= syntax.Literal
	}
	if ignoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(pattern, flags)
	if err != nil {
		return nil, fault.InvalidArgument.Errorf("%w", err).Hint("The syntax is RE2, without look-around or backreferences; leave regex out for plain text")
	}
	if isRegex && steps(tree) > maxSteps {
		return nil, fault.TooLarge.Errorf("the pattern is over %d steps with its repeats written out", maxSteps).Hint("Use smaller repeat counts")
	}
	return tree, nil
}

func newQuery(tree *syntax.Regexp) *Query {
	q := &Query{needs: required(tree)}
	for _, l := range best(q.needs) {
		q.needles = append(q.needles, l.needles()...)
	}
	return q
}

// Locate returns about where in a matching line the match begins.
func (q *Query) Locate(line []byte) int {
	if len(q.needles) > 0 && (q.isExact || len(line) > 1<<20) {
		f := finder{query: q}
		f.reset(line)
		return max(0, f.nextNeedle(0))
	}
	if re := q.locator(); re != nil {
		if at := re.FindIndex(line); at != nil {
			return at[0]
		}
	}
	return 0
}

// A finder finds the matching lines in whole lines of text.
type finder struct {
	query   *Query
	machine *machine
	data    []byte
	// found has each needle's next position, so that no byte is searched twice.
	found []int
}

func (f *finder) reset(data []byte) {
	f.data, f.found = data, slices.Grow(f.found[:0], len(f.query.needles))[:len(f.query.needles)]
	for i := range f.found {
		f.found[i] = -1
	}
}

func (f *finder) release() {
	if f.machine != nil {
		f.query.machines.Put(f.machine)
	}
	*f = finder{found: f.found}
}

// next returns the first matching line at or after from, with its ending.
func (f *finder) next(from int) (start, end int, ok bool) {
	for ; from < len(f.data); from = end {
		at := from
		if len(f.query.needles) > 0 {
			at = f.nextNeedle(from)
		} else if !f.query.isExact {
			at = f.run(from, len(f.data))
		}
		if at < 0 {
			break
		}
		start, end = from+bytes.LastIndexByte(f.data[from:at], '\n')+1, endOfLine(f.data, at)
		if f.query.isExact || len(f.query.needles) == 0 || f.run(start, end) >= 0 {
			return start, end, true
		}
	}
	return 0, 0, false
}

func (f *finder) run(from, to int) int {
	if f.machine == nil {
		f.machine = f.query.machines.Get().(*machine)
	}
	return f.machine.find(f.data[:to], from)
}

func (f *finder) nextNeedle(from int) int {
	first := len(f.data)
	for i := range f.found {
		if f.found[i] < from {
			f.found[i] = f.query.needles[i].find(f.data, from)
		}
		first = min(first, f.found[i])
	}
	if first == len(f.data) {
		return -1
	}
	return first
}

func endOfLine(data []byte, at int) int {
	if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(data)
}
