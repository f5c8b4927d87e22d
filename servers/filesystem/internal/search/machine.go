package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds a machine's memory; when it has so many it starts afresh.
const maxStates = 2000

// A move is where the row of the next state begins in a machine's table, or one of these.
const (
	unknown = -1
	matched = -2
)

// A machine is a deterministic automaton that is built as the text calls for it.
// It tells only whether a line matches, and so takes one table look-up a byte
// where package regexp takes tens of steps.
type machine struct {
	program *syntax.Prog
	// table has a row of 256 moves for each state. Row 0 is the start of a line.
	table []int32
	// wide has the moves on characters outside ASCII.
	wide   map[[2]int32]int32
	states []state
	rows   map[string]int32
	seen   []bool
}

// A state is the instructions that wait for a character, and a stand-in for the one before.
type state struct {
	waiting []uint32
	before  rune
}

func newMachine(program *syntax.Prog) *machine {
	m := &machine{program: program, seen: make([]bool, len(program.Inst))}
	m.clear()
	return m
}

func (m *machine) clear() {
	m.table, m.states, m.wide, m.rows = m.table[:0], nil, map[[2]int32]int32{}, map[string]int32{}
	m.row(state{before: -1})
}

// find returns a position in the first matching line at or after from, or -1.
func (m *machine) find(data []byte, from int) int {
	row := int32(0)
	for i := from; i < len(data); {
		table := m.table
		for i < len(data) && table[int(row)+int(data[i])] >= 0 {
			row = table[int(row)+int(data[i])]
			i++
		}
		if i == len(data) {
			break
		}
		r, size := utf8.DecodeRune(data[i:])
		if r == '\r' && i+1 < len(data) && data[i+1] == '\n' {
			r, size = '\n', 2
		}
		if row = m.move(row, r); row == matched {
			return i
		}
		i += size
	}
	if len(data) > from && data[len(data)-1] != '\n' && m.move(row, '\n') == matched {
		return len(data) - 1
	}
	return -1
}

func (m *machine) move(row int32, r rune) int32 {
	inTable := r < utf8.RuneSelf && r != '\r' // what follows a CR decides what it is
	if inTable && m.table[row+r] != unknown {
		return m.table[row+r]
	} else if next, ok := m.wide[[2]int32{row, r}]; ok {
		return next
	}
	after, isMatch := m.step(m.states[row/256], r)
	if !isMatch && (len(m.states) >= maxStates || len(m.wide) >= maxStates*64) {
		m.clear()
		return m.row(after)
	}
	next := int32(matched)
	if !isMatch {
		next = m.row(after)
	}
	if inTable {
		m.table[row+r] = next
	} else {
		m.wide[[2]int32{row, r}] = next
	}
	return next
}

// step runs the program on one character, and reports whether it matched before that.
func (m *machine) step(s state, r rune) (after state, isMatch bool) {
	switch {
	case r == '\n':
		r, after.before = -1, -1
	case syntax.IsWordChar(r):
		after.before = 'a'
	default:
		after.before = ' '
	}
	holds := syntax.EmptyOpContext(s.before, r)
	clear(m.seen)
	for stack := append(slices.Clone(s.waiting), uint32(m.program.Start)); len(stack) > 0; {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; m.seen[pc] {
			continue
		}
		m.seen[pc] = true
		switch inst := &m.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return after, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				stack = append(stack, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				after.waiting = append(after.waiting, inst.Out)
			}
		}
	}
	slices.Sort(after.waiting)
	after.waiting = slices.Compact(after.waiting)
	return after, false
}

// row returns where a state's row begins, and adds it if it is new.
func (m *machine) row(s state) int32 {
	key := []byte{byte(s.before)}
	for _, pc := range s.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	row, ok := m.rows[string(key)]
	if !ok {
		row = int32(len(m.table))
		m.rows[string(key)], m.states = row, append(m.states, s)
		m.table = append(m.table, slices.Repeat([]int32{unknown}, 256)...)
	}
	return row
}
