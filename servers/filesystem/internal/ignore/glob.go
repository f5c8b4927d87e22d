package ignore

import "strings"

// A segment is the part of a glob between two slashes. Like git, it matches bytes.
type segment struct {
	// anyDepth marks "**", which stands for any number of names.
	anyDepth bool
	atoms    []atom
}

// An atom is a star, or else one byte: a literal one, or any of a set.
type atom struct {
	star    bool
	literal byte
	set     *[256]bool
}

var anyByte = invert(new([256]bool))

func (a atom) accepts(b byte) bool { return a.set == nil && a.literal == b || a.set != nil && a.set[b] }

// compile reports false for a malformed glob, which matches nothing.
func compile(glob string) (segments []segment, ok bool) {
	var atoms []atom
	endSegment := func() {
		stars := 0
		for stars < len(atoms) && atoms[stars].star {
			stars++
		}
		segments, atoms = append(segments, segment{anyDepth: stars > 1 && stars == len(atoms), atoms: atoms}), nil
	}
	for glob != "" {
		c := glob[0]
		glob = glob[1:]
		switch c {
		case '*':
			atoms = append(atoms, atom{star: true})
		case '?':
			atoms = append(atoms, atom{set: anyByte})
		case '[':
			var set *[256]bool
			if set, glob = compileSet(glob); set == nil {
				return nil, false
			}
			atoms = append(atoms, atom{set: set})
		case '\\':
			if glob == "" {
				return nil, false
			}
			c, glob = glob[0], glob[1:]
			fallthrough
		default:
			if c == '/' {
				endSegment()
			} else {
				atoms = append(atoms, atom{literal: c})
			}
		}
	}
	endSegment()
	if last := len(segments) - 1; last > 0 && segments[last].anyDepth { // "a/**" is what is inside a, and not a itself
		segments = append(segments, segment{atoms: []atom{{star: true}}})
	}
	return segments, true
}

// classes gives the ranges of each [:name:], as pairs of bytes.
var classes = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
}

// compileSet reads what follows a "[", and returns nil if that is malformed.
func compileSet(glob string) (set *[256]bool, rest string) {
	set = new([256]bool)
	add := func(low, high byte) {
		for b := int(low); b <= int(high); b++ {
			set[b] = true
		}
	}
	next := func() (c byte) {
		if len(glob) > 1 && glob[0] == '\\' {
			glob = glob[1:]
		}
		c, glob = glob[0], glob[1:]
		return c
	}
	negated := glob != "" && (glob[0] == '!' || glob[0] == '^')
	if negated {
		glob = glob[1:]
	}
	for first := true; glob != ""; first = false {
		if glob[0] == ']' && !first {
			if negated {
				invert(set)
			}
			return set, glob[1:]
		}
		if end := strings.IndexByte(glob, ']'); strings.HasPrefix(glob, "[:") && end > 2 && glob[end-1] == ':' {
			ranges, known := classes[glob[2:end-1]]
			if !known {
				return nil, ""
			}
			for ; ranges != ""; ranges = ranges[2:] {
				add(ranges[0], ranges[1])
			}
			glob = glob[end+1:]
			continue
		}
		low := next()
		set[low] = true
		if len(glob) > 1 && glob[0] == '-' && glob[1] != ']' {
			glob = glob[1:]
			add(low, next())
		}
	}
	return nil, ""
}

func invert(set *[256]bool) *[256]bool {
	for b := range set {
		set[b] = !set[b]
	}
	return set
}

func (s *segment) matches(name string) bool {
	if len(s.atoms) == 0 || name == "" {
		return false
	}
	// Most names fail at an end.
	if first, last := s.atoms[0], s.atoms[len(s.atoms)-1]; !first.star && !first.accepts(name[0]) || !last.star && !last.accepts(name[len(name)-1]) {
		return false
	}
	return matchSequence(len(s.atoms), len(name),
		func(i int) bool { return s.atoms[i].star },
		func(i, j int) bool { return s.atoms[i].accepts(name[j]) })
}

func matchPath(segments []segment, path []string) bool {
	return matchSequence(len(segments), len(path),
		func(i int) bool { return segments[i].anyDepth },
		func(i, j int) bool { return segments[i].matches(path[j]) })
}

// matchSequence matches items against parts that each accept one item or, if
// wild, any number. Going back only to the latest wild part is enough, and keeps
// the time within parts times items.
func matchSequence(parts, items int, isWild func(part int) bool, accepts func(part, item int) bool) bool {
	part, item, wildPart, wildItem := 0, 0, -1, 0
	for item < items {
		switch {
		case part < parts && isWild(part):
			wildPart, wildItem = part, item
			part++
		case part < parts && accepts(part, item):
			part, item = part+1, item+1
		case wildPart >= 0:
			wildItem++
			part, item = wildPart+1, wildItem
		default:
			return false
		}
	}
	for part < parts && isWild(part) {
		part++
	}
	return part == parts
}
